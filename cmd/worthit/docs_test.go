package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
)

const repoRoot = "../.."

func readRepo(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(repoRoot, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// manual names every page, from the root of the repository.
func manual(t *testing.T) []string {
	t.Helper()
	pages := []string{"README.md", "examples/README.md", "sample_output/README.md"}
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		found, err := fs.Glob(os.DirFS(repoRoot), pattern)
		if err != nil || len(found) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		pages = append(pages, found...)
	}
	return pages
}

// newCheckout is a sandbox with the folders that documented commands refer to.
func newCheckout(t *testing.T, env ...string) *sandbox {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the documented commands are for a POSIX shell")
	}
	s := newSandbox(t, env...)
	for _, dir := range []string{"examples", "sample_output"} {
		if err := os.CopyFS(s.path(dir), os.DirFS(filepath.Join(repoRoot, dir))); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

// together runs subtests all at once. Demo runs mostly sleep, so t.Parallel's
// limit of one for each core would only add their waits up.
func together(t *testing.T, names []string, test func(t *testing.T, name string)) {
	var wg sync.WaitGroup
	for _, name := range names {
		wg.Go(func() { t.Run(name, func(t *testing.T) { test(t, name) }) })
	}
	wg.Wait()
}

var (
	codeBlock  = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	otherTool  = regexp.MustCompile(`^(go|llama-server|examples/local/serve\.sh|micromamba|npm|unshare|goreleaser|\.ci/run|export)\b`)
	needsNoKey = regexp.MustCompile(`--model demo|--dry-run|--config (worthit.yaml|examples/(digest|calls)/)`)
)

// keyless keeps the commands of a shell block that need no key, server or toolchain.
func keyless(block string) string {
	block = strings.NewReplacer("\\\n", " ", "go run ./cmd/worthit", "worthit").Replace(block)
	return strings.Join(slices.DeleteFunc(strings.Split(block, "\n"), func(line string) bool {
		return otherTool.MatchString(line) || strings.Contains(line, "worthit run") && !needsNoKey.MatchString(line)
	}), "\n")
}

// TestManualCommands runs each page's sh and console blocks in order, each in the folder that the last one
// ended in. What a console block shows must be printed, in that order; "..." stands for a gap.
func TestManualCommands(t *testing.T) {
	t.Parallel()
	together(t, manual(t), func(t *testing.T, page string) {
		s := newCheckout(t)
		s.write(".folder", ".")
		shell := func(script string) *result {
			return s.start("sh", "-ec", `exec 2>&1; last=$PWD/.folder; cd "$(cat "$last")"; `+script+"\n"+`pwd >"$last"`).wait().exits(0)
		}
		for _, block := range codeBlock.FindAllStringSubmatch(readRepo(t, page), -1) {
			switch kind, body := block[1], block[2]; kind {
			case "sh":
				shell(keyless(body))
			case "console":
				for _, session := range strings.Split("\n"+body, "\n$ ")[1:] {
					command, shown, _ := strings.Cut(strings.ReplaceAll(session, "\\\n", " "), "\n")
					checkShown(t, shown, shell(command).stdout)
				}
			}
		}
	})
}

// TestLibraryRecipe follows docs/reference/library.md from a module of its own. That starts
// with our requirements, in place of a `go mod tidy` that needs the network.
func TestLibraryRecipe(t *testing.T) {
	t.Parallel()
	repo, err := filepath.Abs(repoRoot)
	if err != nil {
		t.Fatal(err)
	}
	s := newCheckout(t, append(os.Environ(), "GOPROXY=off", "GOWORK=off")...)
	s.write("mine/go.mod", strings.Replace(readRepo(t, "go.mod"), "module worthit", "module mine", 1))
	s.write("mine/go.sum", readRepo(t, "go.sum"))
	s.write("mine/main.go", `package main

import "worthit/grading"

func main() { print(grading.Grade(grading.Case{Reply: "Answer: 1/4", Answer: []string{"0.25"}}).Correct) }`)
	if err := os.Symlink(repo, s.path("worthit")); err != nil {
		t.Fatal(err)
	}
	recipe := regexp.MustCompile(`(?m)^go mod edit .*`).FindString(readRepo(t, "docs/reference/library.md"))
	s.start("sh", "-ec", "cd mine; "+recipe+"; go run .").wait().exits(0).says("true")
}

func checkShown(t *testing.T, shown, printed string) {
	t.Helper()
	rest := strings.Split(printed, "\n")
	for line := range strings.SplitSeq(strings.TrimSpace(shown), "\n") {
		if i := slices.Index(rest, line); i >= 0 {
			rest = rest[i+1:]
		} else if strings.TrimSpace(line) != "..." {
			t.Fatalf("the page shows a line that the command does not print:\n%s\n-- printed --\n%s", line, printed)
		}
	}
}

func TestManualLinks(t *testing.T) {
	t.Parallel()
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range manual(t) {
		for _, m := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(readRepo(t, page), ""), -1) {
			target, anchor := page, m[2]
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(filepath.Join(repoRoot, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readRepo(t, target), -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s links to #%s, which is no heading of %s", page, anchor, target)
			}
		}
		if strings.HasPrefix(page, "docs/") && !strings.Contains(readRepo(t, "README.md"), "("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}

// workflowScripts are the shell scripts in a YAML file that call worthit, in order.
func workflowScripts(t *testing.T, name string, want int) (scripts []string) {
	t.Helper()
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(readRepo(t, "examples/ci/"+name)), &root); err != nil {
		t.Fatal(err)
	}
	var walk func(*yaml.Node)
	walk = func(n *yaml.Node) {
		if strings.Contains(n.Value, "worthit run") || strings.Contains(n.Value, "worthit report") {
			scripts = append(scripts, n.Value)
		}
		for _, child := range n.Content {
			walk(child)
		}
	}
	if walk(&root); len(scripts) != want {
		t.Fatalf("%s has %d steps that call worthit, want %d", name, len(scripts), want)
	}
	return scripts
}

func TestWorkflows(t *testing.T) {
	t.Parallel()
	const config = "model: demo\nconcurrency: 48\nefforts: "
	shell := func(s *sandbox, script string) *result { return s.start("sh", "-ec", script).wait() }
	together(t, []string{"pull-request.yml", "shards.yml", "kubernetes.yaml"}, func(t *testing.T, name string) {
		s := newCheckout(t, "GITHUB_STEP_SUMMARY=summary.md")
		for _, dir := range []string{".", "base", "head"} {
			s.write(dir+"/evals/worthit.yaml", config+"high\n")
		}
		switch name {
		case "pull-request.yml":
			steps := workflowScripts(t, name, 2)
			s.write("base/evals/worthit.yaml", config+"high\nlimit: 12\n")
			shell(s, steps[0]).exits(0)
			shell(s, steps[1]).exits(0).says("nothing can be reused")
			s.write("base/evals/worthit.yaml", config+"high\n") // the target branch has gained tasks
			shell(s, steps[0]).exits(0).says("reusing 36 of the 48 attempts")
			shell(s, steps[1]).exits(0).says("reusing 48 attempts, which is the whole run", "the baseline took 36 of 48 attempts")
			s.write("head/evals/worthit.yaml", config+"none\n")
			shell(s, steps[1]).exits(1)
		case "shards.yml":
			steps := workflowScripts(t, name, 2)
			shell(s, "for SHARD in 1 2 3; do "+steps[0]+"; done").exits(0)
			shell(s, steps[1]).exits(3)
			shell(s, "SHARD=4;"+steps[0]).exits(0)
			shell(s, steps[1]).exits(0)
		case "kubernetes.yaml":
			shell(s, "for JOB_COMPLETION_INDEX in 0 1 2 3 0; do ("+workflowScripts(t, name, 1)[0]+"); done").exits(0)
			shell(s, "worthit report shard*.jsonl --format json").exits(0).has("arms.0.attempts", "48")
		}
	})
}
