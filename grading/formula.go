package grading

import (
	"slices"
	"strings"
)

// A formulaTruth is an expression, an equation or inequality, or a tuple,
// interval, set or list of them.
type formulaTruth struct {
	text     string
	question *question
}

func newFormulaTruth(s string, q *question) (*formulaTruth, bool) {
	if len(s) > maxAnswer || hasWord(s) && !strings.Contains(s, `\`) {
		return nil, false
	}
	t := &formulaTruth{s, q}
	if strings.ContainsAny(s, `\^=<>≤≥√π∞±∪`) || digitsAt(s) > 0 && byteAt(s, digitsAt(s)) == '_' {
		return t, hasDigit(s) || strings.ContainsFunc(s, isVariable) || strings.Contains(s, "∞")
	}
	if nesting(s[0]) > 0 && strings.Contains(s, ",") && strings.ContainsFunc(s, inWord) || hasDigit(s) && strings.Contains(s, ",") {
		return t, true
	}
	// Without an operator, "12ab" is a code, and not the same as "12ba".
	_, ok := readExpression(s)
	n := digitsAt(s)
	code := n > 0 && byteAt(s, n) == '-' && isDigit(byteAt(s, n+1)) && !strings.ContainsFunc(s, isVariable) || s[0] == '0' || s != strings.ToLower(s) && !strings.Contains(s, " ")
	return t, ok && !code && (strings.ContainsAny(s, "+*(") || hasDigit(s) && (strings.ContainsAny(s, "-/") || n == len(s)-1) || strings.Contains(s, " - "))
}

// hasWord reports whether s holds prose: letters that are no product of variables.
func hasWord(s string) bool {
	for i := 0; i < len(s); i++ {
		n := lettersAt(s[i:])
		if run := s[i : i+n]; n > 1 && byteAt(s, i-1) != '\\' && functionAt(s[i:]) == "" && run != "or" && run != "and" && (n > 3 || byteAt(s, i+n) == ' ' && isAlnum(byteAt(s, i+n+1)) || is(strings.ToLower(run), copula|negation)) {
			return true
		}
		i += n
	}
	return strings.ContainsFunc(s, func(r rune) bool { return unspaced(r) && r != '或' && r != '和' })
}

func (t *formulaTruth) kind() string { return "formula" }

func (t *formulaTruth) whole(s string) match {
	s = strings.ReplaceAll(s, "infinity", "∞")
	if digits, _, based := strings.Cut(t.text, "_"); spelling(s) == spelling(t.text) || based && s == digits && digitsAt(s) > 0 {
		return equal // a number's base may go without saying, like a unit
	}
	unordered := func() bool {
		return containsAny(t.text, "±", " or ", "或", "=") ||
			t.question.says("all ", "solve", "solution", "root", "zeros", "values", "any order", "解", "根", "所有") &&
				!t.question.says("sort", "increasing", "decreasing", "ascending", "descending", "in order", "to greatest", "to largest", "respectively", "排")
	}
	want, got := items(t.text), items(s)
	// The braces of a set are optional.
	if brackets, members := group(t.text); brackets == "{}" && len(got) > 1 {
		return matchIf(sameItems(members, got, 0, true))
	}
	// So are the brackets of a list that is too long to be an interval.
	if brackets, members := group(t.text); brackets == "[]" && len(members) > 2 {
		want = members
	}
	if brackets, members := group(s); brackets == "{}" && len(want) > 1 || brackets == "[]" && len(want) > 2 {
		got = members
	} else if len(got) == 1 && len(want) > 1 && strings.Trim(s, "0123456789 ") == "" {
		got = strings.Fields(s)
	}
	if sameItems(want, got, 0, len(want) > 1 && unordered()) {
		return matchIf(!t.question.poses(s))
	}
	remarks := slices.ContainsFunc(clauses(s), func(c clause) bool { return c.start > 0 && c.link != continues })
	if remarks || hasWord(s) || !hasDigit(s) && !strings.ContainsFunc(s, isVariable) {
		return absent
	}
	return differs
}

func (t *formulaTruth) within(s string) match {
	if value, ok := afterCopula(s); ok {
		s = value
	}
	for range maxClauses {
		// Drop the words that lead up to the formula.
		if m := t.whole(s); m != absent {
			return m
		}
		ws := words(s[:min(len(s), 64)])
		if len(ws) == 0 || !hasWord(s[:ws[0].end]+" x") || ws[0].class&bound != 0 {
			break
		}
		s = strings.TrimLeft(s[ws[0].end:], ", ")
	}
	if hasDigit(s) {
		return differs
	}
	return absent
}

// spelling removes the spaces and the braces that LaTeX does not need.
func spelling(s string) string {
	s = squeeze(s)
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '{' && byteAt(s, i+2) == '}' && strings.IndexByte("^_", byteAt(s, i-1)) >= 0 {
			b.WriteByte(s[i+1])
			i += 2
		} else {
			b.WriteByte(s[i])
		}
	}
	return b.String()
}

// items splits a list, and writes out both values of a ±.
func items(s string) (list []string) {
	for _, item := range splitTop(s, ", and ", ", or ", ",", ";", " and ", " or ", "或", "和") {
		if strings.Count(item, "±") == 1 {
			list = append(list, strings.Replace(item, "±", "+", 1), strings.Replace(item, "±", "-", 1))
		} else {
			list = append(list, item)
		}
	}
	return list
}

// maxNesting bounds the depth of tuples, and maxUnordered the size of a set
// whose members are compared by value.
const maxNesting, maxUnordered = 3, 16

func sameItems(want, got []string, depth int, anyOrder bool) bool {
	if len(want) != len(got) || depth > maxNesting {
		return false
	}
	got = slices.Clone(got)
	for _, w := range want {
		candidates := got[:1]
		if anyOrder {
			candidates = got
		}
		i := slices.Index(candidates, w)
		if i < 0 && len(candidates) <= maxUnordered {
			i = slices.IndexFunc(candidates, func(g string) bool { return sameItem(w, g, depth) })
		}
		if i < 0 {
			return false
		}
		got = slices.Delete(got, i, i+1)
	}
	return true
}

func sameItem(want, got string, depth int) bool {
	if want == "" || got == "" {
		return false
	}
	if infinity := func(s string) string { return strings.TrimPrefix(spelling(s), "+") }; infinity(want) == infinity(got) {
		return true
	}
	wantSides, wantSigns := relation(want)
	gotSides, gotSigns := relation(got)
	switch {
	case wantSigns != "" && gotSigns != "":
		return sameRelation(wantSides, gotSides, wantSigns, gotSigns, depth)
	case wantSigns == "=" || wantSigns == "∈":
		return isName(wantSides[0]) && sameItem(wantSides[1], got, depth)
	case gotSigns != "":
		return strings.Trim(gotSigns, "=∈≈") == "" && !hasClass(got, negation|explanation) &&
			(sameItem(want, gotSides[len(gotSides)-1], depth) || strings.HasSuffix(gotSigns, "≈") && sameItem(want, gotSides[len(gotSides)-2], depth))
	}
	if parts := splitTop(want, "∪"); len(parts) > 1 {
		return sameItems(parts, splitTop(got, "∪", "U"), depth+1, true)
	}
	if open, members := group(want); len(members) > 1 {
		gotOpen, gotMembers := group(got)
		return open == gotOpen && sameItems(members, gotMembers, depth+1, open == "{}")
	}
	a, okA := readExpression(want)
	b, okB := readExpression(got)
	if okA && !okB {
		b, okB = readExpression(withoutUnit(got))
	}
	return okA && okB && slices.EqualFunc(a, b, value.equals)
}

// withoutUnit removes the unit words after an expression.
func withoutUnit(s string) string {
	for i := range len(s) {
		if s[i] == ' ' && (lettersAt(s[i+1:]) > 3 || lettersAt(s[i+1:]) > 1 && knownUnit(s[i+1:][:lettersAt(s[i+1:])]) != "") && functionAt(s[i+1:]) == "" || strings.HasPrefix(s[i:], "°") {
			if _, ok := readUnit(s[i:]); ok {
				return s[:i]
			}
			break
		}
	}
	return s
}

// group returns the brackets and members of a tuple, interval or set.
func group(s string) (brackets string, members []string) {
	if s == "" || closing(s) != len(s)-1 {
		return "", nil
	}
	return s[:1] + s[len(s)-1:], items(s[1 : len(s)-1])
}

// relation splits an equation or inequality into its sides and signs.
func relation(s string) (sides []string, signs string) {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "<=", "≤"), ">=", "≥")
	depth := 0
	for i, r := range s {
		if depth = max(0, depth+nesting(s[i])); depth == 0 && strings.ContainsRune("=<>≤≥≠∈≈", r) {
			signs += string(r)
		}
	}
	return splitTop(s, "=", "<", ">", "≤", "≥", "≠", "∈", "≈"), signs
}

func isName(s string) bool {
	return isVariable(firstRune(s)) && !strings.ContainsAny(s, "+-*/^ ") && lettersAt(s) < 2
}

// sameRelation accepts the same sides, read in either direction, and for an
// equation also any multiple of it.
func sameRelation(want, got []string, wantSigns, gotSigns string, depth int) bool {
	if wantSigns == gotSigns && sameItems(want, got, depth+1, false) {
		return true
	}
	mirrored := []rune(gotSigns)
	for i, r := range mirrored {
		if j := slices.Index([]rune("<>≤≥"), r); j >= 0 {
			mirrored[i] = []rune("><≥≤")[j]
		}
	}
	slices.Reverse(mirrored)
	slices.Reverse(got)
	if wantSigns == string(mirrored) && sameItems(want, got, depth+1, false) {
		return true
	}
	if wantSigns != "=" || strings.Trim(gotSigns, "=") != "" {
		return false
	}
	a, okA := readExpression("(" + want[0] + ")-(" + want[1] + ")")
	b, okB := readExpression("(" + got[0] + ")-(" + got[len(got)-1] + ")")
	if _, rest, constant := evaluate(want[1], 0); !okA || !okB || constant && rest == "" && isName(want[0]) && !isName(got[0]) && !isName(got[len(got)-1]) {
		return false // 2x = 10 has yet to be solved
	}
	ratio := a[0].over(b[0])
	margin := ratio.abs().times(value{approx: 1e-10})
	return ratio.complex() != 0 && a[1].over(b[1]).within(margin, ratio) && a[2].over(b[2]).within(margin, ratio)
}

// readExpression returns the values of an expression at each point.
func readExpression(s string) ([]value, bool) {
	values := make([]value, points)
	for i := range values {
		v, rest, ok := evaluate(s, i+1)
		if !ok || strings.TrimSpace(rest) != "" {
			return nil, false
		}
		values[i] = v
	}
	return values, true
}
