package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/provider/wire"
)

var levels = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Levels returns the efforts that providers share, from lowest to highest.
func Levels() []string { return slices.Clone(levels) }

// Budget returns the thinking tokens of an effort that is a number of them, or 0.
func Budget(effort string) int {
	if n, err := strconv.Atoi(effort); err == nil && n > 0 && n <= 1e7 && strconv.Itoa(n) == effort {
		return n
	}
	return 0
}

// minBudget is the smallest thinking budget that Anthropic takes.
const minBudget = 1024

// betweenTools is the thinking type of a Claude that answers without thinking,
// and sends its notes between tool calls as thinking blocks.
const betweenTools = "between_tools"

// A thinkingSwitch says how an effort goes on the wire, as JSON objects to
// merge into the body.
type thinkingSwitch struct {
	api    string // the one that it applies to; "" is every API
	models string // a pattern for the names that it applies to; "" is every model

	off   string // for none; "" sends none as a level
	on    string // for every other level
	level string // carries the effort as $effort; "" where there is only on and off

	budget          budgetField
	levelsAsBudgets bool // the model has no levels, so each stands for a number of tokens

	onName  string   // the server's own word for on, which is then an effort too
	noHigh  bool     // the model has no level "high", which then means on
	claude  bool     // the model takes betweenTools as an effort
	honours []string // where set, the server ignores other levels without a word

	// offLevel is sent beside off, where the level shapes the answer even then.
	// Left out, it would default to medium on some models and differ from the arm that thinks.
	offLevel string

	cap int // stands in for a default cap that is too low for thinking
}

// A budgetField is where a number of thinking tokens goes.
type budgetField struct {
	path string // "" where there is none
	with string // the object to send beside it

	claude bool // it is at least minBudget, and below the request's cap
	loose  bool // the server may turn it into a level
}

var claudeBudget = budgetField{path: "thinking.budget_tokens", with: thinkingOn, claude: true}

// claudeSwitches are those of Anthropic's models, on either of its APIs.
func claudeSwitches(api, offLevel string) []thinkingSwitch {
	adaptive := thinkingSwitch{
		api: api, off: thinkingOff, on: `{"thinking":{"type":"adaptive"}}`, level: `{"output_config":{"effort":$effort}}`,
		offLevel: offLevel, claude: true,
	}
	both, sonnet := adaptive, adaptive
	both.models, both.budget = claudeBoth, claudeBudget
	sonnet.models, sonnet.off = `sonnet-5[-.]5\b`, `{"thinking":{"type":"`+betweenTools+`"}}`
	return []thinkingSwitch{
		{api: api, models: claudeByBudget, off: thinkingOff, on: thinkingOn, budget: claudeBudget, levelsAsBudgets: true},
		both, sonnet, adaptive,
	}
}

var claudeMessages = claudeSwitches(Messages, "high")

func (d Dialect) switchFor(model, api string) thinkingSwitch {
	switches := d.switches
	if api == Messages && !d.Local { // a gateway passes Anthropic's own fields on
		switches = claudeMessages
		if d.nativeAPI != Messages && !matches("claude", model) {
			switches = []thinkingSwitch{claudeMessages[0]} // the form that other vendors copied
			switches[0].models = ""
		}
	}
	for _, s := range switches {
		if (s.api == "" || s.api == api) && (s.models == "" || matches(s.models, model)) {
			return s
		}
	}
	return thinkingSwitch{level: effortLevel}
}

func matches(pattern, model string) bool {
	return regexp.MustCompile(pattern).MatchString(strings.ToLower(model))
}

// render returns the objects that carry an effort, and its thinking budget if it
// has one. An effort that the server will see is the server's to judge. One
// that it will not see is checked here, or "off" would turn thinking on.
func (s thinkingSwitch) render(effort string, facts wire.Facts) (objects []string, budget int, err error) {
	quoted := string(wire.JSON(effort))
	switch {
	case effort == "":
		return nil, 0, nil
	case Budget(effort) > 0:
		return []string{s.budget.with}, Budget(effort), nil
	case effort == "none" && s.off != "":
		return []string{s.off}, 0, nil
	case effort == betweenTools && s.claude:
		return []string{`{"thinking":{"type":` + quoted + `}}`}, 0, nil
	case s.level == "" && !slices.Contains(levels, effort) && effort != s.onName:
		return nil, 0, fmt.Errorf("unknown effort %q\nhint: for this model, none turns thinking off and high turns it on", effort)
	case s.level == effortLevel:
		s.level = facts.Effort
	}
	objects = []string{s.on}
	if effort != "high" || !s.noHigh {
		objects = append(objects, strings.ReplaceAll(s.level, "$effort", quoted))
	}
	if s.levelsAsBudgets {
		budget = [...]int{0, minBudget, 2048, 8192, 16384, 24576, 30720}[slices.Index(levels, effort)]
	}
	return objects, budget, nil
}

// checkBudget refuses an effort that is written as a number, unless the model
// can be sent that many tokens. Elsewhere a server may ignore it without a word.
func (d Dialect) checkBudget(s thinkingSwitch, model, effort string) error {
	switch budget := Budget(effort); {
	case effort == "" || !strings.ContainsAny(effort[:1], "+-.0123456789"):
	case budget == 0:
		return fmt.Errorf("the effort %q is not a number of tokens\nhint: write a thinking budget in plain digits, such as 8192; none turns thinking off", effort)
	case s.budget.path == "":
		taken := Efforts(d.Name, model)
		if s.level == "" {
			taken = []string{"none", "high"}
		}
		hint := "its efforts are " + strings.Join(taken, ", ")
		if taken == nil {
			hint = "pass levels, such as none, low, medium and high"
		}
		if d.Name == "generic" {
			hint += "; or name the server's dialect, as in --provider llamacpp or --provider vllm"
		}
		return fmt.Errorf("%s takes no thinking budget in tokens through %s\nhint: %s", model, d.Title, hint)
	case s.budget.claude && budget < minBudget:
		return fmt.Errorf("a thinking budget of %d is below the least that %s takes\nhint: pass %d or more; none turns thinking off", budget, model, minBudget)
	case mostOutput(model) > 0 && budget >= mostOutput(model):
		return fmt.Errorf("%s writes at most %s tokens a request, so a thinking budget of %d leaves no room for an answer\nhint: lower the budget",
			model, plain.Int(mostOutput(model)), budget)
	}
	return nil
}

// offered returns the efforts that the rejection of one says the model
// takes, lowest first. Anthropic names a type of thinking in their place.
func (s thinkingSwitch) offered(rejected string, fault *model.Error) []string {
	efforts := fault.Efforts
	if efforts == nil && rejected == "none" && containsAny(fault.Message, "adaptive", betweenTools) {
		efforts = []string{"low", "medium", "high"}
		if s.claude && strings.Contains(fault.Message, betweenTools) && !strings.Contains(s.off, betweenTools) {
			efforts = slices.Insert(efforts, 0, betweenTools)
		}
	}
	return efforts
}

// adaptive reports whether an effort leaves it to Claude how much to think.
func (s thinkingSwitch) adaptive(effort string) bool {
	return s.claude && effort != "" && effort != "none" && effort != betweenTools && Budget(effort) == 0
}

// writesNotes reports whether a model at this effort does not think, and yet
// sends what it says before a tool call as a thinking block.
func (s thinkingSwitch) writesNotes(effort string) bool {
	return s.claude && effort == betweenTools || effort == "none" && strings.Contains(s.off, betweenTools)
}

// caveat says how an effort will not be taken at its word, or is "".
func (s thinkingSwitch) caveat(model, effort string) string {
	switch {
	case effort == "":
	case Budget(effort) > 0:
		if s.budget.loose {
			return fmt.Sprintf("if %s has only levels, the budget is turned into one of them; check that the arms differ in reasoning tokens", model)
		}
	case s.honours != nil && !slices.Contains(s.honours, effort):
		return fmt.Sprintf("%s is documented to ignore the effort %q; it takes %s", model, effort, strings.Join(s.honours, ", "))
	case s.api == Chat && s.adaptive(effort):
		return fmt.Sprintf("Anthropic's OpenAI-compatible API rejects the thinking of %s; --api messages takes it", model)
	case s.level == "" && !s.levelsAsBudgets && effort != "none" && effort != "high" && effort != s.onName:
		return fmt.Sprintf("thinking is only on or off for %s here, so the effort %q means on, like high", model, effort)
	}
	return ""
}

// answerRoom is what a shared cap leaves for the answer after a thinking budget.
const answerRoom = 4000

// SharedCap returns the token cap that all the arms on one model should send
// when there is no ceiling, or 0. Left to its default, DeepSeek would cut an
// arm that does not think at an eighth of the other's length, and Groq would cut
// thinking short. Claude's thinking has to fit under a cap, and the cap under the model's own limit.
// Elsewhere none is sent, even to a local model that may loop, since it would cut the arm that thinks.
func SharedCap(provider, model, api string, efforts []string) int {
	d := dialect(provider)
	s := d.switchFor(model, api)
	shared := cmp.Or(s.cap, d.facts(api).DefaultCap)
	for _, effort := range efforts {
		switch budget := Budget(effort); {
		case budget > 0 && s.budget.claude:
			shared = max(shared, claudeCap, budget+answerRoom)
		case s.claude && api == Messages && (effort == "xhigh" || effort == "max"):
			shared = max(shared, 2*claudeCap)
		case effort != "none" && (s.levelsAsBudgets || slices.Contains(efforts, "none")):
			shared = max(shared, d.sharedCap)
		}
	}
	return min(shared, cmp.Or(mostOutput(model), shared))
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
