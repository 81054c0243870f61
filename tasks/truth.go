package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/table"
)

// findTruth picks the truth's column by its name. It never picks one that a prompt sends, and says so wherever
// another could be meant.
func (r *reader) findTruth(row *table.Row, s *shape) {
	if r.answer.chosen() {
		s.truthRole = r.roleOf(lastName(r.AnswerField))
		s.use(s.truth.Name)
		return
	}
	open := r.promptOnly || s.bare // nothing in the row says what is asked
	found, sent := r.truthCandidates(row, s, open)
	if len(found) == 0 || found[0].truth >= likelyTruth && r.OwnGrader && !row.Get(rubricNames...).Blank() {
		s.truth = table.Value{}
		if sent != nil && (!r.OwnGrader || sent.truth == sureTruth) {
			r.refuseSentTruth(row, sent.Name, "")
		}
		return
	}
	found = preferTruth(s, found)
	best := found[0]
	if filled := slices.IndexFunc(found, func(p *part) bool { return !p.Blank() }); filled > 0 && found[filled].truth < likelyTruth && !r.OwnGrader {
		best, found = found[filled], found[filled:]
	}
	if before := r.truthAt; before.line == 0 {
		r.truthAt = place{best.Name, row.Line}
	} else if before.name != best.Name {
		best = r.keepTruthColumn(row, s, best)
	}
	if sent != nil && sent.truth <= best.truth && (best.truth > labelTruth || sent.truth == sureTruth) && sent.truth < likelyTruth {
		r.refuseSentTruth(row, sent.Name, best.Name)
	}
	s.truth, s.truthRole, best.used = best.Value, best.role, true

	rivals := slices.DeleteFunc(found[1:], func(p *part) bool { return p == best })
	r.sameTruth.add(best, rivals)
	tie := len(rivals) > 0 && rivals[0].truth == best.truth && rivals[0].order == best.order && !table.SameName(rivals[0].Name, best.Name)
	rivals = slices.DeleteFunc(rivals, func(p *part) bool { return !tie && (p.Blank() || p.Text() == best.Text()) })
	switch {
	case tie && isAssertions(best.Name):
		s.truth = table.Value{Name: best.Name, Kind: table.List} // openTruth reads them all
	case tie && r.OwnGrader:
		s.truth = table.Value{}
		row.Remark("%s or %s could be the truth, so there is none; to choose, use --answer-field", table.Quote(best.Name), table.Quote(rivals[0].Name))
	case tie:
		r.stop(row, "%s or %s could be the truth\nhint: choose, as in %s", table.Quote(best.Name), table.Quote(rivals[0].Name), answerFlag(best.Name))
	case len(rivals) > 0 && best.label && rivals[0].label && isNumber(rivals[0].Text()) && !isNumber(best.Text()):
		row.Remark(unreadTruth, table.Quote(best.Name), table.Quote(rivals[0].Name))
	case len(rivals) > 0 && best.truth >= labelTruth && (open || best.truth >= likelyTruth || rivals[0].truth == markedTruth),
		len(rivals) > 0 && isOneOf(best.Name, "answer") && s.mayBeReply(best, rivals[0]):
		s.doubted, r.sameTruth.dismissed = true, true
		r.warn(row, "the truth is read from %s, but %s could be meant; to choose, use %s or %s",
			table.Quote(best.Name), table.Quote(rivals[0].Name), answerFlag(best.Name), answerFlag(rivals[0].Name))
	case len(rivals) > 0 && (open || rivals[0].truth <= usualTruth && (best.truth == sureTruth || isOneOf(rivals[0].Name, "answer") || isOneOf(rivals[0].Name, "reference"))):
		row.Remark(unreadTruth, table.Quote(best.Name), table.Quote(rivals[0].Name))
	case best.truth == markedTruth || best.truth >= likelyTruth || sent != nil && sent.truth < best.truth:
		row.Remark("the truth is read from %s; to choose, use --answer-field", table.Quote(best.Name))
	}
}

// sameTruth watches for a truth's column that has one value in every row, such as a status, beside a rival that varies.
type sameTruth struct {
	first     table.Value
	dismissed bool              // the truth varies, or there is a warning already
	rivals    map[string]string // the first value of each
	varying   string
}

func (c *sameTruth) add(best *part, rivals []*part) {
	if c.rivals == nil {
		c.first, c.rivals = best.Value, map[string]string{}
	}
	if c.dismissed = c.dismissed || best.Text() != c.first.Text() || best.Blank() || isAssertions(best.Name); c.dismissed {
		return
	}
	for _, p := range rivals {
		if first, seen := c.rivals[p.Name]; !seen {
			c.rivals[p.Name] = p.Text()
		} else if first != p.Text() && differ(best, p) {
			c.varying = cmp.Or(c.varying, p.Name)
		}
	}
}

func (r *reader) sameTruthWarnings() []string {
	c := r.sameTruth
	if c.dismissed || c.varying == "" {
		return nil
	}
	return []string{fmt.Sprintf("%s: the truth is read from %s, which is %s in every row, so %s could be meant; to choose, use %s or %s",
		r.file, table.Quote(c.first.Name), table.Quote(c.first.Text()), table.Quote(c.varying), answerFlag(c.varying), answerFlag(c.first.Name))}
}

// preferTruth moves a column to the front where the rest of the row shows that the first is not the truth.
func preferTruth(s *shape, found []*part) []*part {
	at := -1
	switch first := found[0]; {
	case isOneOf(first.Name, "answer") && slices.ContainsFunc(s.parts, func(p part) bool { return isOneOf(p.Name, "contexts", "retrieved_contexts") }):
		// In the log of a system that retrieves and answers, the answer is that system's.
		at = slices.IndexFunc(found, func(p *part) bool { return isOneOf(p.Name, "reference", "expected", "gold", "truth", "ideal") })
	case first.truth == labelTruth && isNumber(first.Text()) && !s.hasOptions():
		at = slices.IndexFunc(found, func(p *part) bool { return isOneOf(p.Name, "label_text", "label_name") })
	}
	if at <= 0 {
		return found
	}
	return slices.Concat(found[at:at+1], found[:at], found[at+1:])
}

// mayBeReply reports whether a column "answer" may hold some system's reply, and the rival the truth.
func (s *shape) mayBeReply(answer, rival *part) bool {
	hasPassage := slices.ContainsFunc(s.parts, func(p part) bool { return p.context || isOneOf(p.Name, contextNames...) })
	named := isOneOf(rival.Name, "expected", "ideal", "gold", "truth", "target") || isOneOf(rival.Name, "reference") && hasPassage ||
		rival.truth == markedTruth && !rival.describes && scalar(rival.Value)
	return named && differ(answer, rival) && !s.hasOptions()
}

func isNumber(text string) bool {
	_, ok := wholeNumber(text)
	return ok
}

// differ reports whether neither text holds the other, as a worked solution holds its result.
func differ(a, b *part) bool {
	x, y := strings.ToLower(trim(a.Text())), strings.ToLower(trim(b.Text()))
	return !strings.Contains(x, y) && !strings.Contains(y, x)
}

// truthCandidates returns the columns that could be the truth, the surest first, and the surest that a prompt sends.
func (r *reader) truthCandidates(row *table.Row, s *shape, open bool) (found []*part, sent *part) {
	for i := range s.parts {
		switch p := &s.parts[i]; {
		case p.truth == noTruth || p.used:
		case p.family == "" && p.place == 1 && row.Get("q").Kind == table.Missing: // option A
		case !open && (p.truth == rarerTruth || p.truth == likelyTruth && isOneOf(p.Name, tagNames...)): // beside a question, it is a tag
		case !r.sends(p.Name):
			found = append(found, p)
		case sent == nil || p.truth < sent.truth:
			sent = p
		}
	}
	slices.SortStableFunc(found, func(a, b *part) int { return cmp.Or(cmp.Compare(a.truth, b.truth), cmp.Compare(a.order, b.order)) })
	return found, sent
}

// keepTruthColumn stops a gap in the truth's column from being filled out of another column, which may hold some
// model's reply. Only a column that is empty in every row does not count.
func (r *reader) keepTruthColumn(row *table.Row, s *shape, best *part) *part {
	at := slices.IndexFunc(s.parts, func(p part) bool { return p.Name == r.truthAt.name })
	switch {
	case at < 0: // rows of several kinds
		return best
	case !s.parts[at].Blank() && !best.Blank():
		r.stop(row, "the truth is in %s here, but line %d has none there\nhint: fill it in, or use %s", table.Quote(best.Name), r.truthAt.line, answerFlag(r.truthAt.name))
	case !best.Blank() && (best.truth < s.parts[at].truth || best.truth == s.parts[at].truth && best.order < s.parts[at].order):
		return best // each row fills in one of the two
	}
	return &s.parts[at]
}

// A place is where a column was first seen.
type place struct {
	name string
	line int
}

const unreadTruth = "the truth is read from %s, not %s; to choose, use --answer-field"

func answerFlag(name string) string { return "--answer-field " + plain.Command(plain.Line(name)) }
