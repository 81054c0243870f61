package review

import (
	"cmp"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/secret"
	"worthit/runner"
	"worthit/tasks"
)

// Wanted is a run that may take attempts from sources.
type Wanted struct {
	Settings *ledger.Settings
	Tasks    []tasks.Task          // of all shards, so that no two shards take one attempt
	Prose    func(tasks.Task) bool // as in runner.Plan
	Secrets  secret.Set
	Past     *Records // what its ledger holds already; may be nil
}

// A Match gives attempts of sources to the places in a run that have none yet.
// It never looks at how an attempt came out, except to leave the plumbing's errors.
type Match struct {
	Wanted
	sources []*Source
	today   asker
	class   []int     // by arm: the first arm with the same settings
	found   []Paid    // by task, repeat and arm
	offered []bool    // by task and arm: some source sent the same request
	used    []*Source // those that give an attempt
	kept    [][]bool  // by source and its arm: today's run sends some request of that arm

	outlasted []bool // by arm, as for ledger.ReplyDifferences
	leftOut   []int  // by class: the requests that a source sent, and today's run does not
}

// A series is all the repeats of one task in one arm, of today's run or of a source.
type series struct {
	request
	class, source int16 // the source is -1 for today's run
	task, arm     int32
}

// MatchSources finds the attempts whose request would be the same today.
func MatchSources(sources []*Source, w Wanted) (*Match, error) {
	w.Settings = w.Settings.Redacted(w.Secrets)
	arms := w.Settings.Arms
	m := &Match{
		Wanted: w, sources: slices.DeleteFunc(slices.Clone(sources), func(s *Source) bool { return s.Settings == nil }),
		today: newAsker(w.Settings, w.Prose), found: make([]Paid, len(w.Tasks)*w.Settings.Repeats*len(arms)), offered: make([]bool, len(w.Tasks)*len(arms)),
	}
	for _, arm := range arms {
		m.class = append(m.class, slices.IndexFunc(arms, func(other ledger.Arm) bool {
			return len(ledger.ReplyDifferences(w.Settings, other, w.Settings, arm, false)) == 0
		}))
	}
	m.outlasted, m.leftOut = make([]bool, len(arms)), make([]int, len(arms))
	for _, s := range m.sources {
		m.kept = append(m.kept, make([]bool, len(s.Settings.Arms)))
	}
	if err := m.findOutlasted(); err != nil {
		return m, err
	}
	all, err := m.storedSeries()
	if err != nil || len(all) == 0 {
		return m, err
	}
	for i := range w.Tasks {
		task := m.task(i)
		for arm := range arms {
			all = append(all, series{m.today.request(arm, task), int16(m.class[arm]), -1, int32(i), int32(arm)})
		}
	}
	order := func(a, b series) int {
		return cmp.Or(cmp.Compare(a.request[0], b.request[0]), cmp.Compare(a.request[1], b.request[1]), cmp.Compare(a.class, b.class))
	}
	slices.SortFunc(all, func(a, b series) int {
		return cmp.Or(order(a, b), cmp.Compare(a.source, b.source), cmp.Compare(a.task, b.task), cmp.Compare(a.arm, b.arm))
	})
	for start, end := 0, 0; start < len(all); start = end {
		for end < len(all) && order(all[start], all[end]) == 0 {
			end++
		}
		if all[start].source >= 0 {
			m.leftOut[all[start].class]++
		} else if all[end-1].source >= 0 {
			m.share(all[start:end])
		}
	}
	return m, nil
}

// findOutlasted goes over all sources, since to keep only the shards that met no timeout would favour the quick.
func (m *Match) findOutlasted() error {
	for _, s := range m.sources {
		for oldArm := range s.Settings.Arms {
			if !s.outlasts(oldArm, m.Settings.TimeoutMS) {
				continue
			}
			for arm := range m.outlasted {
				list, err := m.differences(s, oldArm, arm)
				if err != nil {
					return err
				}
				m.outlasted[arm] = m.outlasted[arm] || len(list) == 0
			}
		}
	}
	return nil
}

// TasksLeftOut counts the sources' tasks that today's run has removed or changed.
func (m *Match) TasksLeftOut() int { return slices.Max(m.leftOut) }

// ArmsLeftOut counts the arms of a source that today's run has dropped, or has replaced with others.
func (m *Match) ArmsLeftOut(s *Source) int {
	kept := m.kept[slices.Index(m.sources, s)]
	asked := len(slices.DeleteFunc(slices.Clone(kept), func(is bool) bool { return !is }))
	return len(kept) - min(asked, len(m.Settings.Arms)) // two equal arms may have become one
}

// task is today's i-th, as a ledger would hold it.
func (m *Match) task(i int) tasks.Task {
	return *ledger.Record{Task: &m.Tasks[i]}.Redacted(m.Secrets).Task
}

// storedSeries lists those of the sources' arms that have the settings of one of today's.
func (m *Match) storedSeries() (all []series, err error) {
	for n, s := range m.sources {
		classes := slices.Repeat([]int{-1}, len(s.Settings.Arms)) // by its arm: that of today's arms with the same settings
		for oldArm := range classes {
			for arm := 0; arm < len(m.class) && classes[oldArm] < 0; arm++ {
				if list, err := m.differences(s, oldArm, arm); err != nil {
					return nil, err
				} else if len(list) == 0 {
					classes[oldArm] = m.class[arm]
				}
			}
		}
		if slices.Max(classes) < 0 {
			continue
		}
		old, i := s.asker(), int32(0)
		err := s.records.eachTask(func(_ *analysis.Task, t tasks.Task) {
			t = *ledger.Record{Task: &t}.Redacted(s.records.secrets).Task
			for arm, class := range classes {
				if class >= 0 {
					all = append(all, series{old.request(arm, t), int16(class), int16(n), i, int32(arm)})
				}
			}
			i++
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// A place is where an attempt stands, or is wanted.
type place struct {
	task, arm string
	repeat    int
}

type offer struct {
	place
	paid Paid
}

type want struct {
	place
	at int // into Match.found
}

// likeness orders the ways of pairing attempts that have one request. The closest come first, so that a
// block stays together and two equal arms each keep their own. In the end any attempt will do.
var likeness = []func(place) place{
	func(p place) place { return p },
	func(p place) place { return place{task: p.task, repeat: p.repeat} },
	func(p place) place { return place{arm: p.arm, repeat: p.repeat} },
	func(p place) place { return place{repeat: p.repeat} },
	func(place) place { return place{} },
}

// share gives out the attempts of one request, each at most once. Today's series come first in group.
func (m *Match) share(group []series) {
	var wants []want
	var offers []offer
	taken := map[analysis.Draw]bool{} // two sources may hold copies of one attempt, and so may the run itself
	for _, s := range group {
		if s.source < 0 {
			wants = m.appendWants(wants, s, taken)
			continue
		}
		m.kept[s.source][s.arm] = true
		source := m.sources[s.source]
		run, arms := &source.records.Run, source.Settings.Arms
		t := run.Tasks[s.task]
		for i := int(s.arm); i < len(t.Rows); i += len(arms) {
			if draw := run.Draw(t, i); stands(&t.Rows[i]) && !taken[draw] {
				taken[draw] = true
				offers = append(offers, offer{place{t.ID, arms[s.arm].Name, i/len(arms) + 1}, Paid{source, s.task, int32(i)}})
			}
		}
	}
	for _, like := range likeness {
		if len(wants) == 0 || len(offers) == 0 {
			return
		}
		waiting := map[place][]*offer{}
		for i := range offers {
			key := like(offers[i].place)
			waiting[key] = append(waiting[key], &offers[i])
		}
		wants = slices.DeleteFunc(wants, func(w want) bool {
			same := waiting[like(w.place)]
			if len(same) == 0 {
				return false
			}
			m.found[w.at], same[0].paid, waiting[like(w.place)] = same[0].paid, Paid{}, same[1:]
			if source := m.found[w.at].Source; !slices.Contains(m.used, source) {
				m.used = append(m.used, source)
			}
			return true
		})
		offers = slices.DeleteFunc(offers, func(o offer) bool { return o.paid.Source == nil })
	}
}

// appendWants appends the repeats of one of today's series that have no attempt, and marks those that it has as taken.
func (m *Match) appendWants(wants []want, s series, taken map[analysis.Draw]bool) []want {
	id, arms := m.Tasks[s.task].ID, m.Settings.Arms
	m.offered[int(s.task)*len(arms)+int(s.arm)] = true
	var past *analysis.Task
	if m.Past != nil {
		past = m.Past.Run.Task(id)
	}
	for repeat := 1; repeat <= m.Settings.Repeats; repeat++ {
		if i := (repeat-1)*len(arms) + int(s.arm); past != nil && i < len(past.Rows) && stands(&past.Rows[i]) {
			taken[m.Past.Run.Draw(past, i)] = true
		} else {
			wants = append(wants, want{place{id, arms[s.arm].Name, repeat}, m.at(int(s.task), repeat, int(s.arm))})
		}
	}
	return wants
}

// stands reports whether a resume would keep the attempt.
func stands(row *analysis.Row) bool { return row.Ran() && !row.PlumbingError() }

func (m *Match) at(task, repeat, arm int) int {
	return (task*m.Settings.Repeats+repeat-1)*len(m.Settings.Arms) + arm
}

// For returns the attempt that was found for a key, whose task is the i-th of Wanted.Tasks.
func (m *Match) For(i int, key runner.Key) Paid {
	return m.found[m.at(i, key.Repeat, m.Settings.ArmIndex(key.Arm))]
}

// Used lists the sources that give an attempt, in the order that they were named.
func (m *Match) Used() []*Source {
	return slices.DeleteFunc(slices.Clone(m.sources), func(s *Source) bool { return !slices.Contains(m.used, s) })
}
