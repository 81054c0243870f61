package budget

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/plain"
)

const header = "tokens,ceiling,nudged_at,killed,closed\n"

func write(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// result is a report as its users get it.
type result struct {
	*testing.T
	json, text, remarks string
}

func measured(t *testing.T, paths ...string) result {
	t.Helper()
	r := result{T: t}
	report, err := Measure(paths, func(s string) { r.remarks += s + "\n" })
	if err != nil {
		t.Fatal(err)
	}
	r.json, r.text = render(t, report)
	return r
}

// render also checks what holds for every report: it has a JSON form, and its
// text is safe for a terminal and fits one, apart from a command to paste.
func render(t *testing.T, report *Report) (asJSON, asText string) {
	t.Helper()
	data, err := json.Marshal(report)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := report.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(text.String(), "\n") {
		if plain.Text(line) != line || plain.Width(line) > plain.Columns && !strings.HasPrefix(line, "  worthit ") {
			t.Errorf("unfit line: %q", line)
		}
	}
	return string(data), text.String()
}

// has checks the JSON at a gjson path, where "" stands for a missing key.
func (r result) has(path, want string) {
	r.Helper()
	if got := gjson.Get(r.json, path).Raw; got != want {
		r.Errorf("%s = %s, want %s", path, got, want)
	}
}

// notes checks findings or warnings, given as "code:window code:window".
func (r result) notes(key, want string) {
	r.Helper()
	var got []string
	for _, f := range gjson.Get(r.json, key).Array() {
		got = append(got, fmt.Sprintf("%s:%d", f.Get("code").Str, f.Get("window").Int()))
	}
	if strings.Join(got, " ") != want {
		r.Errorf("%s = %v, want %s", key, got, want)
	}
}

// says checks the text and the remarks, however they are wrapped.
func (r result) says(want string) {
	r.Helper()
	if !strings.Contains(plain.Line(r.text+r.remarks), want) {
		r.Errorf("missing %q in:\n%s%s", want, r.text, r.remarks)
	}
}
