package tasks

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"worthit/internal/table"
)

// findOptions finds the options that are not simply listed under "choices".
func (r *reader) findOptions(row *table.Row, s *shape) {
	for i := range s.parts {
		p := &s.parts[i]
		switch {
		case p.scores && (!r.answer.chosen() || r.answer.named(p.Name)) && !r.sends(p.Name) && !s.marked:
			p.used = r.markOptions(row, s, scoredOptions(unpack(p.Value)))
		case p.Name == s.truth.Name && isOneOf(p.Name, "answers") && strings.Contains(p.Text(), "correct") && unpack(p.Value).Kind == table.List:
			r.markOptions(row, s, scoredOptions(unpack(p.Value)))
		case !p.choices || p.Blank():
		case s.truth.Kind == table.Missing && !r.sends(p.Name) && r.markOptions(row, s, scoredOptions(unpack(p.Value))):
			p.used = true
		case r.promptOnly || !s.choices.Blank():
		case isOneOf(lastName(p.Name), choiceNames...):
			s.choices = p.Value
		case len(p.Unpack().Items()) > 1 && !r.list.wrong:
			s.choices = p.Value
			s.guessOptions(&r.list, p.Name)
		}
	}
	if r.promptOnly || s.marked {
		return
	}
	if !s.choices.Blank() {
		s.use(s.choices.Name)
		if s.choices.Unpack().Kind == table.String {
			s.options = inlineOptions(s.choices.Text())
			if spelled := s.choices.Spelled(); spelled.Kind != table.String {
				s.choices = spelled
			}
		}
		r.maskedOptions(row, s)
		return
	}
	if !r.answersAsOptions(row, s) && !r.numberedOptions(row, s) {
		r.wrongOptions(row, s)
	}
}

// maskedOptions handles a truth such as [1, 0, 1], which has a mark for each option.
func (r *reader) maskedOptions(row *table.Row, s *shape) {
	marks := unpack(s.truth)
	if marks.Kind != table.List || !row.Get("grader").Blank() {
		return
	}
	items := marks.Items()
	// Two numbers, such as [0, 1], may as well be indexes.
	if len(items) < 2 || len(items) == 2 && items[0].Kind != table.Bool && !isOneOf(marks.Name, "labels") {
		return
	}
	options := readOptions(row, s.choices)
	if len(options) != len(items) {
		return
	}
	var marked []scored
	for i, item := range items {
		at := slices.Index([]string{"0", "1", "false", "true"}, item.Text())
		if at < 0 || item.Kind == table.String {
			return
		}
		marked = append(marked, scored{options[i].text, float64(at % 2)})
	}
	if !r.markOptions(row, s, marked) {
		row.Failf("%s gives every option the same mark\nhint: give the letters of the correct options", table.Quote(marks.Name))
	}
}

// A scored option says whether it is right.
type scored struct {
	text  string
	score float64
}

// scoredOptions reads {"x": 1, "y": 0}, {"choices": [...], "labels": [1, 0]} and [{"text": "x", "correct": true}].
func scoredOptions(v table.Value) (options []scored) {
	labels, items := v.Get("labels").Items(), v.Items()
	if labels != nil {
		items = v.Get("choices").Items()
	}
	for i, item := range items {
		text, mark := item.Name, item
		switch {
		case labels != nil && len(labels) == len(items):
			text, mark = item.Text(), labels[i]
		case v.Kind == table.List:
			text, mark = item.Get("text", "value").Text(), item.Get("correct", "is_correct")
		}
		if mark.Kind == table.Null && labels == nil && v.Kind == table.Object {
			continue // Parquet gives every row the keys of all rows
		}
		score, err := strconv.ParseFloat(mark.Text(), 64)
		if mark.Kind == table.Bool && mark.Text() == "true" {
			score = 1
		} else if mark.Kind != table.Bool && (err != nil || mark.Kind != table.Number) {
			return nil
		}
		options = append(options, scored{clean(text), score})
	}
	return options
}

// markOptions makes the options with the best score the truth, and reports whether any stands out.
func (r *reader) markOptions(row *table.Row, s *shape, options []scored) bool {
	if len(options) < 2 {
		return false
	}
	best := slices.MaxFunc(options, func(a, b scored) int { return cmp.Compare(a.score, b.score) }).score
	if best <= 0 || !slices.ContainsFunc(options, func(o scored) bool { return o.score <= 0 }) {
		return false
	}
	s.marked, s.truths, s.choices = true, nil, table.Value{}
	for i, o := range options {
		s.options = append(s.options, option{text: o.text})
		if o.score == best && (r.promptOnly || i >= len(letters)) {
			s.truths = append(s.truths, o.text)
		} else if o.score == best {
			s.truths = append(s.truths, letters[i:i+1])
		}
		if o.text == "" {
			row.Failf("option %d has no text", i+1)
		}
	}
	return true
}

// wrongOptions makes options of the correct answer and the wrong ones that stand beside it.
func (r *reader) wrongOptions(row *table.Row, s *shape) {
	if s.truth.Blank() || !scalar(s.truth.Unpack()) || isOneOf(s.truth.Name, "best_answer") || !row.Get("grader").Blank() {
		return
	}
	options := []scored{{clean(s.truth.Text()), 1}}
	for _, p := range s.parts {
		plural := strings.HasSuffix(p.Name, "s") // one cell of several answers cannot be split with certainty
		if !p.wrong || p.Kind == table.Bool || plural && p.Unpack().Kind != table.List {
			continue
		}
		for _, text := range cleanAll(p.Texts()) {
			if !slices.ContainsFunc(options, func(o scored) bool { return o.text == text }) {
				options = append(options, scored{text, 0})
			}
		}
	}
	if r.markOptions(row, s, options) {
		row.Remark("the correct answer and the wrong ones are sent as the question's options")
	}
}

// answersAsOptions handles a list named "answers" beside a label that picks one of them.
func (r *reader) answersAsOptions(row *table.Row, s *shape) bool {
	if !isOneOf(s.truth.Name, "answers") || r.answer.chosen() || len(s.truth.Unpack().Items()) < 2 {
		return false
	}
	for i := range s.parts {
		if p := &s.parts[i]; !p.used && p.truth != noTruth && p.truth < likelyTruth && isPointer(p.Text()) {
			row.Remark("%s is sent as the question's options, and %s picks the correct one", table.Quote(s.truth.Name), table.Quote(p.Name))
			s.choices, s.truth, s.truthRole, p.used = s.truth, p.Value, p.role, true
			return true
		}
	}
	return false
}

// isPointer reports whether a truth is one letter or digit, as those are that point at an option.
func isPointer(truth string) bool {
	truth = strings.Trim(truth, "() ")
	return len(truth) == 1 && strings.ContainsAny(truth, "0123456789ABCDEFGHIJabcdefghij")
}

var inlineLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s,;|])[(（]?([A-Za-z]) ?[).:：．、）]`)
})

// lettered returns where the labels A, B, C and so on stand in a text, in that order.
func lettered(text string) (labels [][]int) {
	next := byte(0)
	for _, m := range inlineLabel().FindAllStringSubmatchIndex(text, -1) {
		if letter := text[m[2]]; letter == next || len(labels) < 2 && (letter == 'A' || letter == 'a') {
			if letter != next {
				labels = labels[:0]
			}
			labels, next = append(labels, m), letter+1
		}
	}
	return labels
}

// inlineOptions splits "A) saw B) hammer".
func inlineOptions(text string) (options []option) {
	text = trim(text)
	labels := lettered(text)
	if len(labels) < 2 || labels[0][0] > 0 || strings.Count(text, "\n") >= len(labels) {
		return nil
	}
	for i, label := range labels {
		end := len(text)
		if i+1 < len(labels) {
			end = labels[i+1][0]
		}
		o := option{letters[i : i+1], clean(strings.TrimRight(text[label[1]:end], " \t\n,;|"))}
		if o.text == "" {
			return nil
		}
		options = append(options, o)
	}
	return options
}

var severalLabels = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[A-Z]{2,}|\[?\(?\w\)?(?:(?: ?[,;|/&、，] ?| |,? and )\(?\w\)?)+\]?)$`)
})

// splitLabels reads "AC", "A, C" and "0, 2" as several labels. It returns nil for any other truth.
func splitLabels(truth string) (labels []string) {
	if len(truth) < 2 || !severalLabels().MatchString(truth) {
		return nil
	}
	for _, r := range strings.ReplaceAll(truth, " and ", "") {
		if label := string(r); strings.ContainsAny(strings.ToUpper(label), letters+"0123456789") {
			if slices.Contains(labels, label) {
				return nil
			}
			labels = append(labels, label)
		}
	}
	return labels
}

// requireAllLabels makes a list of labels mean all of them, as in a file where a text can have several.
func (r *reader) requireAllLabels(row *table.Row, s *shape, t *Task) {
	if len(t.Answer) > 1 && t.Tolerance == "" && !s.lettered && isOneOf(lastName(s.truth.Name), "labels", "categories", "classes", "intents", "topics", "tags") {
		r.requireAll(t, row.Line)
	}
}

// requireAllListed is [reader.requireAll] for options that the question or the user's prompt spells out.
func (r *reader) requireAllListed(row *table.Row, s *shape, t *Task) {
	if t.Grader != "" || t.Tolerance != "" || len(t.Answer) == 0 || s.canonical {
		return
	}
	picked := t.Answer
	if len(picked) == 1 {
		picked = splitLabels(picked[0])
	}
	if len(picked) < 2 {
		return
	}
	count := len(lettered(t.Question))
	if r.promptOnly && s.hasOptions() {
		count = len("ABCDEFGHIJ")
	}
	notListed := func(label string) bool {
		return len(label) != 1 || !strings.Contains(letters[:min(count, len(letters))], label)
	}
	// Letters that are written as one text may be a ranking, a word, or one option's own text.
	other := len(t.Answer) == 1 && (!slices.IsSorted(picked) || isRanking(picked, count, t.Question) || strings.Contains(t.Question, t.Answer[0]))
	if s.marked || !other && !slices.ContainsFunc(picked, notListed) {
		t.Answer = picked
		r.requireAll(t, row.Line)
	}
}

// isRanking reports whether labels put the options in order, and do not pick some of them.
func isRanking(labels []string, options int, question string) bool {
	question = strings.ToLower(question)
	return (len(labels) == options || !slices.IsSorted(labels)) && slices.ContainsFunc([]string{"order", "rank", "sort", "sequence", "arrange", "排序", "顺序"}, func(word string) bool { return strings.Contains(question, word) })
}

// requireAll makes several right options mean all of them, since half of the answer would pass as one of a list.
func (r *reader) requireAll(t *Task, line int) {
	if t.Grader != "" || !slices.ContainsFunc(t.Answer, func(a string) bool { return a != t.Answer[0] }) {
		return
	}
	t.Grader = "set"
	if r.severalAt == 0 || line < r.severalAt {
		r.severalAt = line
	}
}

// A markedTask has options that came with their marks. Its stem is the question without them.
type markedTask struct {
	at      int
	stem    string
	options []option
}

// markRead adds options that came with their marks, whose truths are letters already.
func (r *reader) markRead(row *table.Row, s *shape, t *Task) {
	if !slices.Contains([]string{"", "exact", "set"}, t.Grader) || t.Tolerance != "" || !slices.Equal(t.Answer, s.truths) {
		row.Failf("the row marks its correct options, so it takes no other truth, grader or tolerance\nhint: remove that, or the marks")
		return
	}
	stem := t.Question
	if t.Question, s.lettered = withOptions(*t, s.options), true; t.Question != stem {
		r.marked = append(r.marked, markedTask{len(r.tasks), stem, s.options})
	}
	if len(t.Answer) > 1 && t.Grader == "" && !t.mentions(" all ") && s.truth.Kind != table.List {
		r.warn(row, "several options have the best score, and a reply must give them all, though the question does not say so; to accept any one, set the grader to \"exact\"")
	}
	r.requireAll(t, row.Line)
}

// shuffleOptions reorders the options if the right one is always first. The order comes from a hash of the question
// and each option, so it is the same in every run.
func (r *reader) shuffleOptions() {
	if slices.ContainsFunc(r.marked, func(m markedTask) bool { return r.tasks[m.at].Answer[0] != "A" }) {
		return
	}
	for _, m := range r.marked {
		t := &r.tasks[m.at]
		for i := range m.options {
			m.options[i].label = letters[i : i+1]
		}
		slices.SortStableFunc(m.options, func(a, b option) int {
			x, y := sha256.Sum256([]byte(m.stem+"\x00"+a.text)), sha256.Sum256([]byte(m.stem+"\x00"+b.text))
			return bytes.Compare(x[:], y[:])
		})
		for i, old := range t.Answer {
			at := slices.IndexFunc(m.options, func(o option) bool { return o.label == old })
			t.Answer[i] = letters[at : at+1]
		}
		slices.Sort(t.Answer)
		t.Question = m.stem
		t.Question = withOptions(*t, m.options)
	}
}
