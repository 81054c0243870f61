package results

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/plain"
)

// lm-eval writes samples_TASK_TIME.jsonl for each task of a run, and one results_TIME.json beside them.
const lmEvalTime = `_(\d{4}-\d\d-\d\dT[\d.-]*\d)\.json`

var (
	lmEvalSamplesName = regexp.MustCompile(`^samples_(.+)` + lmEvalTime + `l?(?:\.gz)?$`)
	lmEvalSummaryName = regexp.MustCompile(lmEvalTime + `(?:\.gz)?$`) // --output_path NAME.json replaces "results"
)

// An lmEvalSummary is a run's results_TIME.json. Its maps go by task.
type lmEvalSummary struct {
	Results map[string]logObject `json:"results"`
	Counts  map[string]struct {
		Effective int `json:"effective"`
	} `json:"n-samples"`
	Shots          map[string]logText   `json:"n-shot"`
	HigherIsBetter map[string]logObject `json:"higher_is_better"`
	Configs        map[string]struct {
		Metrics []logObject `json:"metric_list"`
		Filters []logObject `json:"filter_list"`
	} `json:"configs"`
	Config struct {
		Model     logText        `json:"model"`
		ModelArgs jsontext.Value `json:"model_args"`
		GenKwargs jsontext.Value `json:"gen_kwargs"`
	} `json:"config"`
	ModelName    logText `json:"model_name"`
	System       logText `json:"system_instruction"`
	ChatTemplate logText `json:"chat_template"`
}

func isLMEvalSummary(f *File) bool {
	return f.HasKeys("/results", "/configs", "/n-shot") || f.HasKeys("/results", "/group_subtasks")
}

// beside lists the files in the folder of path that match a pattern whose last group is the time of this run.
func beside(path string, pattern *regexp.Regexp, time string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be listed has nothing to offer
	for _, entry := range entries {
		if m := pattern.FindStringSubmatch(entry.Name()); m != nil && m[len(m)-1] == time {
			paths = append(paths, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return paths
}

// summaryGiven is the error for a results file in place of the samples.
func summaryGiven(f *File) error {
	hint := "give its samples_*.jsonl files, which lm-eval writes when run with --log_samples"
	if m := lmEvalSummaryName.FindStringSubmatch(f.Path); m != nil {
		switch samples := beside(f.Path, lmEvalSamplesName, m[1]); len(samples) {
		case 0:
		case 1:
			hint = "give its samples instead: " + plain.Command(samples[0])
		default:
			hint = "give its samples instead: " + plain.Command(filepath.Dir(f.Path)) + string(filepath.Separator) + "samples_*_" + m[1] + ".jsonl"
		}
	}
	return fmt.Errorf("%s: this is lm-eval's summary, which has no result for each task\nhint: %s", f.Path, hint)
}

// readLMEvalSummary reads the summary beside a file of samples.
func readLMEvalSummary(samples, time string) (*lmEvalSummary, error) {
	paths := slices.DeleteFunc(beside(samples, lmEvalSummaryName, time), func(path string) bool {
		return lmEvalSamplesName.MatchString(filepath.Base(path))
	})
	if len(paths) == 0 {
		return nil, fs.ErrNotExist
	}
	f, err := Open(paths[0])
	if err != nil {
		return nil, err
	}
	var s lmEvalSummary
	text, err := f.Text()
	if err == nil {
		err = newLogDecoder(text).into(&s)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, logError(f, err)
	}
	return &s, nil
}

// lmEvalSettings reads arguments, which are an object or, in older versions, "name=value,name=value".
func lmEvalSettings(v jsontext.Value) logObject {
	if v.Kind() != '"' {
		return objectOf(v)
	}
	var settings logObject
	for pair := range strings.SplitSeq(jsonText(v), ",") {
		if name, value, ok := strings.Cut(pair, "="); ok {
			encoded, _ := json.Marshal(value, logJSON) // any string can be encoded
			settings = append(settings, logMember{strings.TrimSpace(name), encoded})
		}
	}
	return settings
}

// describeArm gives every task of the run the same traits, so that their files make one arm.
func (s *lmEvalSummary) describeArm(arm *Arm) {
	args := lmEvalSettings(s.Config.ModelArgs)
	for _, name := range []string{string(s.ModelName), jsonText(args.get("pretrained")), jsonText(args.get("model")), string(s.Config.Model)} {
		if name != "" {
			arm.Model = name
			break
		}
	}
	args = slices.DeleteFunc(args, func(m logMember) bool { return jsonText(m.value) == arm.Model })
	arm.Traits = withSettings(nil, lmEvalSettings(s.Config.GenKwargs))

	var shots nameList
	for _, n := range s.Shots {
		shots.add(string(n))
	}
	if len(shots.list) == 1 {
		arm.Traits = append(arm.Traits, Trait{"num_fewshot", shots.list[0]})
	}
	if s.System != "" {
		arm.Traits = append(arm.Traits, Trait{"system_instruction", string(s.System)})
	}
	if s.ChatTemplate != "" {
		arm.Traits = append(arm.Traits, Trait{"apply_chat_template", "true"})
	}
	arm.Traits = withSettings(arm.Traits, args)
}

// mean is lm-eval's own figure for a metric and filter, or nil if it has none or did not take a plain mean.
func (s *lmEvalSummary) mean(task string, scorer lmEvalScorer) (mean *float64) {
	for _, m := range s.Configs[task].Metrics {
		if how := jsonText(m.get("aggregation")); jsonText(m.get("metric")) == scorer.metric && how != "" && how != "mean" {
			return nil
		}
	}
	if json.Unmarshal(s.Results[task].get(scorer.String()), &mean) != nil {
		return nil
	}
	return mean
}
