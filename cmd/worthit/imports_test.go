package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestImportsFollowTheArchitecture holds the code to the table in docs/architecture.md.
func TestImportsFollowTheArchitecture(t *testing.T) {
	t.Parallel()
	groupOf, allowed, group := map[string]string{}, map[string][]string{}, ""
	row := regexp.MustCompile("(?m)^\\| (\\w*) ?\\| `([\\w/]+)` \\|.*\\| ([\\w, ]*)\\|$")
	for _, m := range row.FindAllStringSubmatch(readRepo(t, "docs/architecture.md"), -1) {
		if m[1] != "" {
			group, allowed[m[1]] = m[1], strings.Split(strings.TrimSpace(m[3]), ", ")
		}
		groupOf["worthit/"+m[2]] = group
	}
	find := func(path string) string {
		for listed, group := range groupOf {
			if strings.HasPrefix(path+"/", listed+"/") {
				return group
			}
		}
		return ""
	}

	packages, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "worthit/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(packages)) {
		paths := strings.Fields(line)
		from := paths[0]
		if from == "worthit/bench" || strings.HasPrefix(from, "worthit/internal/testkit/") {
			continue
		}
		if find(from) == "" {
			t.Errorf("docs/architecture.md does not list %s", from)
		}
		for _, to := range paths[1:] {
			switch {
			case strings.HasPrefix(to, "worthit/") && !slices.Contains(allowed[find(from)], find(to)),
				strings.Contains(to, "tidwall/") && !strings.HasPrefix(from, "worthit/internal/provider"):
				t.Errorf("%s may not import %s", from, to)
			}
		}
	}
}
