package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// WriteGraderCheck prints a judge's errors in each arm, and its tilt between the arms.
func WriteGraderCheck(w io.Writer, c *analysis.GraderCheck) error {
	if len(c.Arms) == 0 {
		return nil
	}
	rows := [][]string{{"", "false accepts", "false rejects"}}
	for _, a := range c.Arms {
		unnamed := "no arm"
		if len(c.Arms) == 1 {
			unnamed = "all replies"
		}
		rows = append(rows, []string{cmp.Or(name(a.Arm), unnamed), rateWords(a.FalseAccepts), rateWords(a.FalseRejects)})
	}
	sec := section{Title: "The judge's errors", Parts: []part{
		{Rows: rows, align: "lr"},
		paragraph("Out of the truly wrong replies and the truly correct ones, with 95% intervals.", neutral),
	}}
	for _, tilt := range c.Tilts {
		sec.Parts = append(sec.Parts, paragraph(tiltWords(tilt), neutral))
	}
	t := terminal{Writer: bufio.NewWriter(w)}
	t.section(sec)
	return t.Flush()
}

func rateWords(r analysis.Rate) string {
	if r.Interval == nil {
		return plain.Unknown
	}
	return outOf(r.Count, r.Total) + " (" + shares(*r.Interval) + ")"
}

func tiltWords(t analysis.Tilt) string {
	on := "on " + plain.Count(t.Blocks, "paired block")
	if t.Blocks == 0 {
		on = "unpaired, since no block has both arms"
	}
	arm := name(t.Arm)
	text := fmt.Sprintf("Its tilt towards %s against %s is %s, %s. ",
		arm, name(t.Baseline), points(100*t.Value, "95% interval "+span(t.Interval, 100)), on)
	judged := fmt.Sprintf("As judged, the difference on these replies is %s points", plain.Signed(100*t.Judged))
	switch {
	case t.Explains:
		return text + judged + ", and the judge alone could explain it."
	case plain.Signed(100*t.Judged) == plain.Signed(0):
		return text + "As judged, the arms do not differ on these replies."
	}
	return text + judged + ", which is more than the tilt could explain."
}
