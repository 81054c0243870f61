package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/table"
)

// A guess is that columns such as "candidates", or option1 and option2, hold options. It holds for the whole file or
// for none of it, so a row that it does not fit has the file read again.
type guess struct {
	used, wrong bool
	columns     []string // those that it was wrong about, unless they are named like replies
	remark      string   // says why
}

// guesses are kept from one reading of the file to the next.
type guesses struct {
	list, numbered guess
	readAgain      error // the fault of the row that showed a guess to be wrong
}

// replyColumns counts the rows that have columns such as answer1 and answer2, and those whose truth points at one of
// them or equals one.
type replyColumns struct {
	names                 []string
	rows, pointing, equal int
}

// guessOptions takes these columns for the row's options.
func (s *shape) guessOptions(g *guess, columns ...string) {
	s.guess, s.guessed, g.used = g, columns, true
}

// checkGuess gives up a guess whose row has failed. If the row has another fault, it fails again.
func (r *reader) checkGuess(row *table.Row, s *shape) {
	if s.guess == nil || row.Err() == nil {
		return
	}
	*s.guess = guess{wrong: true, columns: s.guessed}
	if s.guessed != nil {
		s.guess.remark = fmt.Sprintf("%s:%d: no row gets options from %s, since here %s", r.file, row.Line, table.QuoteAll(s.guessed), plain.Cause(row.Err()))
	}
	r.readAgain = fmt.Errorf("%s:%d: %w", r.file, row.Line, row.Err())
}

// wasGuessed reports whether a column is named like options, and is not sent because some row does not fit.
func (r *reader) wasGuessed(name string) bool {
	return slices.Contains(r.list.columns, name) || slices.Contains(r.numbered.columns, name)
}

// optionParts returns the columns that are numbered or lettered from the start, such as choice0, choice1, in order.
// Those that may be replies count only if there are no others.
func (s *shape) optionParts() (replies []*part) {
	for _, first := range s.parts {
		if first.place != 1 || first.truth == outputTruth && first.used {
			continue
		}
		var family []*part
		for i := range s.parts {
			if p := &s.parts[i]; p.family == first.family && (p.place > 0 || p.family != "") {
				family = append(family, p)
			}
		}
		slices.SortStableFunc(family, func(a, b *part) int { return a.place - b.place })
		if n := len(family); n > 1 && family[n-1].place-family[0].place == n-1 {
			if !first.mayBeReply() {
				return family
			} else if replies == nil {
				replies = family
			}
		}
	}
	return replies
}

func (r *reader) numberedOptions(row *table.Row, s *shape) bool {
	family := s.optionParts()
	var options []option
	var names []string
	afterGap := ""
	for i, p := range family {
		o := option{text: clean(p.Text())}
		if !strings.HasSuffix(p.family, "#") {
			o.label = letters[p.place-1 : p.place]
		} else if len(options) < i && o.text != "" {
			afterGap = cmp.Or(afterGap, p.Name)
		}
		if o.text != "" {
			options, names = append(options, o), append(names, p.Name)
		}
	}
	if len(options) < 2 || len(options) > len(letters) {
		return false
	}
	var truths []string
	if at := placeIn(s.truth.Text(), names); at > 0 && len(s.truth.Text()) > 1 && !isOptionText(family, s.truth) {
		truths = []string{cmp.Or(options[at-1].label, letters[at-1:at])} // the truth is the name of the option's column
	}
	switch first := family[0]; {
	case isOneOf(first.family, "", "option", "choice") && isOneOf(first.Name, first.family+"a"):
		// These are surely options, and optionColumns reads them.
	case first.mayBeReply() && !r.repliesAreOptions(row, s, family, truths != nil), r.numbered.wrong:
		return false
	default:
		if s.guessOptions(&r.numbered, names...); first.mayBeReply() {
			s.guessed = nil
		}
		if afterGap != "" {
			row.Failf("the option before %s is empty", table.Quote(afterGap))
		}
		row.Remark("the fields %s are sent as the question's options", table.QuoteAll(names))
		s.options, s.fromZero = options, first.place == 0
	}
	for _, p := range family {
		p.used = true
	}
	s.truths = truths
	return true
}

// mayBeReply reports whether a numbered column is named like a system's output, or like another form of the truth.
func (r *role) mayBeReply() bool {
	return isOneOf(strings.TrimSuffix(r.family, "#"), "answer", "ans", "solution", "sol", "response")
}

// repliesAreOptions decides on columns such as answer1 and answer2. A truth that equals one of them shows nothing,
// since a right reply does that too. It must point at one, and even then those named "response" stay replies.
func (r *reader) repliesAreOptions(row *table.Row, s *shape, family []*part, byName bool) bool {
	var names, texts []string
	for _, p := range family {
		if names = append(names, p.Name); !p.Blank() {
			texts = append(texts, clean(p.Text()))
		}
	}
	slices.Sort(texts)
	// Options differ from each other, and a question that lists its own needs no more.
	likeOptions := len(slices.Compact(texts)) == len(texts) && len(lettered(s.question.Text())) < 2
	points, response := byName || isPointer(s.truth.Text()), strings.HasPrefix(family[0].family, "response")
	c := &r.replies
	switch c.names, c.rows = names, c.rows+1; {
	case likeOptions && points:
		c.pointing++
	case likeOptions && !response && isOptionText(family, s.truth):
		c.equal++
	}
	if points && !response && (likeOptions || c.pointing > replySample) {
		return true
	}
	if r.numbered.used && !r.numbered.wrong {
		s.guess = &r.numbered
		row.Failf("the truth does not point at one of %s, as it does in the rows above\nhint: if they are options, call them option1, option2 and so on", table.QuoteAll(names))
	}
	r.numbered.wrong = true
	return false
}

// replySample is how many rows show that columns are not replies. After those, an exam may have an option twice.
const replySample = 20

// replyWarnings points at columns that were taken for replies, and would do as options.
func (r *reader) replyWarnings() []string {
	if c := r.replies; !r.numbered.wrong || 2*c.pointing <= c.rows && 10*c.equal <= 9*c.rows {
		return nil
	}
	return []string{fmt.Sprintf("%s: the columns %s are taken for earlier replies, and the model will not see them; if they are options, call them option1, option2 and so on",
		r.file, table.QuoteAll(r.replies.names))}
}

func isOptionText(family []*part, truth table.Value) bool {
	return slices.ContainsFunc(family, func(p *part) bool { return clean(p.Text()) == clean(truth.Text()) })
}
