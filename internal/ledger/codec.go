package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	gojson "github.com/goccy/go-json"

	"worthit/internal/secret"
	"worthit/runner"
	"worthit/tasks"
)

// Opening is how every ledger starts.
const Opening = `{"type":"settings"`

// A reply may hold any bytes, and is kept whatever they are.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

// errSyntax marks a line that is not whole JSON, as a torn one is not.
var errSyntax = errors.New("the line is not valid JSON")

// encode appends r to b as one line, with its type first.
func encode(b *bytes.Buffer, r Record) error {
	kind, value := "stop", any(r.Stop)
	switch {
	case r.Settings != nil:
		kind, value = "settings", r.Settings
	case r.Task != nil:
		kind, value = "task", r.Task
	case r.Request != nil:
		kind, value = "request", r.Request
	case r.Attempt != nil:
		kind, value = "attempt", r.Attempt
	}
	b.WriteString(`{"type":"` + kind + `"`)
	brace := b.Len()
	if err := json.MarshalWrite(b, value, encoding); err != nil {
		return err
	}
	b.Bytes()[brace] = ',' // the value's fields go on after the type
	return b.WriteByte('\n')
}

// A head is the fields of a line that say how to read the others.
type head struct {
	Type   string `json:"type"`
	Format int    `json:"format"`
}

func headOf(line []byte) (h head) {
	_ = json.Unmarshal(line, &h, encoding) // a damaged line gives the fields before the damage
	return h
}

// typeOf avoids parsing the line twice when it starts with its type, as ours do.
func typeOf(line []byte) string {
	rest, first := bytes.CutPrefix(line, []byte(`{"type":"`))
	if kind, _, closed := bytes.Cut(rest, []byte(`"`)); first && closed && bytes.IndexByte(kind, '\\') < 0 {
		return string(kind)
	}
	return headOf(line).Type
}

// decode parses one line. The record keeps no reference to it.
func decode(line []byte) (r Record, err error) {
	switch kind := typeOf(line); kind {
	case "settings":
		// A newer format may not even parse, so its number is read first.
		if format := headOf(line).Format; format > Format {
			return r, fmt.Errorf("format %d is newer than this build supports (%d)\nhint: upgrade worthit", format, Format)
		}
		if r.Settings, err = decodeAs(line, checkSettings); err == nil {
			r.Settings = r.Settings.Redacted(secret.Set{}) // an earlier build stored the keys in --extra
		}
	case "task":
		r.Task, err = decodeAs(line, func(*tasks.Task) error { return nil })
	case "request":
		r.Request, err = decodeAs(line, checkRequestLine)
	case "attempt":
		r.Attempt, err = decodeAs(line, checkAttempt)
	case "stop":
		r.Stop, err = decodeAs(line, checkStop)
	default:
		err = fmt.Errorf("unknown type of line %q", kind)
	}
	if err != nil && !jsontext.Value(line).IsValid(encoding) {
		err = errSyntax
	}
	return r, err
}

// decodeAs decodes the line's value, and checks it. Decoding is most of a report's work,
// so it is done with the library that takes half the time of the one that encodes.
func decodeAs[T any](line []byte, check func(*T) error) (*T, error) {
	value := new(T)
	err := gojson.Unmarshal(line, value)
	if wrong, ok := errors.AsType[*gojson.UnmarshalTypeError](err); ok && wrong.Field != "" {
		err = fmt.Errorf("the field %q has a wrong value", wrong.Field)
	}
	return value, cmp.Or(err, check(value))
}

// These checks find damage that leaves a line valid JSON, and would otherwise
// turn into a wrong figure.

func checkSettings(s *Settings) error {
	switch {
	case s.Format < 1:
		return errors.New("the settings name no format")
	case len(s.Arms) == 0 || s.Tasks < 1 || s.Repeats < 1:
		return errors.New("the settings need arms, tasks and repeats")
	case float64(s.Tasks)*float64(s.Repeats)*float64(len(s.Arms)) > MaxAttempts:
		return errors.New("the run is over the limit of 10 million attempts")
	case s.Shard != Shard{} && (s.Shard.Index < 1 || s.Shard.Index > s.Shard.Count || s.Shard.Count > s.Tasks):
		return fmt.Errorf("there is no shard %v", s.Shard)
	}
	names := make(map[string]bool, len(s.Arms))
	for _, arm := range s.Arms {
		if names[arm.Name] {
			return fmt.Errorf("two arms are named %q", arm.Name)
		}
		names[arm.Name] = true
	}
	return nil
}

func checkRequestLine(r *Request) error {
	if r.Verdict != nil {
		return cmp.Or(checkRequest(&r.Request), checkScore(r.Verdict.Score))
	}
	return checkRequest(&r.Request)
}

func checkScore(score *float64) error {
	if score != nil && (*score < 0 || *score > 1) {
		return errors.New("a score is not from 0 to 1")
	}
	return nil
}

func checkRequest(r *runner.Request) error {
	switch {
	case r.Status != runner.Answered && r.Status != runner.Rejected && r.Status != runner.Lost:
		return fmt.Errorf("unknown status of a request %q", r.Status)
	case r.CostUSD != nil && *r.CostUSD < 0, r.Usage != nil && min(r.Usage.Input, r.Usage.Cached, r.Usage.Output) < 0:
		return errors.New("a request has a negative cost or token count")
	}
	return nil
}

func checkAttempt(a *runner.Attempt) error {
	switch a.Outcome {
	case runner.Correct, runner.Wrong, runner.NoAnswer, runner.CutOff, runner.Refused,
		runner.TurnLimit, runner.Timeout, runner.Error, runner.Ungraded:
	default:
		return fmt.Errorf("unknown outcome %q", a.Outcome)
	}
	if a.LatencyMS < 0 {
		return errors.New("an attempt has a negative latency")
	}
	for i := range a.Requests {
		if err := checkRequest(&a.Requests[i]); err != nil {
			return err
		}
	}
	return checkScore(a.Score)
}

func checkStop(s *Stop) error {
	switch {
	case !slices.Contains([]StopReason{Done, Decided, Interrupted, Failed}, s.Reason):
		return fmt.Errorf("unknown reason to stop %q", s.Reason)
	case s.Reason == Decided && s.Blocks < 1:
		return errors.New("an early stop names no blocks")
	}
	return nil
}
