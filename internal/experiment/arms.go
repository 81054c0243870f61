package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/internal/secret"
	"worthit/runner"
)

// unsetEffort, as an effort, sends none, so that the provider's default holds.
// It cannot be called "default", which is an effort of Groq's.
const unsetEffort = "unset"

func (e *Experiment) makeArms() error {
	begun := e.begunWith()
	specs, floor, err := e.armSpecs(begun)
	if err != nil {
		return err
	}
	var routes []provider.Route
	for i, spec := range specs {
		arm, route, err := e.routeArm(spec)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(specs[:i], func(other ArmSpec) bool { return other.Name == spec.Name }) {
			return fmt.Errorf("two arms are named %q\nhint: name each arm once", spec.Name)
		}
		dialect, _ := provider.Lookup(route.Provider) // routing has found it
		e.plan.Arms, routes = append(e.plan.Arms, arm), append(routes, route)
		e.Settings.Arms = append(e.Settings.Arms, ledger.Arm{Gateway: route.Indirect || dialect.Local, Local: dialect.Local, Floor: floor && i == 0})
		if dialect.Queues && e.plan.Concurrency == 0 {
			e.plan.Concurrency = 1
			e.spec.Notify("sending one request at a time, since a wait in this server's queue would count as latency; --concurrency N sends more")
		}
	}
	e.plan.Concurrency = cmp.Or(e.plan.Concurrency, defaultConcurrency)
	if err := e.wordNotices(); err != nil {
		return err
	}
	if err := e.shareSecrets(e.spec.Secrets()); err != nil {
		return err
	}
	if err := e.addTools(specs); err != nil {
		return err
	}
	e.alignArms(routes, begun)
	e.remarkOnRates()
	return e.checkArms(specs, routes, begun)
}

// armSpecs spells out the arms. floor says that the first stands in for an
// "off" that the model does not have.
func (e *Experiment) armSpecs(begun ledger.Settings) (specs []ArmSpec, floor bool, err error) {
	spec, base := e.spec, e.spec.Base
	if len(spec.Arms) > 0 {
		return spec.Arms, false, nil
	}
	if spec.Multiplies() {
		specs, err = spec.multiply()
		return specs, false, err
	}
	if len(spec.Notices) > 0 {
		if len(spec.Efforts) > 1 {
			return nil, false, errors.New("with --notice the arms differ in the notice alone\nhint: give --efforts one value, or none")
		}
		base.Name, base.Effort = "control", strings.Join(spec.Efforts, "")
		if stored := e.stored().Arms; spec.Efforts == nil && len(stored) > 0 {
			if base.Effort = stored[0].Effort; base.Effort != "" {
				e.keptEfforts = []string{base.Effort}
			}
		}
		specs = append(specs, base)
		for _, mode := range spec.Notices {
			base.Name, base.Notice.Mode = string(mode), mode
			specs = append(specs, base)
		}
		return specs, false, nil
	}
	if base.alone() && spec.Efforts == nil {
		base.Name = "agent"
		return []ArmSpec{base}, false, nil
	}
	efforts := spec.Efforts
	if stored := e.stored().Arms; efforts == nil && len(stored) > 0 && stored[0].Name == cmp.Or(stored[0].Effort, unsetEffort) {
		for _, arm := range stored {
			efforts = append(efforts, arm.Name)
		}
		if floor = stored[0].Floor; len(efforts) != 2 || efforts[1] != "high" || !floor && efforts[0] != "none" {
			e.keptEfforts = efforts
		}
	}
	if efforts == nil {
		route, err := e.spec.resolve(base)
		if err != nil {
			return nil, false, err
		}
		lowest := cmp.Or(e.earlierFloor(route), provider.LowestEffort(route.Provider, route.Model))
		if len(begun.Arms) == 1 && !e.mayHaveTyped(begun, "--efforts") { // a pilot, which may have been told otherwise
			lowest = cmp.Or(begun.Arms[0].Effort, lowest)
		}
		switch lowest {
		case "":
			return nil, false, fmt.Errorf("%s always thinks and has no levels, so there is no baseline\n"+
				"hint: choose another --model, or measure this one alone with --efforts %s", route.Model, unsetEffort)
		case "high":
			return nil, false, fmt.Errorf("%s cannot think less than at the effort high, so there is no baseline\n"+
				"hint: choose another --model, or measure this one alone with --efforts high", route.Model)
		}
		if efforts, floor = []string{lowest, "high"}, lowest != "none"; floor {
			e.spec.Notify(fmt.Sprintf(`%s cannot stop thinking here, so the baseline is its lowest effort, %s, which is not "off"`, route.Model, lowest))
		}
	}
	e.defaults.baseline = spec.Efforts == nil && !e.mayHaveTyped(begun, "--efforts")
	for _, effort := range efforts {
		base.Name, base.Effort = effort, effort
		specs = append(specs, base)
	}
	return specs, floor, nil
}

func (s *Spec) resolve(spec ArmSpec) (provider.Route, error) {
	if spec.alone() {
		return provider.Route{}, nil
	}
	choice := provider.Choice{Model: spec.Model, Provider: spec.Provider, BaseURL: spec.BaseURL, KeyEnv: spec.KeyEnv}
	route, err := provider.Resolve(choice, s.Getenv)
	if s.DryRun && errors.Is(err, provider.ErrNoKey) {
		route.Why, err = "a real run needs "+cmp.Or(route.KeyEnv, "a key, or --provider or --base-url"), nil
	}
	return route, err
}

func (e *Experiment) routeArm(spec ArmSpec) (runner.Arm, provider.Route, error) {
	arm := spec.Arm
	route, err := e.spec.resolve(spec)
	if err != nil {
		return arm, route, err
	}
	arm.Model, arm.Provider, arm.BaseURL, arm.APIKey = route.Model, route.Provider, route.BaseURL, route.Key
	arm = withEffort(arm, arm.Effort)
	if spec.alone() {
		if err := e.checkAlone(arm); err != nil {
			return arm, route, err
		}
	}
	arm.Template, arm.Schema = e.prompts[spec.PromptFile], e.schemas[spec.SchemaFile]
	e.keyEnv[arm.Name] = route.KeyEnv
	if hasAgent(arm) && (arm.API != "" || arm.Stream) {
		arm.API, arm.Stream = "", false
		e.spec.Notify("the agent of arm " + arm.Name + " chooses its API, and whether to stream; --api and --stream are not used there")
	}
	if !slices.ContainsFunc(e.plan.Arms, func(a runner.Arm) bool { return a.Model == arm.Model && samePlace(a, arm) }) {
		e.spec.Notify(describeRoute(route))
	}
	return arm, route, nil
}

func describeRoute(route provider.Route) string {
	if route.Model == "" {
		return "running the agent with no proxy, since no --model is named: it keeps your keys, and its cost is what it prints"
	}
	if route.Provider == provider.Demo {
		return "using the demo model: every reply, token count and price is simulated"
	}
	text := fmt.Sprintf("using %s through %s at %s", route.Model, route.Provider, route.BaseURL)
	if route.Why != "" {
		text += " (" + route.Why + ")"
	}
	return text
}

func samePlace(a, b runner.Arm) bool { return a.Provider == b.Provider && a.BaseURL == b.BaseURL }

// alignArms gives the arms on one model one API and one token cap, so that no
// default of the provider's differs along with the setting under test. A run
// that is resumed keeps those that it began with.
func (e *Experiment) alignArms(routes []provider.Route, begun ledger.Settings) {
	chosen := make([]string, len(e.plan.Arms))
	for i, arm := range e.plan.Arms {
		if arm.API == "" && !hasAgent(arm) {
			chosen[i] = e.chooseAPI(i, routes[i], begun)
		}
	}
	for i := range e.plan.Arms {
		arm := &e.plan.Arms[i]
		arm.API = cmp.Or(arm.API, chosen[i])
		if chosen[i] == provider.Messages && routes[i].Indirect && routes[i].Endpoint == "" && !e.mayHaveTyped(begun, "--api") {
			e.defaults.apis = append(e.defaults.apis, arm.Name)
		}
		arm.MaxTokens = e.sharedCap(*arm)
		if was := storedArm(begun, *arm); was != nil && was.API == arm.API {
			arm.MaxTokens = was.MaxTokens
		}
	}
}

// storedArm returns the arm as a run began with it, or nil. A pilot stands for every arm on its model.
func storedArm(begun ledger.Settings, arm runner.Arm) *ledger.Arm {
	for i, was := range begun.Arms {
		if (was.Name == arm.Name || len(begun.Arms) == 1) && was.Model == arm.Model && was.Provider == arm.Provider {
			return &begun.Arms[i]
		}
	}
	return nil
}

// peers returns the arms on the same model at the same place, and their efforts.
func (e *Experiment) peers(arm runner.Arm) (peers []runner.Arm, efforts []string) {
	for _, peer := range e.plan.Arms {
		if peer.Model == arm.Model && samePlace(peer, arm) {
			peers, efforts = append(peers, peer), append(efforts, peer.Effort)
		}
	}
	return peers, efforts
}

// needsMessages reports whether an arm on this one's model thinks in a way that Anthropic's chat endpoint rejects.
func (e *Experiment) needsMessages(arm runner.Arm) bool {
	_, efforts := e.whole().peers(arm)
	return slices.ContainsFunc(efforts, func(effort string) bool { return provider.NeedsMessages(arm.Provider, arm.Model, effort) })
}

// chooseAPI picks the API of an arm that names none.
func (e *Experiment) chooseAPI(index int, route provider.Route, begun ledger.Settings) string {
	arm := e.plan.Arms[index]
	peers, efforts := e.peers(arm)
	offersTools := slices.ContainsFunc(peers, func(a runner.Arm) bool { return len(a.Tools) > 0 }) || slices.ContainsFunc(e.plan.Tasks, gradesCalls)
	api := provider.ChooseAPI(arm.Provider, arm.Model, efforts, offersTools)
	switch was := storedArm(begun, arm); {
	case was != nil:
		return cmp.Or(was.API, provider.Chat)
	case route.Endpoint == provider.Messages, route.Endpoint == provider.Chat && api == provider.Messages:
		return route.Endpoint
	case api != provider.Messages:
		return api
	case e.foundNoMessages(route) && !e.needsMessages(arm):
		return provider.Chat
	}
	for _, peer := range peers {
		if peer.API == provider.Chat {
			return provider.Chat
		}
		// Where chat would fail too, checkArms refuses the setting.
		if setting := provider.ChatOnly(peer.Extra, peer.Temperature); setting != "" && peer.API == "" && !e.needsMessages(arm) {
			if peers[0].Name == arm.Name {
				e.spec.Notify("asking " + arm.Model + " through chat, since the Messages API rejects " + setting)
			}
			return provider.Chat
		}
	}
	return api
}

// sharedCap is the cap of an arm's requests when there is no ceiling. A higher
// one among the extra fields takes its place.
func (e *Experiment) sharedCap(arm runner.Arm) int {
	_, efforts := e.peers(arm)
	if shared := provider.SharedCap(arm.Provider, arm.Model, arm.API, efforts); shared > 0 {
		return max(shared, provider.OwnCap(arm.Extra))
	}
	return 0
}

func (e *Experiment) preview(arm runner.Arm) (runner.Preview, error) {
	if arm.Model == "" { // an agent with no proxy
		return runner.Preview{Settings: []byte("{}")}, nil
	}
	if hasAgent(arm) { // it chooses the API, and most likely the one that we would with tools
		arm.API = provider.ChooseAPI(arm.Provider, arm.Model, []string{arm.Effort}, true)
	}
	return e.plan.Preview(e.reachable(arm))
}

// reachable gives a simulated arm an address to show. It has a real one only during a run.
func (e *Experiment) reachable(arm runner.Arm) runner.Arm {
	if e.Settings.Simulated {
		arm.BaseURL = "http://127.0.0.1/simulated"
	}
	return arm
}

func (e *Experiment) checkArms(specs []ArmSpec, routes []provider.Route, begun ledger.Settings) error {
	arms := e.plan.Arms
	e.Settings.Simulated = arms[0].Provider == provider.Demo
	var requests []string
	for i, arm := range arms {
		if (arm.Provider == provider.Demo) != e.Settings.Simulated {
			return errors.New("the demo model is simulated, and cannot be compared with a real one\nhint: use it in every arm, or in none")
		}
		if mode := arm.Notice.Mode; (mode == runner.Countdown || mode == runner.Nudge) && !arm.RunsTools() && !hasAgent(arm) {
			return fmt.Errorf("a %s notice follows a tool turn, and arm %s has no tools\n"+
				"hint: add --workspace DIR, try --tasks trail, or use --notice upfront", mode, arm.Name)
		}
		// Credentials that all arms inherit were meant for one place.
		for j, other := range specs[:i] {
			if specs[i].Inherits && other.Inherits && !samePlace(arms[j], arm) {
				return fmt.Errorf("arms %s and %s go to different providers, and would share a key or header\n"+
					"hint: give each arm its own provider in a --config, or leave each key in its provider's own variable", other.Name, arm.Name)
			}
		}
		p, err := e.preview(arm)
		if err == nil && storedArm(begun, arm) == nil { // a run that has begun is the server's to judge
			err = provider.Foresee(arm.Provider, arm.API, routes[i].Indirect, p.Settings)
		}
		if err != nil {
			return fmt.Errorf("arm %s: %w", arm.Name, err)
		}
		if budget, ceiling := provider.Budget(arm.Effort), e.spec.Plan.Ceiling; ceiling > 0 && budget >= ceiling {
			return fmt.Errorf("arm %s: a thinking budget of %d leaves no room for an answer under --ceiling %d\nhint: raise the ceiling, or lower the budget", arm.Name, budget, ceiling)
		}
		if p.Caveat != "" {
			e.spec.Notify("arm " + arm.Name + ": " + p.Caveat)
		}
		request := fmt.Sprintf("%s %q %q %q %q %q %q %q %s", requestKey(p), arm.Agent, arm.Env, arm.Template, arm.Header, slices.Sorted(slices.Values(secret.Fields(arm.Extra).Credentials())),
			e.plan.Prompt(arm, e.plan.Tasks[0]), arm.Notice, toolList(arm))
		if same := slices.Index(requests, request); same >= 0 && !e.spec.NoArmCheck {
			return fmt.Errorf("arms %s would send the same requests, so there is nothing to compare\n"+
				"hint: see them with --dry-run --no-arm-check; that flag also allows an A/A test", plain.List([]string{arms[same].Name, arm.Name}))
		}
		requests = append(requests, request)
	}
	return nil
}
