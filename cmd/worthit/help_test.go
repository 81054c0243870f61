package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestHelpFitsOneScreen(t *testing.T) {
	t.Parallel()
	const mostLines = 23 // of 24, since the shell's prompt takes one
	tooWide, namesFlag := regexp.MustCompile(`(?m)^.{81,}`), regexp.MustCompile(`--[a-z-]+`)
	s := newSandbox(t)
	for _, c := range commands {
		short, all := s.worthit(c.name, "--help").exits(0).stdout, s.worthit(c.name, "--help-all").exits(0).stdout
		if lines := strings.Count(short, "\n"); lines > mostLines {
			t.Errorf("%s --help has %d lines, want at most %d", c.name, lines, mostLines)
		}
		if line := tooWide.FindString(short + all); line != "" {
			t.Errorf("the help of %s has a line over 80 columns: %s", c.name, line)
		}
		if !strings.Contains(short, "\nExamples:\n") {
			t.Errorf("%s --help has no examples", c.name)
		}
		if short == all {
			continue
		}
		short, points := strings.CutSuffix(short, "worthit "+c.name+" --help-all\n")
		if !points {
			t.Errorf("%s --help leaves flags out, and does not end with --help-all", c.name)
		}
		for _, name := range namesFlag.FindAllString(short, -1) {
			if !strings.Contains(all, "\n  "+name+" ") {
				t.Errorf("%s --help names %s, which is not one of its flags", c.name, name)
			}
		}
	}
}
