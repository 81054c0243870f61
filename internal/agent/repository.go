package agent

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worthit/internal/proc"
)

// settleRepositories leaves out each .git through which an agent could reach what it must not.
// Of the others it holds all but the objects, which never change, so that the user may commit during a run.
func (s *Source) settleRepositories() (err error) {
	var gone []string
	for _, e := range s.entries {
		if filepath.Base(e.name) == ".git" && s.leaks(e) {
			gone = append(gone, e.name)
		}
	}
	s.Hidden = append(s.Hidden, gone...)
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool {
		return slices.ContainsFunc(gone, func(name string) bool {
			return e.name == name || strings.HasPrefix(e.name, name+string(filepath.Separator))
		})
	})
	for i, e := range s.entries {
		if e.inRepository() && e.info.Mode().IsRegular() && !strings.Contains(filepath.ToSlash(e.name), "/objects/") {
			if s.entries[i].held, err = os.ReadFile(filepath.Join(s.dir, e.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e entry) inRepository() bool { return strings.Contains("/"+filepath.ToSlash(e.name), "/.git/") }

// leaks reports whether a .git knows a hidden file, which git would bring back, or
// leads to a repository outside the copy, as a worktree's does, where an agent's commits would land.
func (s *Source) leaks(e entry) bool {
	home := filepath.Dir(e.name)
	if !e.info.IsDir() {
		pointer, _ := os.ReadFile(filepath.Join(s.dir, e.name)) // of a link to a folder there is none
		target := cmp.Or(e.link, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
		return filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(home, target))
	}
	var hidden []string
	for _, name := range s.Hidden {
		if inside, err := filepath.Rel(home, name); err == nil && filepath.IsLocal(inside) {
			hidden = append(hidden, filepath.ToSlash(inside))
		}
	}
	// These two commands run no program that the repository's own config names. Where git cannot tell, it may leak.
	return hidden != nil && slices.ContainsFunc([]string{"ls-files", "rev-list --all --reflog --full-history --max-count=1"}, func(command string) bool {
		var found strings.Builder
		status, err := proc.Run(context.Background(), proc.Spec{
			Argv: slices.Concat(strings.Fields("git --git-dir=.git --literal-pathspecs -c core.fsmonitor= "+command+" --"), hidden),
			Dir:  filepath.Join(s.dir, home), Env: append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="), Timeout: time.Minute, Stdout: &found,
		})
		return err != nil || !status.OK() || found.Len() > 0
	})
}
