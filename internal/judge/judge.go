// Package judge grades replies with a model. It words what the judge is shown,
// reads its answer, and uses a verdict again wherever one is stored. The calls
// themselves are its caller's to make, to meter and to record.
package judge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"worthit/grading"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/secret"
	"worthit/internal/table"
	"worthit/runner"
	"worthit/tasks"
)

// AtOnce is how many stored replies are graded at once, where no run sets the concurrency.
const AtOnce = 8

// A Question is one request to the judge's model.
type Question struct {
	Key      runner.Key // of the attempt that is judged
	Turn     int        // 2 when it is asked once more
	Messages []tasks.Message

	// Read returns the verdict in the model's reply, to be stored with the request, or nil.
	Read func(reply string) *ledger.Verdict
}

// An Ask gets a question answered, and returns the reply. It is safe for concurrent use.
type Ask func(context.Context, Question) (reply string, err error)

// A Judge grades as its settings say. It is safe for concurrent use.
type Judge struct {
	Settings   *ledger.Judge
	ReplyField string     // as in runner.Plan
	Secrets    secret.Set // are never shown to it
	Known      *Verdicts
	Ask        Ask // nil to use the known verdicts alone

	// Before is called before the model is first asked about an attempt, whose error it becomes. It may be nil.
	Before func(*runner.Attempt) error

	// Earlier finds the verdict that a reused attempt got under the key that it had before, or nil. It may be nil.
	Earlier func(digestAt func(runner.Key) string) (*ledger.Verdict, error)
}

// Verdicts are those that have been paid for. The zero value has none, and is safe for concurrent use.
type Verdicts struct {
	mu sync.Mutex
	of map[string]*ledger.Verdict
}

// Add keeps a verdict, which may be nil.
func (v *Verdicts) Add(verdict *ledger.Verdict) {
	if verdict == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.of == nil {
		v.of = map[string]*ledger.Verdict{}
	}
	v.of[verdict.Of] = verdict
}

func (v *Verdicts) find(digest string) *ledger.Verdict {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.of[digest]
}

// ByRubric reports whether the judge grades every reply to the task, and not only those that the rules reject.
func (j *Judge) ByRubric(task tasks.Task) bool { return j.Settings.Rubric != "" || task.Rubric != "" }

// Prose is a [runner.Plan.Prose]: a reply is graded whole where there is a rubric for the
// judge, which may be nil, or no answer to compare it with.
func Prose(settings *ledger.Judge) func(tasks.Task) bool {
	j := Judge{Settings: settings}
	return func(task tasks.Task) bool { return len(task.Answer) == 0 || settings != nil && j.ByRubric(task) }
}

// Check refuses tasks that the judge would have nothing to grade by, and a rubric that names no column of theirs.
func (j *Judge) Check(all iter.Seq[tasks.Task]) error {
	unseen := tasks.Prompt{{Content: j.Settings.Rubric}}.Variables()
	for t := range all {
		if len(t.Answer) == 0 && !j.ByRubric(t) {
			return fmt.Errorf("task %s has neither an answer nor a rubric for the judge to go by\nhint: give it one, or add --rubric FILE", table.Quote(t.ID))
		}
		unseen = slices.DeleteFunc(unseen, func(name string) bool { text, _ := t.Column(name); return text != "" })
	}
	if len(unseen) > 0 {
		return fmt.Errorf("no task has a value for the column %s, which the rubric names\nhint: `worthit tasks` shows the columns", table.Quote(unseen[0]))
	}
	return nil
}

var errNotAsked = errors.New("no verdict is stored")

// Grade is a [runner.AttemptGrader]. An error means that the reply is ungraded, not that it is wrong.
func (j *Judge) Grade(ctx context.Context, task tasks.Task, a *runner.Attempt, builtIn grading.Verdict) (grading.Verdict, error) {
	byRubric, reply := j.ByRubric(task), shownReply(task, a)
	switch {
	case !byRubric && builtIn.Correct:
		return builtIn, nil
	case reply == "" && byRubric:
		return grading.Verdict{NoAnswer: true, Reason: "empty reply"}, nil
	case reply == "":
		return builtIn, nil
	}
	stored, err := j.verdict(ctx, a, j.Messages(task, reply), byRubric)
	if err != nil {
		return grading.Verdict{}, fmt.Errorf("judge %s: %w", j.Settings.Model, err)
	}
	v := grading.Verdict{Correct: stored.Correct}
	if !byRubric {
		v = builtIn
		if stored.Correct {
			v.Correct, v.NoAnswer, v.Score = true, false, 1
		}
	}
	if v.Reason = "judge: " + cmp.Or(stored.Reason, "no reason given"); stored.Score != nil {
		v.Score, v.Scored = *stored.Score, true
	}
	return v, nil
}

// verdict is the stored one for these messages, or else a new one.
func (j *Judge) verdict(ctx context.Context, a *runner.Attempt, messages []tasks.Message, scored bool) (*ledger.Verdict, error) {
	// The latency tells apart the attempts of two runs that have one key and one reply.
	digestAt := func(key runner.Key) string {
		about := fmt.Appendf(nil, "%s %+q %+q %d %v %+q", j.Settings.Identity(), key.Task, key.Arm, key.Repeat, a.LatencyMS, messages)
		return fmt.Sprintf("%.12x", sha256.Sum256(about))
	}
	digest := digestAt(a.Key)
	if known := j.Known.find(digest); known != nil {
		return known, nil
	}
	if j.Earlier != nil {
		if earlier, err := j.Earlier(digestAt); earlier != nil || err != nil {
			return earlier, err
		}
	}
	if j.Ask == nil {
		return nil, errNotAsked
	}
	if j.Before != nil {
		if err := j.Before(a); err != nil {
			return nil, err
		}
	}
	read := func(reply string) *ledger.Verdict {
		v := parse(reply, scored)
		if v != nil {
			v.Of, v.Reason = digest, plain.CutChars(j.Secrets.Redact(v.Reason), maxReason)
		}
		return v
	}
	for turn := 1; ; turn++ {
		reply, err := j.Ask(ctx, Question{a.Key, turn, messages, read})
		if err != nil {
			return nil, err
		}
		if v := read(reply); v != nil {
			j.Known.Add(v)
			return v, nil
		}
		if turn == 2 {
			return nil, fmt.Errorf("asked twice, it answered %q instead of %s", plain.CutChars(j.Secrets.Redact(grading.Visible(reply)), 200), form)
		}
		messages = withReminder(messages)
	}
}
