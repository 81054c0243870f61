package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"worthit/internal/plain"
	"worthit/prices"
)

// WriteRates prints a price list, or all that is known of a single rate.
func WriteRates(w io.Writer, rates []prices.Rate) error {
	t := terminal{Writer: bufio.NewWriter(w)}
	number := func(x float64) string { return fmt.Sprintf("%.6g", x) }
	rows := [][]string{{"", "input", "cached", "output", "as of", ""}}
	for _, r := range rates {
		remark := ""
		switch {
		case r.Provider == "demo":
			remark = "simulated"
		case r.Retired != "":
			remark = "retired"
		case r.Note != "":
			remark = "has a note"
		}
		rows = append(rows, []string{name(r.Model), number(r.Input), number(r.CachedInput), number(r.Output), cmp.Or(r.Date, "undated"), remark})
		for _, tier := range r.LongContext {
			rows = append(rows, []string{"- prompts over " + plain.Int(tier.Above), number(tier.Input), number(tier.CachedInput), number(tier.Output), "", ""})
		}
	}
	t.paint("USD per million tokens\n")
	t.table(part{Rows: rows, align: "lrrrl"})
	if len(rates) != 1 {
		t.paint("`worthit prices MODEL` shows a rate's source and note.\n")
		return t.Flush()
	}
	r := rates[0]
	detail := func(label, text string) {
		if text != "" && text != "0" {
			t.field(fmt.Sprintf("%-12s", label), text)
		}
	}
	fmt.Fprintln(t)
	detail("provider", r.Provider)
	detail("cache write", number(r.CacheWrite))
	detail("reasoning", number(r.Reasoning))
	detail("efforts", strings.Join(r.Efforts, ", "))
	detail("retired", r.Retired)
	detail("note", r.Note)
	detail("source", r.Source)
	return t.Flush()
}
