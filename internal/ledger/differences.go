package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"worthit/internal/plain"
	"worthit/internal/secret"
)

// mayChange lists, by JSON key, the settings that are free to differ within one
// experiment. Every other stored field is compared, including any added later.
// One that can change a reply needs a line in [ReplyDifferences].
var mayChange = []string{
	"format", "version", "started", "flags", "simulated", "pilot", "extended", "key_vars", // how the ledger came about
	"reuse", "agent_files", "tools_digest", // only for --reuse
	"source", "tasks", "question_field", "answer_field", // the digest stands for the tasks
	"grader_digest", "labels", "judge", "revised_tasks", // resuming grades every reply again
	"by_score",                 // it changes no attempt, only how they are reported
	"seed", "shard", "repeats", // resuming and joining shards have their own rules for these
	"concurrency", "rpm", "capped", "max_cost_usd", "no_arm_check", "arms.base_url", "arms.stream", // pace, spend and address
	"arms.overhead_tokens", "arms.gateway", "arms.local", "arms.floor", "arms.tools_not_run", // worked out from other settings
}

// labels name the settings that messages do not name after their key, as they
// do "--max-turns" of a run and "the model" of an arm.
var labels = map[string]string{
	"arms.api": "the API", "arms.max_tokens": "the token cap", "arms.extra": "extra", "arms.system": "--system",
	"arms.template": "the prompt", "arms.prompt": "the system prompt", "meter_input": "--meter total", "timeout_ms": "--timeout",
	"arms.base_url": "the address", "arms.stream": "--stream", "stop_margin": "--margin", "stop_against": "--against",
}

// digestOf says what each digest among the compared settings stands for.
var digestOf = map[string]string{
	"arms.agent_digest": "the agent's scripts", "check_digest": "the scripts or columns of --check", "folders": "the files that the agent starts with",
}

const unset = "unset"

// A setting is one stored field. The key of an arm's starts with "arms.".
type setting struct{ key, value string }

func (s setting) label() string {
	if name, ok := strings.CutPrefix(s.key, "arms."); ok {
		return cmp.Or(labels[s.key], "the "+strings.ReplaceAll(name, "_", " "))
	}
	return cmp.Or(labels[s.key], "--"+strings.ReplaceAll(s.key, "_", "-"))
}

// Differences lists what keeps two ledgers' attempts from being of one
// experiment. Settings with a key in ignore may differ too.
func Differences(old, now *Settings, ignore ...string) []string {
	old, now = old.Redacted(secret.Set{}), now.Redacted(secret.Set{})
	var list, prompts []string
	compare := func(before, after []setting, of string) {
		for i, was := range before {
			switch is := after[i]; {
			case was == is:
			case was.key == "grader_cmd" && was.value != unset && is.value != unset: // resuming grades every reply again
			case was.key == "arms.prompt": // made from other settings, so named only if none of those differs
				prompts = append(prompts, was.change(is, of))
			default:
				list = append(list, was.change(is, of))
			}
		}
	}
	if old.Digest != now.Digest {
		list = append(list, fmt.Sprintf("the tasks differ (%d from %s, and now %d from %s)", old.Tasks, old.Source, now.Tasks, now.Source))
	}
	if was, is := old.ArmNames(), now.ArmNames(); !slices.Equal(was, is) {
		return append(list, fmt.Sprintf("the arms were %s, and are now %s", plain.List(was), plain.List(is)))
	}
	for i, arm := range old.Arms {
		compare(compared(arm, "arms.", ignore), compared(now.Arms[i], "arms.", ignore), " of arm "+arm.Name)
		if !slices.Contains(ignore, "arms.headers") {
			list = append(list, headerDifferences(arm, now.Arms[i])...)
		}
	}
	compare(compared(*old, "", ignore), compared(*now, "", ignore), "")
	if old.Judge != nil && now.Judge == nil && !slices.Contains(ignore, JudgeKey) { // another judge, or a first one, grades every reply again
		list = append(list, "--judge was "+old.Judge.Model+", and is now unset")
	}
	if OtherWorkspace(old, now) && !slices.Contains(ignore, WorkspaceKey) {
		list = append(list, WorkspaceDiffers)
	}
	if len(list) == 0 {
		return prompts
	}
	return list
}

// The key of the workspace's digest, and what [Differences] says of it.
const (
	WorkspaceKey     = "workspace"
	WorkspaceDiffers = "the files that the model can see in --workspace differ"
)

// JudgeKey is the key of the judge's settings.
const JudgeKey = "judge"

// Identity is equal for judges that grade alike: it leaves out where they are asked. It is "" for no judge.
func (j *Judge) Identity() string {
	if j == nil {
		return ""
	}
	extra, _ := json.Marshal(secret.Fields(j.Extra).WithoutCredentials(), encoding) // it was read as JSON
	return fmt.Sprintf("%+q %+q %+q %+q %+q", j.Provider, j.Model, j.Effort, extra, j.Rubric)
}

// OtherWorkspace reports whether two runs are known to have begun on different files.
func OtherWorkspace(a, b *Settings) bool { return digestsDiffer(a.Workspace, b.Workspace) }

// digestsDiffer is false if either is missing, as in an older ledger.
func digestsDiffer(a, b string) bool { return a != b && a != "" && b != "" }

// headerDifferences names the headers that differ, if both arms' are known.
func headerDifferences(old, now Arm) (list []string) {
	if old.Headers == nil || now.Headers == nil {
		return nil
	}
	all := maps.Clone(old.Headers)
	maps.Copy(all, now.Headers)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		change := "has another value"
		switch was, is := old.Headers[name], now.Headers[name]; {
		case was == is:
			continue
		case was == "":
			change = "is new"
		case is == "":
			change = "is missing"
		}
		list = append(list, fmt.Sprintf("the header %s of arm %s %s", plain.Clip(name, 200), old.Name, change))
	}
	return list
}

// Fingerprint is equal for two arms, whatever their names and tasks, when they
// and their runs differ only in what may change and in the keys in ignore.
func (s *Settings) Fingerprint(arm Arm, ignore ...string) string {
	return fmt.Sprint(compared(*s, "", ignore), compared(arm, "arms.", ignore))
}

// compared gives the stored fields of a run or an arm that may not change, but
// for those that Differences compares by itself: the digests and the arms' names.
func compared[T Settings | Arm](of T, prefix string, ignore []string) (settings []setting) {
	ignore = slices.Concat(ignore, mayChange, []string{"digest", WorkspaceKey, "arms", "arms.name", "arms.headers"})
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		key, inlined := prefix+cmp.Or(name, field.Name), field.Anonymous && name == ""
		if field.IsExported() && name != "-" && !inlined && !slices.Contains(ignore, key) {
			settings = append(settings, setting{key, show(key, reflect.ValueOf(of).FieldByIndex(field.Index))})
		}
	}
	return settings
}

// show is a setting in its ledger form, so that two compare as they are stored.
func show(key string, value reflect.Value) string {
	text, err := json.Marshal(value.Interface(), encoding)
	switch {
	case err != nil:
		return fmt.Sprint(value)
	case key == "timeout_ms": // exact, and as the flag takes it
		return time.Duration(math.Round(value.Float() * 1e6)).String()
	case key == "stop_margin" && !value.IsZero(): // as the flag takes it
		return fmt.Sprintf("%.10g", 100*value.Float())
	case value.IsZero() && value.Kind() != reflect.Struct, string(text) == "{}", string(text) == "[]":
		return unset
	}
	return string(text)
}
