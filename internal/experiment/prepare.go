package experiment

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"worthit/internal/analysis"
	"worthit/internal/gradercmd"
	"worthit/internal/judge"
	"worthit/internal/ledger"
	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/review"
	"worthit/internal/tokens"
	"worthit/internal/tools"
	"worthit/runner"
	"worthit/tasks"
)

// An Experiment is a run that has passed every check and has spent nothing yet.
type Experiment struct {
	Out      string          // the ledger's path
	Settings ledger.Settings // of a measured ceiling only once the pilot has run

	spec     Spec
	plan     runner.Plan
	keyEnv   map[string]string          // by arm
	prompts  map[string]tasks.Prompt    // by file
	schemas  map[string]json.RawMessage // by file
	judge    *judge.Judge               // nil without one
	verdicts *judge.Verdicts            // of the ledger, and of this session
	revised  []tasks.Task               // of the ledger, with today's rubrics and columns
	check    *gradercmd.Check           // nil without one
	defaults defaults
	folder   *tools.Folder // of --workspace; nil without one
	writer   *ledger.Writer
	past     *review.Records // what the ledger held already; nil if nothing
	torn     *ledger.Torn
	closers  []io.Closer
	reuse    *reuse

	agentPaths  map[string][]string // the words of each agent's command that are paths
	keptEfforts []string            // of the ledger, where the user gave none and they are not the default

	pilotRun *Experiment // claimed along with this one, if a ceiling is to be measured

	answerFields []string // of the task file
}

// Prepare checks all that can be checked without a call. Close the result.
func Prepare(spec Spec) (_ *Experiment, err error) {
	spec.Review = cmp.Or(spec.Review, new(review.Options))
	asked := spec
	asked.Review = new(*spec.Review) // before a resume fills it in
	e := &Experiment{spec: spec, Out: spec.Out, keyEnv: map[string]string{}, verdicts: new(judge.Verdicts), reuse: new(reuse)}
	e.closers = append(e.closers, e.reuse)
	defer func() {
		if refused, ok := errors.AsType[*OtherExperiment](err); ok {
			err = errors.Join(err, e.offerReuse(refused, asked))
		}
		if err != nil {
			err = errors.Join(err, e.Close())
		}
	}()
	for _, step := range []func() error{
		e.openPast, e.openSources, e.keepCap, e.keepQuestion, e.readPrompts, e.loadTasks, e.checkPrompts, e.setLimits, e.makeArms, e.setAgents, e.setGrader,
		e.checkReplies, e.checkCalls, e.checkFiles, e.checkScores, e.checkPolicies, e.checkResume, e.planReuse,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Close releases the ledger and the workspace.
func (e *Experiment) Close() error {
	var errs []error
	if e.writer != nil {
		errs = append(errs, e.writer.Close())
	}
	for _, c := range e.closers {
		errs = append(errs, c.Close())
	}
	// The tasks and the old records may be large, and the report reads them anew.
	e.writer, e.closers, e.past, e.pilotRun, e.plan.Tasks, e.plan.Prose, e.reuse = nil, nil, nil, nil, nil, nil, nil
	return errors.Join(errs...)
}

// setLimits fills in the plan, taking what the user left open from the ledger
// that is being resumed.
func (e *Experiment) setLimits() error {
	spec, stored := e.spec, e.stored()
	spec.Plan.Tasks = e.plan.Tasks
	e.plan = spec.Plan
	e.plan.Repeats = cmp.Or(spec.Plan.Repeats, stored.Repeats, defaultRepeats)
	e.plan.Ceiling = max(0, spec.Plan.Ceiling) // Auto is none until the pilot has run
	e.plan.Seed = defaultSeed
	if spec.Seed != nil {
		e.plan.Seed = *spec.Seed
	} else if e.past != nil {
		e.plan.Seed = stored.Seed
	}
	e.plan.Labels = e.Settings.Labels
	if stored.Pilot != nil && spec.Plan.Ceiling <= 0 {
		e.spec.Plan.Ceiling, e.plan.Ceiling, e.plan.Reserve = Auto, stored.Ceiling, cmp.Or(spec.Plan.Reserve, stored.Reserve)
		e.Settings.Pilot = &ledger.Pilot{Ledger: stored.Pilot.Ledger}
	}
	return nil
}

// storePlan writes the plan into the settings, once its arms and ceiling are known.
func (e *Experiment) storePlan(first tasks.Task) {
	s, p := &e.Settings, &e.plan
	if p.Ceiling == 0 || !e.hasTools() {
		p.Reserve = 0
	} else if p.Reserve == 0 {
		p.Reserve = defaultReserve
	}
	// An agent may well take more turns than our own loop, and has limits of its own.
	if p.MaxTurns == 0 && (!slices.ContainsFunc(p.Arms, hasAgent) || slices.ContainsFunc(p.Arms, func(a runner.Arm) bool { return a.RunsTools() })) {
		p.MaxTurns = defaultMaxTurns
	}
	s.Repeats, s.Seed, s.Prefix, s.StrictPrefix, s.GraderCmd = p.Repeats, p.Seed, p.Prefix, p.StrictPrefix, e.spec.GraderCmd
	s.ReplyField = p.ReplyField
	s.Ceiling, s.MeterInput, s.Reserve, s.MaxTurns = p.Ceiling, p.MeterInput, p.Reserve, p.MaxTurns
	s.TimeoutMS, s.Concurrency, s.RPM = float64(p.Timeout)/float64(time.Millisecond), p.Concurrency, p.RPM
	s.StopEarly, s.NoArmCheck, s.Capped = e.spec.StopEarly, e.spec.NoArmCheck, e.spec.MaxCost > 0
	s.MaxCostUSD = e.spec.MaxCost
	e.storeQuestion()
	for i, arm := range p.Arms {
		s.Arms[i].Arm, s.Arms[i].Prompt = arm, systemOf(p.Prompt(arm, first))
		s.Arms[i].ToolsNotRun = len(arm.Tools) > 0 && !arm.RunsTools()
		if e.hasTools() && !hasAgent(arm) {
			s.Arms[i].Overhead = tokens.Count(s.Arms[i].Prompt) + toolTokens(p.OfferedTools(arm, first))
		}
	}
}

// systemOf returns the system message that opens a prompt, or "".
func systemOf(prompt []tasks.Message) string {
	if prompt[0].Role != "system" {
		return ""
	}
	return prompt[0].Content
}

func (e *Experiment) hasTools() bool {
	return slices.ContainsFunc(e.plan.Arms, func(a runner.Arm) bool { return a.TakesTurns() })
}

func (e *Experiment) needsPilot() bool { return e.spec.Plan.Ceiling == Auto && e.plan.Ceiling == 0 }

// checkPolicies refuses settings that cannot work together, then cuts the
// tasks down to the shard.
func (e *Experiment) checkPolicies() error {
	spec, plan := &e.spec, &e.plan
	if spec.Plan.Ceiling == 0 && slices.ContainsFunc(plan.Arms, func(a runner.Arm) bool { return a.Notice.Mode != "" }) {
		spec.Plan.Ceiling = Auto
	}
	sharded := spec.Shard.Count > 0
	switch {
	case float64(len(plan.Tasks))*float64(len(plan.Arms))*float64(plan.Repeats) > ledger.MaxAttempts:
		return errors.New("this run is over the limit of 10 million attempts\nhint: lower --repeats or --limit")
	case sharded && spec.StopEarly:
		return errors.New("--stop-early needs the whole run, and a shard sees only its own tasks\nhint: drop --stop-early or --shard")
	case spec.StopEarly && spec.Review.Metric == analysis.Score:
		return errors.New("--stop-early decides by accuracy, and has no test for scores\nhint: drop --stop-early or --metric score")
	case sharded && spec.Plan.Ceiling == Auto:
		return errors.New("with --ceiling auto each shard would measure a ceiling of its own\nhint: give every shard the same --ceiling N")
	case spec.StopEarly && len(plan.Arms) < 2 && spec.Review.Baseline == "":
		return errors.New("--stop-early needs two arms to compare, or a --baseline")
	case spec.Plan.Ceiling == 0 && spec.Plan.Reserve > 0:
		return errors.New("--reserve is what is left under a ceiling, and there is none\nhint: add --ceiling N, or --notice")
	}
	for _, arm := range plan.Arms {
		if _, err := ratesOf(spec.Plan.Prices, arm); spec.MaxCost > 0 && err != nil && arm.Model != "" {
			return capWithoutRate(err)
		}
		if n := (&model.Setup{Extra: arm.Extra}).Replies(); n > 1 {
			spec.Notify(fmt.Sprintf("warning: arm %s asks for %d replies and pays for all, but only one is read; use --repeats for more draws", arm.Name, n))
		}
	}
	e.storePlan(plan.Tasks[0])
	nudges := slices.ContainsFunc(plan.Arms, func(a runner.Arm) bool { return a.Notice.Mode == runner.Nudge })
	if nudges && plan.Ceiling > 0 && plan.Reserve >= plan.Ceiling {
		spec.Notify(fmt.Sprintf("the reserve of %d tokens is the whole ceiling, so the nudge follows the first tool turn; --reserve sets it", plan.Reserve))
	}
	if e.reuse.tasks = plan.Tasks; len(spec.Reuse) == 0 {
		e.reuse.tasks = nil // a shard need not keep the others' tasks
	}
	if sharded {
		var own []tasks.Task
		for i := 0; spec.Shard.Position(i) < len(plan.Tasks); i++ {
			own = append(own, plan.Tasks[spec.Shard.Position(i)])
		}
		plan.Tasks = own
	}
	return nil
}

// Outline says in a line what is about to run, and where it will be recorded.
func (e *Experiment) Outline() string {
	verb := "running"
	if e.past != nil {
		verb = "resuming"
	}
	return fmt.Sprintf("%s %s from %s in %s, %s; the ledger is %s", verb, plain.Count(len(e.plan.Tasks), "task"),
		e.spec.Tasks, plain.List(e.Settings.ArmNames()), plain.Count(e.plan.Repeats, "round"), e.Out)
}
