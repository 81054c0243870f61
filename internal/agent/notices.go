package agent

import (
	"cmp"
	"hash/maphash"

	"worthit/internal/provider/wire"
)

// A mark names an entry in every request that repeats it: the nth with this call's ID, or with this text.
type mark struct {
	id   string
	text uint64
	nth  int
}

// TakesNotice reports whether the turn ends in something of the agent's that has no notice yet.
func (t Turn) TakesNotice() bool {
	return t.Main && t.last >= 0 && (t.grown || t.request.Previous != "" || t.notices == nil || t.notices[t.marks()[t.last]] == "")
}

// Additions are the notices that the turn's request must carry: system, unless it
// is "", at the end of the system prompt; each earlier one at its old place, since
// the agent never saw it; and notice, unless it is "", at the end.
func (t Turn) Additions(system, notice string) (additions []wire.Addition) {
	r := t.request
	if system != "" && t.Main {
		t.told = true
	}
	if t.told && (r.Previous == "" || !t.systemStays) {
		additions = append(additions, wire.Addition{Place: r.System, Text: system})
	}
	switch {
	case t.grown && notice+t.latest != "": // the old place is in the middle of a text by now
		t.latest = cmp.Or(notice, t.latest)
		return append(additions, wire.Addition{Place: r.Entries[t.last].End(), Text: t.latest})
	case r.Previous != "" && t.last >= 0 && notice+t.unanswered != "": // the server keeps the turn once it has answered it
		t.unanswered = cmp.Or(notice, t.unanswered)
		return append(additions, wire.Addition{Place: r.Entries[t.last].End(), Text: t.unanswered})
	case r.Previous != "", t.notices == nil && notice == "":
		return additions
	}
	marks := t.marks()
	if notice != "" {
		if t.notices == nil {
			t.notices = map[mark]string{}
		}
		t.notices[marks[t.last]] = notice
	}
	for i, m := range marks {
		if text := t.notices[m]; text != "" {
			additions = append(additions, wire.Addition{Place: r.Entries[i].End(), Text: text})
		}
	}
	return additions
}

func (t Turn) marks() []mark {
	marks, seen := make([]mark, len(t.request.Entries)), map[mark]int{}
	for i, entry := range t.request.Entries {
		if entry.Role == wire.Assistant {
			continue
		}
		m := mark{id: entry.CallID}
		if m.id == "" {
			m.text = maphash.String(seed, entry.Text())
		}
		seen[m]++
		m.nth = seen[m]
		marks[i] = m
	}
	return marks
}
