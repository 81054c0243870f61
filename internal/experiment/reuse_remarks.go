package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/review"
	"worthit/internal/secret"
	"worthit/runner"
)

// storeReuse writes into the settings what is taken. A result that was seen in a source has been seen in this run too.
func (e *Experiment) storeReuse() {
	s, r := &e.Settings, e.reuse
	used := r.match.Used()
	if s.Reuse == nil && len(used) == 0 {
		return
	}
	taken := *cmp.Or(s.Reuse, new(ledger.Reuse))
	if taken.Attempts, taken.TasksLeftOut = r.total(), r.match.TasksLeftOut(); e.past != nil {
		taken.Attempts += e.past.Run.Copied()
	}
	for _, source := range used {
		if !slices.Contains(taken.Ledgers, source.Path) {
			taken.Ledgers = append(slices.Clip(taken.Ledgers), source.Path)
		}
		if e.whole() != e { // a pilot compares nothing
			continue
		}
		if seen, old := source.SeenAt(), source.Settings; seen > 0 {
			taken.SeenAt = min(cmp.Or(taken.SeenAt, seen), seen)
			taken.ArmsLeftOut = max(taken.ArmsLeftOut, r.match.ArmsLeftOut(source)+cmp.Or(old.Reuse, new(ledger.Reuse)).ArmsLeftOut)
		}
		r.look = cmp.Or(r.look, secondLook(source, s))
	}
	s.Reuse, s.Extended = &taken, s.Extended || r.look != ""
}

// secondLook says why it is a second look to take a source's attempts into a run, or is empty. Whoever has seen a
// result, and then chooses where the attempts end, can try until p is small. That holds for fewer rounds as for more.
func secondLook(source *review.Source, now *ledger.Settings) string {
	switch seen := source.SeenAt(); {
	case source.Settings.Extended:
		return source.Path + " was a second look already"
	case seen == 0:
	case seen != now.Repeats:
		return fmt.Sprintf("the result of %s was seen at --repeats %d, and this run has %d", source.Path, seen, now.Repeats)
	case !source.Settings.StopsAlike(now):
		return "the result of " + source.Path + " was seen under another rule for stopping (--stop-early, with its --margin, --against and --seed)"
	}
	return ""
}

// attempts counts all those of this shard.
func (e *Experiment) attempts() int { return len(e.plan.Tasks) * e.plan.Repeats * len(e.plan.Arms) }

// checkLook refuses a second look that would cost most of what a fresh run does, for a gate that it cannot pass.
// That is the usual way from a small trial to the full run.
func (e *Experiment) checkLook() error {
	r, rules := e.reuse, e.spec.Review.Rules
	i := slices.IndexFunc(rules, analysis.Rule.Statistical)
	if r.look == "" || i < 0 || e.past != nil || e.Settings.Pilot != nil && len(e.Settings.Pilot.Requests) > 0 || 2*r.total() >= e.attempts() {
		return nil
	}
	return fmt.Errorf("--require %s could not pass, since --reuse would make this run a second look: %s\n"+
		"hint: drop --reuse, which saves only %s of the %s, or drop that rule", rules[i], r.look, plain.Int(r.total()), plain.Count(e.attempts(), "attempt"))
}

// remarkOnReuse says how much is taken, why an arm that takes under half of what it lacks takes no more, and what to beware of.
func (e *Experiment) remarkOnReuse() error {
	r, notify := e.reuse, e.spec.Notify
	switch {
	case r.total() == 0 && (e.stored().Reuse != nil || e.whole() != e): // it was said when the run began, or before the pilot
		return nil
	case r.total() == 0:
		notify("warning: nothing can be reused, so every attempt is paid for")
	case r.total() == e.attempts():
		notify("reusing " + plain.Count(r.total(), "attempt") + ", which is the whole run")
	default:
		notify(fmt.Sprintf("reusing %s of the %s", plain.Int(r.total()), plain.Count(e.attempts(), "attempt")))
		if e.spec.StopEarly {
			notify("the early stop weighs the reused attempts too, so it may need few of the rest, or none")
		}
	}
	each := len(e.plan.Tasks) * e.plan.Repeats
	for i, arm := range e.plan.Arms {
		switch {
		case 2*r.byArm[i] >= each || e.past != nil && r.total() > 0:
		case r.byArm[i] == 0 && r.total() > 0 && !r.hasArm(arm.Name):
			notify(fmt.Sprintf("arm %s is new, so its %s will run", arm.Name, plain.Count(each, "attempt")))
		default:
			why, err := r.match.Why(i)
			if err != nil {
				return fmt.Errorf("--reuse: %w", err)
			}
			notify(fmt.Sprintf("arm %s reuses %s of its %s: %s", arm.Name, plain.Int(r.byArm[i]), plain.Count(each, "attempt"), why))
		}
	}
	if r.total() > 0 {
		e.warnOfReuse(r.match.Used())
	}
	return nil
}

func (r *reuse) hasArm(name string) bool {
	return slices.ContainsFunc(r.sources, func(s *review.Source) bool { return s.Settings != nil && s.Settings.ArmIndex(name) >= 0 })
}

// warnOfReuse says how the attempts of the used sources may mislead.
func (e *Experiment) warnOfReuse(used []*review.Source) {
	r, notify := e.reuse, e.spec.Notify
	if r.look != "" && !e.stored().Extended {
		notify("warning: this is a second look, so the gates not-worse, better and within cannot pass: " + r.look)
	}
	if n := e.Settings.Reuse.ArmsLeftOut; n > 0 && (len(e.plan.Arms) > 1 || e.spec.Review.Baseline != "") {
		notify("this run leaves out " + plain.Count(n, "arm") + " whose result was already seen, which the gates better and within allow for")
	}
	if slices.ContainsFunc(used, func(s *review.Source) bool { return SameFile(s.Path, e.spec.Review.Baseline) }) {
		notify("warning: attempts that are taken from the --baseline can show no change against it, so no gate that compares them will pass")
	}
	if i := slices.IndexFunc(used, func(s *review.Source) bool { return s.Settings.Concurrency != e.Settings.Concurrency }); i >= 0 {
		notify(fmt.Sprintf("%s ran at --concurrency %d, so the reused latencies say nothing about %d", used[i].Path, used[i].Settings.Concurrency, e.Settings.Concurrency))
	}
	oldest := slices.MinFunc(used, func(a, b *review.Source) int { return a.Began().Compare(b.Began()) })
	for i, arm := range e.plan.Arms {
		if !hasAgent(arm) || r.byArm[i] == 0 {
			continue
		}
		e.warnOfEdits(arm, "the first attempts in "+oldest.Path+" were made", oldest.Began())
		if names := passedOn(arm); len(names) > 0 {
			notify(fmt.Sprintf("warning: a ledger has no value for %s, so arm %s is reused even if that has changed; "+
				"give --env NAME=VALUE to have a value compared", plain.List(names), arm.Name))
		}
	}
}

// passedOn names the variables that an agent gets from our environment, less those named like a key.
// Any of them may hold a password, which could be guessed from a digest, so none is stored.
func passedOn(arm runner.Arm) []string {
	return slices.DeleteFunc(slices.Clone(arm.Env), func(entry string) bool { return strings.Contains(entry, "=") || secret.IsCredential(entry, "") })
}
