package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"worthit/runner"
	"worthit/tasks"
)

// use returns what the model would see.
func use(t *testing.T, tools []runner.Tool, name, arguments string) string {
	t.Helper()
	i := slices.IndexFunc(tools, func(tool runner.Tool) bool { return tool.Name == name })
	if !json.Valid(tools[i].Parameters) {
		t.Fatalf("%s has a broken schema", name)
	}
	result, err := tools[i].Call(t.Context(), arguments)
	if err != nil {
		result = "error: " + err.Error()
	}
	if !utf8.ValidString(result) || len(result) > maxResult+500 {
		t.Fatalf("%s %s: %d bytes, or not UTF-8", name, arguments, len(result))
	}
	return result
}

func mapFS(files map[string]string) fstest.MapFS {
	m := fstest.MapFS{}
	for name, text := range files {
		m[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return m
}

func TestWorkspace(t *testing.T) {
	tools := Workspace(mapFS(map[string]string{
		"a.txt": "one\nTwo (2)\r\nthree", "empty": "", "picture": "two\x00", "latin1": "caf\xe9",
		"docs/b.txt": "two again\n", ".git/two": "two",
	}))
	for _, c := range [][3]string{
		{"list", ``, ".git/\na.txt\ndocs/\nempty\nlatin1\npicture\n"},
		{"list", `{"path": "./docs/"}`, "docs/b.txt\n"},
		{"list", `{"path": "a.txt"}`, `error: "a.txt" is a file; use read`},
		{"read", `{"path": "a.txt"}`, "one\nTwo (2)\r\nthree"},
		{"read", `{"path": "docs/../a.txt", "line": 3}`, "three"},
		{"read", `{"path": "a.txt", "line": 3, "offset": 2}`, "ree"},
		{"read", `{"path": "a.txt", "line": 4}`, `error: "a.txt" ends before that; it has 18 bytes`},
		{"read", `{"path": "a.txt", "offset": -1}`, "error: line and offset cannot be negative"},
		{"read", `{"path": "empty"}`, "[empty file]"},
		{"read", `{"path": "latin1"}`, "caf\uFFFD"},
		{"read", `{"path": "picture"}`, `error: "picture" is binary, or text that is not UTF-8`},
		{"read", `{"path": "docs"}`, `error: "docs" is a folder; use list`},
		{"read", `{"path": "c.txt"}`, `error: "c.txt" does not exist; list shows what does`},
		{"read", `{"file": "a.txt"}`, `error: a required argument is missing; call read like this: {"path": "notes/a.txt"}`},
		{"read", `{"path": 3}`, `error: argument "path" has the wrong type; call read like this: {"path": "notes/a.txt"}`},
		{"read", `{"path": "a.t`, `error: the arguments are not one JSON object; call read like this: {"path": "notes/a.txt"}`},
		{"list", `null`, `error: the arguments are not one JSON object; call list like this: {"path": "."}`},
		{"search", `{"query": "two"}`, "a.txt:2: Two (2)\ndocs/b.txt:1: two again\n"},
		{"search", `{"query": "(2", "path": "a.txt"}`, "a.txt:2: Two (2)\n"},
		{"search", `{"query": "B.TXT"}`, "docs/b.txt\n"},
		{"search", `{"query": "one", "path": "docs"}`, "[no match]"},
		{"search", `{"path": "."}`, `error: a required argument is missing; call search like this: {"query": "total", "path": "."}`},
	} {
		if got := use(t, tools, c[0], c[1]); got != c[2] {
			t.Errorf("%s %s:\ngot  %q\nwant %q", c[0], c[1], got, c[2])
		}
	}
}

func TestLongFileReadsWholeInPages(t *testing.T) {
	text := strings.Repeat("汉字 text", 6000)
	tools := Workspace(mapFS(map[string]string{"long": text}))
	clip := regexp.MustCompile(`\n\[clipped: \d+ more bytes; read on with offset (\d+) and no line\]$`)
	whole, offset := "", "0"
	for {
		page := use(t, tools, "read", `{"path": "long", "offset": `+offset+`}`)
		whole += clip.ReplaceAllString(page, "")
		match := clip.FindStringSubmatch(page)
		if match == nil {
			break
		}
		offset = match[1]
	}
	if whole != text {
		t.Errorf("read %d bytes of %d", len(whole), len(text))
	}
}

func TestClippingIsMarked(t *testing.T) {
	files := map[string]string{"wide": strings.Repeat("é", 9000) + "needle" + strings.Repeat("é", 9000)}
	for i := range 1000 {
		files[fmt.Sprintf("many/a-rather-long-name-%d", i)] = "hay"
	}
	tools := Workspace(mapFS(files))
	for _, c := range [][3]string{
		{"list", `{"path": "many"}`, `\n\[clipped: there are more entries`},
		{"search", `{"query": "hay"}`, `^(many/.*\n){100}\[clipped: there are more matches`},
		{"search", `{"query": "needle"}`, `^wide:1: \[clipped\] é+needleé+ \[clipped\]\n$`},
		{"read", `{"path": "` + strings.Repeat("a", 1<<20) + `"}`, `path is longer than`},
	} {
		if got := use(t, tools, c[0], c[1]); !regexp.MustCompile(c[2]).MatchString(got) {
			t.Errorf("%s: %q does not match %s", c[0], got, c[2])
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tools[2].Call(ctx, `{"query": "hay"}`); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}

// Each truth of the trail set is derived as the question says, with the tools.
func TestTrail(t *testing.T) {
	set, err := tasks.Load("trail", tasks.Options{})
	files, ok := tasks.Workspace("trail")
	if err != nil || !ok || len(set) != 16 {
		t.Fatalf("%d tasks, workspace %v: %v", len(set), ok, err)
	}
	tools := Workspace(files)
	anyFile := regexp.MustCompile(`\w+/\d+\.txt`)
	line := regexp.MustCompile(`(?m)^([A-Z][a-z ]+): (.*)$`)
	mentioned := map[string]bool{}
	for _, task := range set {
		label, value, length := "Next", anyFile.FindString(task.Question), 0
		var decoys []string
		follow := func(file string) (label, value string, others []string) {
			mentioned[file] = true
			text := use(t, tools, "read", `{"path": "`+file+`"}`)
			fields := line.FindAllStringSubmatch(text, -1)
			if len(fields) != 1 {
				t.Fatalf("%s has %d labelled lines", file, len(fields))
			}
			return fields[0][1], fields[0][2], anyFile.FindAllString(line.ReplaceAllString(text, ""), -1)
		}
		for ; label == "Next" && length < 20; length++ {
			var others []string
			label, value, others = follow(value)
			decoys = append(decoys, others...)
		}
		if !slices.Equal(task.Answer, []string{value}) || !strings.Contains(task.Question, strings.ToLower(label)) {
			t.Errorf("%s: the trail ends at %s: %s, and the truth is %q", task.ID, label, value, task.Answer)
		}
		if length < 3 || length > 8 || slices.Contains(task.Tags, "long") != (length > 5) {
			t.Errorf("%s: %d files, tags %q", task.ID, length, task.Tags)
		}
		for _, decoy := range decoys {
			if _, wrong, _ := follow(decoy); wrong == value {
				t.Errorf("%s: the decoy %s holds the truth", task.ID, decoy)
			}
		}
	}
	all, _ := fs.Glob(os.DirFS("../../tasks/trail"), "*/*")
	if len(all) != len(mentioned) {
		t.Errorf("%d files, of which trails lead to %d", len(all), len(mentioned))
	}
}
