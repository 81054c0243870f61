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
	"worthit/runner"
)

// unsetEffort, as an effort, sends none, so that the provider's default holds.
// It cannot be called "default", which is an effort of Groq's.
const unsetEffort = "unset"

// notices are the usual wordings, in English and in Chinese.
var notices = map[runner.NoticeMode][2]string{
	runner.Upfront: {
		"You have a budget of {ceiling} tokens for this task, reasoning included. If you go over it, nothing is submitted.",
		"本题的预算是 {ceiling} 个 token（含推理）。一旦超出，就无法提交任何答案。",
	},
	runner.Countdown: {
		"[Budget: {left} of {ceiling} tokens left. At zero, nothing is submitted.]",
		"［预算：{ceiling} 个 token 还剩 {left} 个。用完就无法提交任何答案。］",
	},
	runner.Nudge: {
		"[Budget: only {left} tokens are left. Wrap up now and give your best final answer.]",
		"［预算：只剩 {left} 个 token。请立即收尾，给出你最有把握的最终答案。］",
	},
	runner.Placebo: {"Keep your reasoning and your reply brief.", "推理和回复都请尽量简短。"},
}

// upfrontTotal is the upfront notice for a ceiling that counts input too.
var upfrontTotal = [2]string{
	"You have a budget of {ceiling} tokens for this task, counting your reasoning and each turn's input. If you go over it, nothing is submitted.",
	"本题的预算是 {ceiling} 个 token（含推理和每一轮的输入）。一旦超出，就无法提交任何答案。",
}

// ParseNotice reads the name of a notice mode.
func ParseNotice(name string) (runner.NoticeMode, error) {
	if _, ok := notices[runner.NoticeMode(name)]; !ok {
		return "", fmt.Errorf("unknown notice %q\nhint: the notices are upfront, countdown, nudge and placebo; the control arm is always added", name)
	}
	return runner.NoticeMode(name), nil
}

func (e *Experiment) makeArms() error {
	specs, floor, err := e.armSpecs()
	if err != nil {
		return err
	}
	var secrets []string
	for i, spec := range specs {
		arm, gateway, err := e.connectArm(spec)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(specs[:i], func(other ArmSpec) bool { return other.Name == spec.Name }) {
			return fmt.Errorf("two arms are named %q\nhint: name each arm once", spec.Name)
		}
		e.plan.Arms = append(e.plan.Arms, arm)
		e.Settings.Arms = append(e.Settings.Arms, ledger.Arm{Gateway: gateway, Floor: floor && i == 0})
		secrets = append(secrets, arm.APIKey)
		for _, values := range arm.Header {
			secrets = append(secrets, values...)
		}
	}
	if err := e.equip(specs, secrets); err != nil {
		return err
	}
	e.likeForLike()
	return e.checkArms(specs)
}

// armSpecs spells out the arms. floor says that the first stands in for an
// "off" that the model does not have.
func (e *Experiment) armSpecs() (specs []ArmSpec, floor bool, err error) {
	spec, base := e.spec, e.spec.Base
	if len(spec.Arms) > 0 {
		return spec.Arms, false, nil
	}
	if len(spec.Notices) > 0 {
		if len(spec.Efforts) > 1 {
			return nil, false, errors.New("with --notice the arms differ in the notice alone\nhint: give --efforts one value, or none")
		}
		base.Name, base.Effort = "control", strings.Join(spec.Efforts, "")
		if stored := e.stored().Arms; spec.Efforts == nil && len(stored) > 0 {
			base.Effort = stored[0].Effort
		}
		specs = append(specs, base)
		for _, mode := range spec.Notices {
			base.Name, base.Notice.Mode = string(mode), mode
			specs = append(specs, base)
		}
		return specs, false, nil
	}
	efforts := spec.Efforts
	if stored := e.stored().Arms; efforts == nil && len(stored) > 0 && stored[0].Name == cmp.Or(stored[0].Effort, unsetEffort) {
		for _, arm := range stored {
			efforts = append(efforts, arm.Name)
		}
		floor = stored[0].Floor
	}
	if efforts == nil {
		route, err := e.resolve(base)
		if err != nil {
			return nil, false, err
		}
		lowest := cmp.Or(provider.LowestEffort(route.Provider, route.Model), "none")
		if efforts, floor = []string{lowest, "high"}, lowest != "none"; floor {
			e.spec.Notify(fmt.Sprintf(`%s cannot stop thinking here, so the baseline is its lowest effort, %s, which is not "off"`, route.Model, lowest))
		}
	}
	for _, effort := range efforts {
		base.Name, base.Effort = effort, effort
		specs = append(specs, base)
	}
	return specs, floor, nil
}

func (e *Experiment) resolve(spec ArmSpec) (provider.Route, error) {
	choice := provider.Choice{Model: spec.Model, Provider: spec.Provider, BaseURL: spec.BaseURL, KeyEnv: spec.KeyEnv}
	route, err := provider.Resolve(choice, e.spec.Getenv)
	if e.spec.DryRun && errors.Is(err, provider.ErrNoKey) {
		route.Why, err = "a real run needs "+route.KeyEnv, nil
	}
	return route, err
}

func (e *Experiment) connectArm(spec ArmSpec) (arm runner.Arm, gateway bool, err error) {
	route, err := e.resolve(spec)
	if err != nil {
		return arm, false, err
	}
	arm = runner.Arm{
		Name: spec.Name, Model: route.Model, Provider: route.Provider, BaseURL: route.BaseURL, API: spec.API, Stream: spec.Stream,
		APIKey: route.Key, Header: spec.Header,
		System: spec.System, Temperature: spec.Temperature, Notice: spec.Notice, Extra: spec.Extra,
	}
	if spec.Effort != unsetEffort {
		arm.Effort = spec.Effort
	}
	if mode := arm.Notice.Mode; mode != "" {
		usual := notices[mode]
		if mode == runner.Upfront && e.spec.MeterInput {
			usual = upfrontTotal
		}
		arm.Notice.Text = cmp.Or(arm.Notice.Text, e.spec.NoticeText[mode], usual[e.language()])
	}
	e.keyEnv[arm.Name] = route.KeyEnv
	if !slices.ContainsFunc(e.plan.Arms, func(a runner.Arm) bool { return a.Model == arm.Model && samePlace(a, arm) }) {
		e.spec.Notify(describe(route))
	}
	dialect, err := provider.Lookup(route.Provider)
	return arm, route.Provider != "demo" && (route.Indirect || dialect.Local), err
}

func describe(route provider.Route) string {
	if route.Provider == "demo" {
		return "using the demo model: every reply, token count and price is simulated"
	}
	text := fmt.Sprintf("using %s through %s at %s", route.Model, route.Provider, route.BaseURL)
	if route.Why != "" {
		text += " (" + route.Why + ")"
	}
	return text
}

func samePlace(a, b runner.Arm) bool { return a.Provider == b.Provider && a.BaseURL == b.BaseURL }

// language indexes notices: Chinese when most of the tasks are.
func (e *Experiment) language() int {
	chinese := 0
	for _, t := range e.plan.Tasks {
		if t.Chinese() {
			chinese++
		}
	}
	if 2*chinese > len(e.plan.Tasks) {
		return 1
	}
	return 0
}

// likeForLike gives the arms on one model one API and one token cap, so that
// no default of the provider's differs along with the setting under test.
func (e *Experiment) likeForLike() {
	arms := e.plan.Arms
	for i := range arms {
		var efforts []string
		tools := false
		for _, peer := range arms {
			if peer.Model == arms[i].Model && samePlace(peer, arms[i]) {
				efforts, tools = append(efforts, peer.Effort), tools || len(peer.Tools) > 0
			}
		}
		arms[i].API = cmp.Or(arms[i].API, provider.ChooseAPI(arms[i].Provider, arms[i].Model, efforts, tools))
		arms[i].MaxTokens = provider.SharedCap(arms[i].Provider, arms[i].Model, efforts)
	}
}

// clientOf makes a client that is only asked about its requests, and sends none.
func clientOf(arm runner.Arm) (*provider.Client, error) {
	config := provider.Config{
		Provider: arm.Provider, BaseURL: arm.BaseURL, Key: arm.APIKey, Header: arm.Header, API: arm.API, Stream: arm.Stream,
		Model: arm.Model, Effort: arm.Effort, Temperature: arm.Temperature, Extra: arm.Extra,
	}
	if arm.Provider == "demo" {
		config.BaseURL = "http://127.0.0.1/simulated"
	}
	for _, t := range arm.Tools {
		config.Tools = append(config.Tools, provider.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
	}
	return provider.New(config)
}

// inherits reports whether the arm goes where its model's name leads, with the
// key or a header of base.
func inherits(arm, base ArmSpec) bool {
	return arm.Provider == "" && arm.BaseURL == "" && (base.KeyEnv != "" && arm.KeyEnv == base.KeyEnv || len(base.Header) > 0)
}

func (e *Experiment) checkArms(specs []ArmSpec) error {
	arms := e.plan.Arms
	e.Settings.Simulated = arms[0].Provider == "demo"
	var wires []string
	for i, arm := range arms {
		if (arm.Provider == "demo") != e.Settings.Simulated {
			return errors.New("the demo model is simulated, and cannot be compared with a real one\nhint: use it in every arm, or in none")
		}
		if mode := arm.Notice.Mode; (mode == runner.Countdown || mode == runner.Nudge) && len(arm.Tools) == 0 {
			return fmt.Errorf("a %s notice follows a tool round, and arm %s has no tools\n"+
				"hint: add --workspace DIR, try --tasks trail, or use --notice upfront", mode, arm.Name)
		}
		// Credentials that all arms inherit were meant for one place.
		for j, other := range specs[:i] {
			if inherits(specs[i], e.spec.Base) && inherits(other, e.spec.Base) && !samePlace(arms[j], arm) {
				return fmt.Errorf("arms %s and %s go to different providers, and would share a key or header\n"+
					"hint: give each arm its own provider", other.Name, arm.Name)
			}
		}
		client, err := clientOf(arm)
		if err != nil {
			return fmt.Errorf("arm %s: %w", arm.Name, err)
		}
		if caveat := client.Caveat(); caveat != "" {
			e.spec.Notify("arm " + arm.Name + ": " + caveat)
		}
		url, body := client.Describe(cmp.Or(e.plan.Ceiling, arm.MaxTokens))
		wire := fmt.Sprintf("%s %s %q %q %q %s", url, body, arm.Header, arm.System, arm.Notice, toolList(arm))
		if twin := slices.Index(wires, wire); twin >= 0 && !e.spec.NoArmCheck {
			return fmt.Errorf("arms %s would send the same requests, so there is nothing to compare\n"+
				"hint: see them with --dry-run --no-arm-check; that flag also allows an A/A test", plain.List([]string{arms[twin].Name, arm.Name}))
		}
		wires = append(wires, wire)
	}
	return nil
}
