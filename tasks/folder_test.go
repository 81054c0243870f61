package tasks

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const png, pdf = "\x89PNG\r\n\x1a\npixels", "%PDF-1.7\npages"

// inFolder makes the current folder one with some files, and returns it.
func inFolder(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "set")
	if err := os.MkdirAll(filepath.Join(dir, "in"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for name, content := range map[string]string{
		"a.png": png, "in/b.jpg": pdf, "a, b.png": png + "2", "fake.png": "text", "a.py": "print(1)", "../out.png": png, "half.png": png, "big.png": png,
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Truncate("half.png", maxFileBytes-5), os.Truncate("big.png", maxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFiles(t *testing.T) {
	dir := inFolder(t)
	file := func(name, kind, content string) File {
		return File{Name: name, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content))), Type: kind, Size: int64(len(content)), Dir: dir}
	}
	a, b := file("a.png", "image/png", png), file("in/b.jpg", "application/pdf", pdf)
	for text, want := range map[string][]File{
		`{"question": "Q", "answer": 1, "files": "./a.png"}`:              {a},
		`{"question": "Q", "answer": 1, "files": ["a.png", "in\\b.jpg"]}`: {a, b},
		`{"question": "Q", "answer": 1, "files": []}`:                     nil,
		"question,answer,Files\nQ,1,\"a.png, in/b.jpg\"":                  {a, b},
		"question,answer,files\nQ,1,\"['a.png', 'in/b.jpg']\"":            {a, b},
		"question,answer,files\nQ,1,\"a, b.png\"":                         {file("a, b.png", "image/png", png+"2")},
	} {
		if list, remarks := mustRead(t, text, Options{}); !cmp.Equal(list[0].Files, want) || remarks != "" {
			t.Errorf("%s: got %+v, %s", text, list[0].Files, remarks)
		}
	}

	const sheet = "files,label\na.png,cat\n"
	before, _ := mustRead(t, sheet, prompted())
	if err := errors.Join(os.WriteFile("a.png", []byte(png+"new"), 0o600), os.WriteFile("t.csv", []byte(sheet), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Chdir("in")
	after, err := Load("../t.csv", prompted())
	if err != nil || before[0].Question != "a.png" || after[0].ID == before[0].ID || after[0].Files[0].Dir != dir {
		t.Errorf("before: %+v\nafter: %+v, %v", before, after, err)
	}
}

func TestBadFileNames(t *testing.T) {
	dir := inFolder(t)
	cases := map[string]string{
		`"b.png"`:                         `there is no file "b.png"`,
		`"../out.png"`:                    "not inside the task file's folder",
		`"https://example.com/a.png?x=1"`: "is a URL",
		`"fake.png"`:                      "not an image or a PDF",
		`["a.png", "a.py"]`:               `"a.py" is not an image or a PDF`,
		`"big.png"`:                       "over the limit of 20 MiB",
		`["half.png", "a.png"]`:           "over the limit of 20 MiB together",

		fmt.Sprintf("%q", filepath.Join(dir, "../out.png")):                  "not inside the task file's folder",
		`"a.png"}` + "\n" + `{"question": "R", "answer": 1, "files": "a.py"`: `t:2: the file "a.py" is not an image`,
	}
	if os.Symlink("../out.png", "link.png") == nil {
		cases[`"link.png"`] = "not inside the task file's folder"
	}
	for files, want := range cases {
		_, err := Read("t", strings.NewReader(`{"question": "Q", "answer": 1, "files": `+files+"}"), Options{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", files, err, want)
		}
	}
}

func TestFilesOfAnotherKindStillLoad(t *testing.T) {
	inFolder(t)
	for _, files := range []string{`3`, `"a.py"`, `["src/b.go", "logo.png"]`, `{"a.py": "print(1)"}`, `"in"`} {
		list, remarks := mustRead(t, `{"question": "Q", "answer": 1, "files": `+files+"}", Options{})
		if list[0].Files != nil || !strings.HasPrefix(remarks, `warning: t: the model will not see the column "files"`) {
			t.Errorf("%s: got %+v, %s", files, list[0], remarks)
		}
	}
}
