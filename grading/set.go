package grading

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// setGrader accepts the members of all the answers, in any order.
func setGrader(answers []string) (longGrader, error) {
	var want []string
	for _, a := range answers {
		want = append(want, members(a)...)
	}
	if len(want) == 0 {
		return nil, errors.New("the set has no members\nhint: write them as \"a, b, c\" or as a list")
	}
	return func(b block) attempt {
		text := listIn(b)
		f := compareSets(want, members(text))
		if f.match != equal && declines(text) {
			f = finding{absent, declined}
		}
		return attempt{text, f}
	}, nil
}

// listIn returns the list that a block offers: its bulleted or numbered lines,
// or else its answer line or paragraph, without any words that lead in.
func listIn(b block) string {
	b.text = b.near(b.text)
	if line, _ := nextLine(b.text); b.prefixed && !b.below && len(members(line)) > 1 && !strings.HasSuffix(line, ",") && !strings.HasSuffix(line, ":") {
		b.text = line
	}
	var list []string
	ended := false
	for line := range strings.Lines(b.text) {
		line = trimLine(line)
		_, bulleted := cutBullet(line, true)
		switch {
		case bulleted && ended && b.prefixed:
		case bulleted && ended:
			list, ended = []string{line}, false
		case bulleted:
			list = append(list, line)
		case isFiller(line), isSignOff(line):
		case len(list) > 0, b.prefixed && !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "："):
			ended = true
		}
	}
	if len(list) > 0 && (b.prefixed || !ended) {
		return strings.Join(list, "\n")
	}
	readings := b.readings()
	text := readings[1]
	if line := readings[len(readings)-1]; len(readings) > 2 && len(members(line)) > 1 && !strings.HasSuffix(line, ",") || isSignOff(text) {
		text = line
	}
	for _, lead := range [...]string{" are ", " is ", ":\n", ": ", "：", "是"} {
		if before, after, ok := strings.Cut(text, lead); ok && !b.prefixed || ok && lead == " are " && !strings.Contains(before, ",") {
			return strings.TrimSpace(after)
		}
	}
	return text
}

// members splits a list into its distinct items, normalised. A comma between
// digits groups thousands only where the list has other separators, or in
// a round number.
func members(list string) (distinct []string) {
	list = strings.TrimRight(strings.TrimSpace(list), ".。")
	if !strings.Contains(list, "\n") {
		list = normalise(clip(list, 16*maxAnswer))
	}
	if brackets, _ := group(list); brackets != "" {
		list = list[1 : len(list)-1]
	}
	separators := []string{", and ", ", ", ";", " and ", " & ", "和"}
	if !containsAny(list, ", ", ";", "\n", ",000") {
		separators = append(separators, ",")
	}
	seen := map[string]bool{}
	for line := range strings.Lines(list) {
		line, _ = cutBullet(strings.TrimSpace(line), true)
		for _, item := range splitTop(normalise(clip(line, 16*maxAnswer)), separators...) {
			if item = unwrap(clip(item, maxAnswer)); item != "" && !seen[item] {
				seen[item] = true
				distinct = append(distinct, item)
			}
		}
	}
	return distinct
}

// compareSets compares members as short answers, so 0.5 is 1/2.
func compareSets(want, got []string) finding {
	if len(got) > 2*len(want)+8 {
		return finding{differs, fmt.Sprintf("%d members instead of %d", len(got), len(want))}
	}
	q := &question{}
	used := make([]bool, len(got))
	missing := ""
	for _, w := range want {
		t, found := readTruth(w, q), false
		for i, g := range got {
			if used[i] && found {
				continue
			}
			bare, remark, _ := strings.Cut(g, " (")
			if g == w || t.whole(g) == equal || remark != "" && !hasClass(remark, alternative|negation|guess) && t.whole(bare) == equal {
				used[i], found = true, true
			}
		}
		if !found && missing == "" {
			missing = w
		}
	}
	if missing != "" {
		return finding{differs, fmt.Sprintf("missing %q", clip(missing, 40))}
	}
	if i := slices.Index(used, false); i >= 0 {
		return finding{differs, fmt.Sprintf("extra %q", clip(got[i], 40))}
	}
	return finding{equal, "same set"}
}
