package main

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/experiment"
	"worthit/internal/provider"
)

// runOptions are the flags of `run`, and what they fill in.
type runOptions struct {
	*flagSet
	spec   experiment.Spec
	output output
	config string
}

const (
	mostTokens     = math.MaxInt32
	defaultTimeout = 10 * time.Minute
	defaultRetries = 5
)

func newRunOptions() *runOptions {
	o := &runOptions{flagSet: newFlagSet()}
	o.shortHelp = runShortHelp
	s := &o.spec
	s.Plan.Timeout, s.Plan.Retries = defaultTimeout, defaultRetries

	o.group = "The experiment"
	o.add("model", "NAME", "the model to ask, or demo for a simulated one; several, as in a,b, make arms", o.parseModels).list = true
	o.add("tasks", "FILE|NAME", "JSONL, JSON, CSV, TSV, xlsx, Parquet or YAML, - for standard input, or a built-in set: starter, starter-zh, trail "+
		"(default ./tasks.jsonl if there is one, else starter)", parseNonEmpty(&s.Tasks)).path = true
	prompt := o.add("prompt", "FILE", "your own prompt, sent as it is, with {{column}} filled in from each task; repeat the flag to make an arm of each", o.parsePrompt)
	prompt.many, prompt.path = true, true
	o.add("repeats", "N", "the rounds to run: a round asks every task once in each arm (default 3)", parseCount(&s.Plan.Repeats, 1, 1_000_000))
	o.add("efforts", "LIST", "reasoning efforts to compare, the baseline first; a number is a thinking budget in tokens, and unset sends no effort at all "+
		"(default none,high, or the lowest effort where a model cannot stop thinking; unset with several models or prompts)",
		parseList(appendTo(&s.Efforts))).many = true
	o.add("max-cost", "USD", "cap the whole run's spend, with its resumes and its judge; each shard has its own cap", parsePositive(&s.MaxCost))

	o.add("config", "FILE", "a YAML file with any of these flags as its keys; it can also list arms that differ in any setting, "+
		"and commands that the model may call; flags that you type win", parseNonEmpty(&o.config))
	o.add("seed", "N", "fixes the order of attempts and the demo's draws; never sent to a provider (default 1)", o.parseSeed)
	o.add("no-arm-check", "", "go on even if the replies show that the server ignores the thinking setting, or if two arms would send the same requests", parseSwitch(&s.NoArmCheck))

	o.group = "Tasks"
	o.add("limit", "N", "use only the first N tasks", parseCount(&s.Limit, 1, math.MaxInt32))
	addTaskFlags(o.flagSet, &s.TaskOptions)

	addEndpointFlags(o.flagSet, &s.Base)

	addPromptFlags(o.flagSet, &s.Base)
	o.add("prefix", "TEXT", "the word that starts the last line of a reply, before its answer (default Answer:, or 答案： for Chinese)", parseNonEmpty(&s.Plan.Prefix))
	o.add("strict-prefix", "", "a reply without the prefix is no answer", parseSwitch(&s.Plan.StrictPrefix))
	o.add("grader-cmd", "COMMAND", "grade with your own program, run with no shell; it reads the task and the reply as JSON on standard input, and prints its verdict as JSON", parseNonEmpty(&s.GraderCmd))
	addReplyFieldFlag(o.flagSet, &s.Plan.ReplyField)
	addJudgeFlags(o.flagSet, s)

	o.group = "Your own agent"
	o.add("agent", "COMMAND", "run your program for each attempt, with the prompt on standard input; {prompt}, {model}, {base_url}, {here} "+
		"and {tmp} are filled in; repeat the flag to make an arm of each", o.parseAgent).many = true
	o.add("check", "COMMAND", "run this in the agent's folder when it has finished, with {{column}} and {here} filled in; exit status 0 means correct", parseNonEmpty(&s.Check))
	addEnvFlag(o.flagSet, &s.Base)

	o.group = "Budget notices and tools"
	o.add("notice", "LIST", "compare a control arm with arms that are told of the ceiling: upfront (at the start), countdown (after each tool turn), "+
		"nudge (once, near the end) or placebo (a notice with no budget in it)", parseList(o.parseNotice)).many = true
	o.add("notice-text", "MODE=TEXT", "reword a notice; {ceiling} and {left} are filled in; may be repeated", appendTo(&s.NoticeTexts)).many = true
	o.add("ceiling", "N|auto", "tokens that one attempt may spend; auto, the default with --notice, measures it with a pilot run", o.parseCeiling)
	o.add("meter", "WHAT", "what the ceiling counts: output (default), or total to count input tokens too", parseEither(&s.Plan.MeterInput, "output", "total"))
	o.add("reserve", "N", "nudge when no more than N tokens are left (default from the pilot run, or else 500)", parseCount(&s.Plan.Reserve, 1, mostTokens))
	o.add("workspace", "DIR", "let the model list, read and search DIR, and use calc; an agent starts in a copy of it", parseNonEmpty(&s.Workspace)).path = true
	o.add("max-turns", "N", "the most replies in one attempt (default 20, or no limit for an agent)", parseCount(&s.Plan.MaxTurns, 1, 500))
	addToolOutputFlag(o.flagSet, &s.Base)

	o.group = "Pace and spend"
	o.add("dry-run", "", "call nothing; show the requests and their likely cost", parseSwitch(&s.DryRun))
	o.add("concurrency", "N", "attempts to run at once (default 8, or 1 on llama.cpp and Ollama)", parseCount(&s.Plan.Concurrency, 1, 10_000))
	o.add("rpm", "N", "at most N requests a minute", parsePositive(&s.Plan.RPM))
	o.add("retries", "N", "how often to try a request again after a fault that may be brief, such as a 503 (default 5)", parseCount(&s.Plan.Retries, 0, 1000))
	o.add("stop-early", "", "stop once the result is clear; with --margin, also once any gain is shown to be under it, "+
		"and stop calling arms that can no longer be picked", parseSwitch(&s.StopEarly))
	o.add("timeout", "DURATION", "the time that one attempt or its agent may take, such as 90s, not counting failed tries and the waits after them (default 10m)", o.parseTimeout)
	o.add("shard", "I/N", "run only the I-th of N shares of the tasks, such as 1/4; `worthit report` joins their ledgers", o.parseShard)

	o.group = "Ledger"
	o.add("out", "FILE", "where to write the ledger (default a new file under results/)", parseText(&s.Out)).path = true
	o.add("resume", "", "carry on from the ledger in --out, paying only for what is missing, or start it if there is none", parseSwitch(&s.Resume))
	reuse := o.add("reuse", "LEDGER", "take from an earlier run every attempt whose request would be the same, and pay only for the rest; may be repeated", o.parseReuse)
	reuse.many, reuse.path = true, true
	o.output.addFlags(o.flagSet)
	return o
}

func addEndpointFlags(fs *flagSet, arm *experiment.ArmSpec) {
	fs.group = "Where the model is"
	fs.add("provider", "NAME", strings.Join(provider.Names(), ", ")+" (default the model's vendor)", parseNonEmpty(&arm.Provider))
	fs.add("base-url", "URL", "any endpoint that is compatible with OpenAI or Anthropic", parseNonEmpty(&arm.BaseURL))
	fs.add("api-key-env", "NAME", "the environment variable that holds the key (default the provider's usual one, such as OPENAI_API_KEY)", parseNonEmpty(&arm.KeyEnv))
	fs.add("header", "'NAME: VALUE'", "send a header; may be repeated", parseHeader(&arm.Header)).many = true
	fs.add("api", "API", "chat, responses or messages (default messages for Anthropic, else chat where it will do)", parseChoice(&arm.API, provider.APIs()...))
	fs.add("stream", "", "stream replies, and time the first visible token", parseSwitch(&arm.Stream))
	fs.add("extra", "JSON", `more fields for every request, as in '{"top_p":0.9}'; may be repeated`, parseExtra(&arm.Extra)).many = true
}

func addPromptFlags(fs *flagSet, arm *experiment.ArmSpec) {
	fs.group = "Prompt and grading"
	addTagged(fs, &arm.Arm)
	fs.add("schema", "FILE", "ask for a reply that is JSON of this schema", parseNonEmpty(&arm.SchemaFile)).path = true
}

func addReplyFieldFlag(fs *flagSet, into *string) {
	fs.add("reply-field", "PATH", "grade this field of a JSON reply, such as label or result.total", parseNonEmpty(into))
}

// addTagged declares a flag for each field of a struct that has a flag tag, such
// as `flag:"top-p X" help:"..." max:"1"`. A number is from 0 to max.
func addTagged[T any](fs *flagSet, settings *T) {
	for field, value := range reflect.ValueOf(settings).Elem().Fields() {
		name, arg, _ := strings.Cut(field.Tag.Get("flag"), " ")
		if name == "" {
			continue
		}
		most, _ := strconv.Atoi(field.Tag.Get("max")) // 0 without the tag
		most = cmp.Or(most, math.MaxInt32)
		f := fs.add(name, arg, field.Tag.Get("help"), nil)
		switch into := value.Addr().Interface().(type) {
		case *string:
			f.parse = parseText(into)
		case *bool:
			f.parse = parseSwitch(into)
		case *int:
			f.parse = parseCount(into, 0, most)
		case **float64:
			f.parse = parseOptionalNumber(into, most)
		default:
			panic("no flag reads the type of " + field.Name) // every test that runs a command would show it
		}
	}
}

func addToolOutputFlag(fs *flagSet, arm *experiment.ArmSpec) {
	fs.add("tool-output", "HOW", "what the model gets from a config's commands: raw output (default), or a digest of it", parseEither(&arm.Digest, "raw", "digest"))
}

func addEnvFlag(fs *flagSet, arm *experiment.ArmSpec) {
	fs.add("env", "NAME=VALUE", "set a variable for the agent, or with NAME alone pass on one that holds a key; may be repeated", func(entry string) error {
		nameOf := func(entry string) string { return strings.SplitN(entry, "=", 2)[0] }
		if !variableName.MatchString(nameOf(entry)) {
			return errors.New("write it as NAME=VALUE") // the text may hold a key, so it is not shown
		}
		others := slices.DeleteFunc(slices.Clone(arm.Env), func(old string) bool { return nameOf(old) == nameOf(entry) }) // arms start from a shared list
		arm.Env = slices.Sorted(slices.Values(append(others, entry)))
		return nil
	}).many = true
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// headerValue stands for a header's value in a printed command.
const headerValue = "VALUE"

func parseHeader(into *http.Header) func(string) error {
	return func(s string) error {
		name, value, ok := strings.Cut(s, ":")
		if name = strings.TrimSpace(name); !ok || name == "" || strings.ContainsAny(name, " =") {
			return errors.New("write it as 'Name: value'") // the text may hold a key, so it is not shown
		}
		if strings.TrimSpace(value) == headerValue {
			return fmt.Errorf("put the value of %s in place of %s; a printed command never shows one", name, headerValue)
		}
		headers := http.Header{}
		maps.Copy(headers, *into) // arms start from a shared one
		headers.Set(name, strings.TrimSpace(value))
		*into = headers
		return nil
	}
}

func parseExtra(into *map[string]stdjson.RawMessage) func(string) error {
	return func(s string) error {
		fields := map[string]stdjson.RawMessage{}
		maps.Copy(fields, *into)
		var given map[string]stdjson.RawMessage
		if err := json.Unmarshal([]byte(s), &given, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil || given == nil {
			return errors.New(`it must be a JSON object, such as '{"top_p": 0.9}'`)
		}
		maps.Copy(fields, given)
		*into = fields
		return nil
	}
}

func (o *runOptions) parseModels(list string) error {
	s := &o.spec
	s.Models = nil
	if err := cmp.Or(parseNonEmpty(new(string))(list), parseList(appendTo(&s.Models))(list)); err != nil {
		return err
	}
	s.Base.Model = s.Models[0]
	return nil
}

func (o *runOptions) parsePrompt(file string) error {
	s := &o.spec
	s.Prompts = append(s.Prompts, file)
	s.Base.PromptFile = s.Prompts[0]
	return parseNonEmpty(new(string))(file)
}

func (o *runOptions) parseAgent(command string) error {
	s := &o.spec
	s.Agents = append(s.Agents, command)
	s.Base.Agent = s.Agents[0]
	return parseNonEmpty(new(string))(command)
}

// parseReuse takes an empty value for no ledger, which overrules a config.
func (o *runOptions) parseReuse(path string) error {
	if path != "" {
		o.spec.Reuse = append(o.spec.Reuse, path)
	}
	return nil
}

func (o *runOptions) parseSeed(s string) error {
	seed, err := strconv.ParseUint(s, 10, 53) // what every reader of JSON keeps exactly
	if err != nil {
		return fmt.Errorf("%q is not a whole number from 0 to 2^53-1", s)
	}
	o.spec.Seed = &seed
	return nil
}

func (o *runOptions) parseNotice(s string) error {
	mode, err := experiment.ParseNotice(s)
	o.spec.Notices = append(o.spec.Notices, mode)
	return err
}

func (o *runOptions) parseCeiling(s string) error {
	if s == "auto" {
		o.spec.Plan.Ceiling = experiment.Auto
	} else if parseCount(&o.spec.Plan.Ceiling, 1, mostTokens)(s) != nil {
		return fmt.Errorf("%q is neither a number of tokens nor auto", s)
	}
	return nil
}

func (o *runOptions) parseTimeout(s string) (err error) {
	if o.spec.Plan.Timeout, err = time.ParseDuration(s); err != nil || o.spec.Plan.Timeout <= 0 {
		return fmt.Errorf("%q is not a duration such as 90s or 10m", s)
	}
	return nil
}

func (o *runOptions) parseShard(s string) error {
	shard := &o.spec.Shard
	index, count, _ := strings.Cut(s, "/")
	if parseCount(&shard.Count, 1, math.MaxInt32)(count) != nil || parseCount(&shard.Index, 1, shard.Count)(index) != nil {
		return fmt.Errorf("%q is not I/N with I from 1 to N, such as 1/4", s)
	}
	return nil
}

// commandLine is the command line as it was given, less the flags in omit, and with
// no header's value, which may be a key.
func (o *runOptions) commandLine(omit ...string) []string {
	var args []string
	for _, g := range o.given {
		switch name, _, _ := strings.Cut(g.value, ":"); {
		case slices.Contains(omit, g.name):
		case g.name == "header":
			args = append(args, "--header", name+": "+headerValue)
		case o.lookup(g.name).arg != "":
			args = append(args, "--"+g.name, g.value)
		case g.value == "true":
			args = append(args, "--"+g.name)
		default:
			args = append(args, "--"+g.name+"="+g.value)
		}
	}
	return args
}

// freshFlags would start the same experiment in a new ledger.
func (o *runOptions) freshFlags() []string {
	flags := o.commandLine("out", "resume", "reuse", "repeats", "max-cost", "shard", "dry-run", "format", "save", "require", "baseline")
	if o.spec.Out != "" && !o.has("out") { // the config names a ledger
		flags = append(flags, "--out=", "--resume=false")
	}
	if o.config != "" && (o.has("reuse") || len(o.spec.Reuse) > 0) { // the config may name one to reuse
		flags = append(flags, "--reuse=")
	}
	return flags
}
