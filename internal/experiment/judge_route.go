package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"worthit/internal/judge"
	"worthit/internal/ledger"
	"worthit/internal/provider"
	"worthit/internal/table"
	"worthit/runner"
	"worthit/tasks"
)

// RouteJudge reads the rubric, and works out where the judge is asked and how. It returns nil if there is no judge.
func (s *Spec) RouteJudge() (*ledger.Judge, error) {
	switch {
	case s.Judge.Model == "" && s.Rubric != "":
		return nil, errors.New("--rubric is for a judge to grade by\nhint: add --judge MODEL")
	case s.Judge.Model == "":
		return nil, nil
	case s.GraderCmd != "":
		return nil, errors.New("--judge and --grader-cmd would each grade the replies\nhint: keep one of them")
	}
	spec := s.judgeEndpoint()
	route, err := s.resolve(spec)
	if err != nil {
		return nil, fmt.Errorf("--judge: %w", err)
	}
	j := &ledger.Judge{Arm: withEffort(spec.Arm, spec.Effort)}
	j.Name, j.Model, j.Provider, j.BaseURL, j.APIKey = "judge", route.Model, route.Provider, route.BaseURL, route.Key
	j.API = cmp.Or(j.API, judgeAPI(route, j.Effort))
	j.MaxTokens = provider.SharedCap(j.Provider, j.Model, j.API, []string{j.Effort})
	if dialect, _ := provider.Lookup(j.Provider); dialect.Local && j.Extra["response_format"] == nil {
		j.Schema = []byte(judge.Schema) // a small model seldom writes JSON unless it is held to it
	}
	if j.Rubric, err = s.readRubric(); err != nil {
		return nil, err
	}
	if _, err := ratesOf(s.Plan.Prices, j.Arm); s.MaxCost > 0 && err != nil {
		return nil, capWithoutRate(err)
	}
	if j.Provider == provider.Demo {
		s.Notify("using the demo judge: every verdict, token count and price is simulated")
		return j, nil
	}
	if _, err := new(runner.Plan).Preview(j.Arm); err != nil {
		return nil, fmt.Errorf("--judge: %w", err)
	}
	s.Notify("judging with " + strings.TrimPrefix(describeRoute(route), "using "))
	return j, nil
}

// judgeEndpoint gives the judge the run's address, key and headers, unless it has an
// endpoint of its own, or the run's are for another vendor than the judge's name leads to.
func (s *Spec) judgeEndpoint() ArmSpec {
	j, run := s.Judge, s.Base
	if j.Provider != "" || j.BaseURL != "" || j.Model == provider.Demo {
		return j
	}
	vendor := func(model string) string {
		route, _ := provider.Resolve(provider.Choice{Model: model}, func(string) string { return "" }) // only the key is missing
		return route.Provider
	}
	atVendor := run.BaseURL == "" && (run.Provider == "" || run.Provider == vendor(run.Model))
	if atVendor && (run.Model == "" || vendor(j.Model) != vendor(run.Model)) {
		return j
	}
	header := http.Header{}
	maps.Copy(header, run.Header)
	maps.Copy(header, j.Header)
	j.Provider, j.BaseURL, j.KeyEnv, j.Header = run.Provider, run.BaseURL, cmp.Or(j.KeyEnv, run.KeyEnv), header
	if run.BaseURL != "" { // they are what that server takes
		j.API, j.Stream = cmp.Or(j.API, run.API), j.Stream || run.Stream
	}
	return j
}

// judgeAPI is chat at a gateway wherever that will do, since a judge has no second API to fall back on.
func judgeAPI(route provider.Route, effort string) string {
	api := provider.ChooseAPI(route.Provider, route.Model, []string{effort}, false)
	switch {
	case route.Endpoint != "":
		return route.Endpoint
	case api == provider.Messages && route.Indirect && !provider.NeedsMessages(route.Provider, route.Model, effort):
		return provider.Chat
	}
	return api
}

// readRubric reads the file only once, since it may be a pipe.
func (s *Spec) readRubric() (string, error) {
	if s.Rubric == "" || s.rubricText != "" {
		return s.rubricText, nil
	}
	text, err := table.ReadText(s.Rubric, tasks.MaxPromptBytes)
	if err != nil {
		return "", fmt.Errorf("--rubric %w", err)
	}
	if s.rubricText = strings.TrimSpace(text); s.rubricText == "" {
		return "", fmt.Errorf("--rubric %s: the file is empty", s.Rubric)
	}
	return s.rubricText, nil
}
