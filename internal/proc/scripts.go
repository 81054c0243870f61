package proc

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var scriptEndings = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".ps1", ".bat", ".cmd", ".rb", ".pl", ".php", ".r", ".lua", ".go", ".jq", ".awk"}

const maxScript = 1 << 20

// NamesScript reports whether a word ends as the name of a script does.
func NamesScript(word string) bool {
	return slices.Contains(scriptEndings, strings.ToLower(filepath.Ext(word)))
}

// Digest changes when a script among the words is edited, and is "" if there is
// none. byPath says that the user gave the first word as a path. Other files are left out,
// since the program may write to them, and so is an interpreter, which differs from machine to machine.
func Digest(words []string, byPath bool) string {
	var sums []byte
	for i, word := range words {
		named := NamesScript(word)
		if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() || info.Size() > maxScript || !named && (i > 0 || !byPath) {
			continue
		}
		if text, err := os.ReadFile(word); err == nil && (named || bytes.HasPrefix(text, []byte("#!"))) {
			sum := sha256.Sum256(text)
			sums = append(sums, sum[:]...)
		}
	}
	if sums == nil {
		return ""
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(sums))
}

// CheckStart refuses a script whose first line names no interpreter that exists. Any other program passes.
func CheckStart(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() > maxScript || runtime.GOOS == "windows" {
		return err
	}
	text, _ := os.ReadFile(path) // a program need not be readable
	line, _, _ := bytes.Cut(text, []byte("\n"))
	rest, isScript := strings.CutPrefix(string(line), "#!")
	words := strings.FieldsFunc(rest, func(r rune) bool { return r == ' ' || r == '\t' })
	if !isScript || len(words) == 0 {
		return nil
	}
	if len(words) == 2 && filepath.Base(words[0]) == "env" {
		words = words[1:]
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return fmt.Errorf("the first line of %s names %q, which cannot be run\nhint: correct that line, and save the file with Unix line ends", path, words[0])
	}
	return nil
}

var (
	interpreter = regexp.MustCompile(`^((ba|da|z|k|fi|a)?sh|python[\d.]*|node|ruby|perl|pwsh|powershell|cmd)(\.exe)?$`)
	codeFlag    = regexp.MustCompile(`^(-[a-z]*c|-e|--eval|(?i:-command|/c))$`)
)

// IsCode reports whether the i-th word is the program itself, or code that an
// interpreter is given, as in sh -c CODE. Text that is put into such a word is run.
func IsCode(argv []string, i int) bool {
	return i == 0 || codeFlag.MatchString(argv[i-1]) &&
		slices.ContainsFunc(argv[:i], func(word string) bool { return interpreter.MatchString(filepath.Base(word)) })
}
