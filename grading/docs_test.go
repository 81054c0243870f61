package grading

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestDocumentedKinds(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/grading.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| [^|]+ \\| `([^`]+)` \\| (`[^|]+) \\| (`[^|]+) \\|").FindAllStringSubmatch(string(page), -1)
	if len(rows) < 15 {
		t.Fatalf("found %d rows in the table of kinds", len(rows))
	}
	for _, row := range rows {
		for column, want := range []bool{true, false} {
			for answer := range strings.SplitSeq(strings.Trim(row[2+column], "`"), "`, `") {
				if correct("Answer: "+answer, row[1]) != want {
					t.Errorf("%q against %q: want correct = %t", answer, row[1], want)
				}
			}
		}
	}
}
