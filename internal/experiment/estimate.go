package experiment

import (
	"cmp"
	"context"
	"math"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/media"
	"worthit/internal/provider"
	"worthit/internal/tokens"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// assumedOutput is a guess at the tokens of a short answer with its reasoning.
var assumedOutput = map[string]int{"none": 150, "between_tools": 150, "minimal": 250, "low": 500, "high": 2000, "xhigh": 4000, "max": 4000}

const (
	assumedOutputElse = 1000
	tokensPerMessage  = 4 // the role and its delimiters
)

// Estimate works out what is left of the run, which must have been claimed, without making it.
func (e *Experiment) Estimate(ctx context.Context) (*analysis.DryRun, error) {
	due, err := e.due(ctx)
	if err != nil {
		return nil, err
	}
	est := &analysis.DryRun{Simulated: e.Settings.Simulated, Tasks: len(e.plan.Tasks), Repeats: e.plan.Repeats, Tools: e.hasTools(), CostUSD: new(0.0)}
	est.Agents, est.Check = slices.ContainsFunc(e.plan.Arms, hasAgent), e.spec.Secrets().RedactKeys(e.spec.Check)
	spentUSD, passUSD := 0.0, 0.0
	for _, part := range []*Experiment{e.pilotRun, e} {
		if part == nil {
			continue
		}
		if part.past != nil {
			spentUSD += part.past.Run.Spend.USD + part.past.Run.Held
		}
		for i, arm := range part.plan.Arms {
			a, err := part.estimateArm(arm, due)
			if err != nil {
				return nil, err
			}
			if taken := part.reuse.byArm; taken != nil {
				a.Reused, est.Reused = taken[i], est.Reused+taken[i]
			}
			est.Arms, est.Calls, est.Input = append(est.Arms, a), est.Calls+a.Calls, est.Input+a.Input
			if a.CostUSD == nil || est.CostUSD == nil {
				est.CostUSD = nil
				continue
			}
			*est.CostUSD += *a.CostUSD
			if part == e {
				passUSD += a.PassUSD
			}
		}
	}
	if e.judge != nil {
		j, err := e.estimateJudge(ctx, due)
		if err != nil {
			return nil, err
		}
		est.Judge, est.Calls, est.Input, passUSD = j, est.Calls+j.Calls, est.Input+j.Input, passUSD+j.PassUSD
		if j.CostUSD == nil || est.CostUSD == nil {
			est.CostUSD = nil
		} else {
			*est.CostUSD += *j.CostUSD
		}
	}
	if limit := e.spec.MaxCost; limit > 0 {
		est.MaxCostUSD = &limit
		if passUSD > 0 && !est.Agents { // every model has a rate, or Prepare would have refused the cap
			spare := (limit - spentUSD - *est.CostUSD) / passUSD
			est.RepeatsFit = new(int(max(0, min(math.MaxInt32, float64(e.plan.Repeats)+spare+1e-9))))
		}
	}
	return est, nil
}

func (e *Experiment) estimateArm(arm runner.Arm, due func(runner.Key) bool) (analysis.DryRunArm, error) {
	p, err := e.preview(arm)
	if err != nil {
		return analysis.DryRunArm{}, err
	}
	a := analysis.DryRunArm{Name: arm.Name, Notice: arm.Notice, Output: cmp.Or(assumedOutput[arm.Effort], assumedOutputElse)}
	if budget := provider.Budget(arm.Effort); budget > 0 { // a model seldom uses up a large one
		a.Output = assumedOutput["none"] + min(budget, assumedOutput["max"])
	}
	a.URL, a.Settings = p.URL, p.Settings
	if e.plan.Ceiling > 0 {
		a.Output = min(a.Output, e.plan.Ceiling)
	}
	if err := e.showRequest(&a, arm); err != nil {
		return a, err
	}
	rates, err := ratesOf(e.spec.Plan.Prices, arm)
	priced := err == nil
	if e.past != nil {
		billed := e.past.Run.Billed[e.past.Run.Settings().ArmIndex(arm.Name)]
		rates.add(billed.Tiers...)
		priced = priced && len(billed.UnpricedTiers) == 0
	}
	cost, counts := 0.0, tokenCounts{}
	for _, task := range e.plan.Tasks {
		input, err := counts.request(&e.plan, arm, task)
		if err != nil {
			return a, err
		}
		each := rates.cost(prices.Usage{Input: input, Output: a.Output})
		a.PassUSD += each
		for repeat := 1; repeat <= e.plan.Repeats; repeat++ {
			if key := (runner.Key{Task: task.ID, Repeat: repeat, Arm: arm.Name}); e.pending(key) && due(key) {
				a.Calls, a.Input, cost = a.Calls+1, a.Input+input, cost+each
			}
		}
	}
	if priced && !hasAgent(arm) { // the prompt is the least part of what an agent sends
		a.CostUSD = &cost
	}
	return a, nil
}

// showRequest fills in what the arm sends for the first task.
func (e *Experiment) showRequest(a *analysis.DryRunArm, arm runner.Arm) (err error) {
	task, secrets := e.plan.Tasks[0], e.spec.Secrets()
	prompt := e.plan.Prompt(arm, task)
	if hasAgent(arm) {
		stored := (&ledger.Settings{Arms: []ledger.Arm{{Arm: arm}}}).Redacted(secrets).Arms[0]
		a.Agent, a.Env, a.Request = stored.Agent, stored.Env, []byte("null")
		prompt = []tasks.Message{{Role: "stdin", Content: e.plan.AgentInput(arm, task)}}
	} else if a.Request, err = e.plan.RequestBody(e.reachable(arm), task); err != nil {
		return err
	}
	shown := ledger.Record{Task: &tasks.Task{History: prompt, Tools: e.plan.OfferedTools(arm, task)}}.Redacted(secrets).Task
	a.Task, a.Messages, a.Files, a.Offered = task.ID, shown.History, task.Files, shown.Tools
	a.System, a.Notice.Text = systemOf(a.Messages), secrets.RedactKeys(a.Notice.Text)
	for _, tool := range a.Offered {
		a.Tools = append(a.Tools, tool.Name)
	}
	return nil
}

// tokenCounts holds those of the parts that many tasks share.
type tokenCounts map[string]int

// request estimates the input of an attempt's first request.
func (c tokenCounts) request(plan *runner.Plan, arm runner.Arm, task tasks.Task) (int, error) {
	prompt := plan.Prompt(arm, task)
	input := c.shared(string(arm.Schema)) + tokensPerMessage*(len(prompt)+1)
	for _, tool := range plan.OfferedTools(arm, task) {
		input += c.shared(toolText(tool))
	}
	for _, m := range prompt {
		if m.Role == "system" {
			input += c.shared(m.Content)
		} else {
			input += tokens.Count(m.Content)
		}
	}
	files, err := c.files(arm.Model, task.Files)
	return input + files, err
}

// files estimates the input that files add. The counts must all be of one model.
func (c tokenCounts) files(model string, files []tasks.File) (input int, err error) {
	for _, file := range files {
		if c[file.SHA256] == 0 {
			data, err := file.Read()
			if err != nil {
				return 0, err
			}
			c[file.SHA256] = media.Tokens(model, file.Type, data)
		}
		input += c[file.SHA256]
	}
	return input, nil
}

func (c tokenCounts) shared(text string) int {
	if text != "" && c[text] == 0 {
		c[text] = tokens.Count(text)
	}
	return c[text]
}
