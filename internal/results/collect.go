package results

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/table"
	"worthit/runner"
)

// maxArms refuses a table whose arm column holds something else, such as an id, before it takes much time.
const maxArms = 100

var (
	errTooManyArms     = fmt.Errorf("there are over %d arms\nhint: an arm is one setting that was tested on every task, such as a model or a prompt", maxArms)
	errTooManyAttempts = errors.New("the results are over the limit of 10 million attempts, counting every task in every arm and round")
)

// A collector is the [Sink] of all the files of one report.
type collector struct {
	spool   *spool
	path    string // of the file being read
	remark  func(string)
	notes   []analysis.ImportNote
	sources []*source // in the order that they were met
	byArm   map[*Arm]*source

	tasks    []taskEntry
	byID     map[string]int32
	attempts []attemptEntry

	simulated, fullMarks bool // only a table says these
}

// A source is an arm of one file.
type source struct {
	*Arm
	path        string
	index       int32
	arm         int     // among those of the report, once they are joined
	numbered    []int32 // by task, its attempts that came with no repeat
	hasReplies  bool
	otherScorer bool // it was found to go by another scorer than an earlier source
}

type taskEntry struct {
	id     string
	span   ledger.Span
	digest uint64 // 0 for none
	source int32  // that gave the digest, or else the first that had the task
}

type attemptEntry struct {
	span                       ledger.Span
	task, source, repeat, line int32
}

var digestSeed = maphash.MakeSeed()

func (c *collector) Note(n Note) {
	if n.Level == Remark {
		c.remark(c.path + ": " + n.Text)
	} else {
		c.notes = append(c.notes, analysis.ImportNote{File: c.path, Text: n.Text, Fatal: n.Level == Fatal})
	}
}

func (c *collector) Add(r Record) error {
	if err := check(&r); err != nil {
		return err
	}
	from := c.byArm[r.Arm]
	if from == nil {
		from = &source{Arm: r.Arm, path: c.path, index: int32(len(c.sources))}
		c.sources, c.byArm[r.Arm] = append(c.sources, from), from
	}
	task, err := c.addTask(&r, from)
	switch {
	case err != nil:
		return err
	case len(c.byArm) > maxArms:
		return errTooManyArms
	case len(c.attempts) == ledger.MaxAttempts || len(c.tasks)*len(c.byArm) > ledger.MaxAttempts:
		return errTooManyAttempts
	}
	if r.Repeat == 0 {
		from.numbered = append(from.numbered, make([]int32, max(0, int(task)+1-len(from.numbered)))...)
		from.numbered[task]++
		r.Repeat = int(from.numbered[task])
	}
	from.hasReplies = from.hasReplies || r.Reply != ""
	p := c.spool.scratch
	p.putAttempt(&r)
	span, err := c.spool.write(p)
	c.attempts = append(c.attempts, attemptEntry{span, task, from.index, int32(r.Repeat), int32(r.Line)})
	return err
}

// addTask returns the index of the record's task, which it adds if it is new.
func (c *collector) addTask(r *Record, from *source) (int32, error) {
	i, known := c.byID[r.Task]
	if !known {
		p := c.spool.scratch
		p.putTask(r)
		span, err := c.spool.write(p)
		if err != nil {
			return 0, err
		}
		id := strings.Clone(r.Task) // it may be a slice of the whole file
		i, c.tasks = int32(len(c.tasks)), append(c.tasks, taskEntry{id: id, span: span, source: from.index})
		c.byID[id] = i
	}
	if first := c.sources[c.tasks[i].source]; !from.otherScorer && first.Scorer != from.Scorer && first.Scorer != "" && from.Scorer != "" {
		from.otherScorer = true
		c.Note(Note{Caution, fmt.Sprintf("its grades are by %s, and those of %s by %s, so the scorers may make the difference; --scorer chooses one for all",
			table.Quote(from.Scorer), first.path, table.Quote(first.Scorer))})
	}
	if r.Digest == "" {
		return i, nil
	}
	switch task, digest := &c.tasks[i], maphash.String(digestSeed, r.Digest)|1; task.digest {
	case 0:
		task.digest, task.source = digest, from.index
	case digest:
	default:
		other := "an earlier attempt"
		if path := c.sources[task.source].path; path != c.path {
			other = path
		}
		return 0, fmt.Errorf("task %s is another question here than in %s, so the two cannot be paired\n"+
			"hint: compare runs on the same tasks, with the same ids", table.Quote(r.Task), other)
	}
	return i, nil
}

// check refuses a record that would turn into a wrong figure.
func check(r *Record) error {
	outside := func(x *float64, most float64) bool { return x != nil && (math.IsNaN(*x) || *x < 0 || *x > most) }
	const most = 1e12 // dollars or milliseconds, so that no sum overflows
	switch u := r.Usage; {
	case r.Arm == nil || r.Task == "":
		return errors.New("an attempt names no task or no arm")
	case r.Repeat < 0 || r.Repeat > math.MaxInt32:
		return fmt.Errorf("task %s has a repeat that is negative or too large", table.Quote(r.Task))
	case r.Outcome != runner.Ungraded && !slices.Contains(analysis.Outcomes, r.Outcome):
		return fmt.Errorf("task %s has the unknown outcome %s", table.Quote(r.Task), table.Quote(string(r.Outcome)))
	case outside(r.Score, 1):
		return fmt.Errorf("task %s has a score of %g, which is not from 0 to 1", table.Quote(r.Task), *r.Score)
	case outside(r.CostUSD, most), outside(r.LatencyMS, most):
		return fmt.Errorf("task %s has a cost or a latency that is negative or too large", table.Quote(r.Task))
	case u == nil:
	case min(u.Input, u.Cached, u.Output) < analysis.UnknownTokens || u.CacheWrite < 0 || u.Reasoning != nil && *u.Reasoning < 0,
		max(u.Input, u.Cached, u.Output) > math.MaxInt32:
		return fmt.Errorf("task %s has a token count that is negative or too large", table.Quote(r.Task))
	}
	return nil
}

// place says where an attempt is, for a message.
func (c *collector) place(a *attemptEntry) string {
	if a.line == 0 {
		return c.sources[a.source].path
	}
	return fmt.Sprintf("%s:%d", c.sources[a.source].path, a.line)
}
