package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestImportsFollowTheArchitecture holds the code to the table in docs/reference/architecture.md.
func TestImportsFollowTheArchitecture(t *testing.T) {
	t.Parallel()
	groupOf, allowed := map[string]string{}, map[string][]string{}
	row := regexp.MustCompile("(?m)^\\| (\\w+) \\| `(.+)` \\| ([\\w, ]+) \\|$")
	for _, m := range row.FindAllStringSubmatch(readRepo(t, "docs/reference/architecture.md"), -1) {
		allowed[m[1]] = strings.Split(m[3], ", ")
		for path := range strings.SplitSeq(m[2], "`, `") {
			groupOf["worthit/"+path] = m[1]
		}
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
			t.Errorf("docs/reference/architecture.md does not list %s", from)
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
