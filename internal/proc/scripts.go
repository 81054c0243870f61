package proc

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
