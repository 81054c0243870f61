package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/provider/messages"
	"worthit/internal/provider/wire"
	"worthit/internal/secret"
)

// Dialect is one provider's row in the catalogue: where it is, and how it departs from OpenAI's API.
type Dialect struct {
	Name, Title  string
	BaseURL      string   // "" where the user has to give one
	KeyVars      []string // in order of preference
	DefaultModel string

	Gateway              bool // resells other vendors' models, at prices of its own
	Local                bool // runs on the user's machine; a key is optional
	Queues               bool // works on a few requests at once, and keeps the others waiting
	CapExcludesReasoning bool // thinking can run past the token cap

	hosts    []string // its own hosts besides BaseURL's; a leading dot takes any subdomain
	families []string // how the names of its own models start
	urlVar   string   // the variable that SDKs read its base URL from

	apis       []string // those that it serves, the usual one first; none is Chat and Responses
	nativeAPI  string   // its own, which is chosen wherever it will do
	quirks     wire.Quirks
	switches   []thinkingSwitch // the first match wins; none is the wire's own field
	cure       string           // what to try when thinking stays on
	sharedCap  int              // stands in for a default cap that depends on thinking
	streamOnly string           // a pattern for the models that think only in a stream
	takesNone  []string         // models that stop thinking here, though not at their vendor
	hangsUp    bool             // it closes a connection after a stream without saying so, and the next request on it would be lost

	files         fileRules
	schemaCaveats map[string]string // by API, where a schema is known to be ignored or rejected
	asksTwice     bool              // under a schema it lets the model think, asks again for the JSON, and reports only the second call
}

const (
	oldCap = "max_tokens"

	thinkingOff = `{"thinking":{"type":"disabled"}}`
	thinkingOn  = `{"thinking":{"type":"enabled"}}`
	effortLevel = "effort" // stands for the wire's own field

	qwenOff = `{"enable_thinking":false}`
	qwenOn  = `{"enable_thinking":true}`

	claudeCap = messages.DefaultCap

	// groqCap is well above Groq's default, which cuts thinking short. Groq counts
	// the cap against the tokens per minute, and its smallest allowance is 8,000.
	groqCap = 6000

	// Before qwen3.8, Groq's Qwen models have no levels.
	groqOff = `{"reasoning_effort":"none"}`
	groqOn  = `{"reasoning_effort":"default"}`

	// Without require_parameters, OpenRouter may choose an upstream that ignores the effort.
	routerLevel  = `{"reasoning":{"effort":$effort},"provider":{"require_parameters":true}}`
	routerStrict = `{"provider":{"require_parameters":true}}`

	ignoresSchema = "the server is known to ignore a schema on this API; --api chat takes it"

	llamaOff = `{"chat_template_kwargs":{"enable_thinking":false}}`
	llamaOn  = `{"chat_template_kwargs":{"enable_thinking":true}}`

	// Templates name the switch either way, and ignore the other name.
	vllmOff = `{"chat_template_kwargs":{"enable_thinking":false,"thinking":false}}`
	vllmOn  = `{"chat_template_kwargs":{"enable_thinking":true,"thinking":true}}`
)

var qwenBudget = budgetField{path: "thinking_budget", with: qwenOn}

// Demo is the name of the simulated model, and of its provider.
const Demo = "demo"

var everyAPI = []string{Chat, Responses, Messages}

// No hosted provider was ever called; docs/reference/providers.md says how each row is known. Anthropic's
// chat endpoint was only read about, and no tool turn has been run on Ollama. The row of aibuilder is
// from third parties' notes, and whether it forwards the effort is unknown.
var dialects = []Dialect{
	{
		Name: "openai", Title: "OpenAI", BaseURL: "https://api.openai.com/v1",
		KeyVars: []string{"OPENAI_API_KEY"}, urlVar: "OPENAI_BASE_URL",
		hosts:    []string{".api.openai.com"},
		families: []string{"gpt-", "chatgpt-", "codex-", "o1", "o3", "o4", "ft:"},
		quirks:   wire.Quirks{OpenAIModels: true}, files: fileRules{pdf: 50 << 20},
		cure: "if OPENAI_BASE_URL or --base-url leads to another kind of server, name it with --provider (llamacpp, vllm, ollama, ...)",
	},
	{
		Name: "azure", Title: "Azure OpenAI",
		KeyVars: []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY"}, urlVar: "AZURE_OPENAI_ENDPOINT",
		hosts:  []string{".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"},
		quirks: wire.Quirks{OpenAIModels: true},
	},
	{
		Name: "xai", Title: "xAI", BaseURL: "https://api.x.ai/v1",
		KeyVars: []string{"XAI_API_KEY"}, hosts: []string{".api.x.ai"}, families: []string{"grok-"},
		CapExcludesReasoning: true, quirks: wire.Quirks{ReasoningApart: true}, files: fileRules{image: 20 << 20},
		cure: "later models than grok-4.3 cannot stop thinking: pass --model grok-4.3; to compare two levels, pass --efforts low,high",
	},
	{
		Name: "deepseek", Title: "DeepSeek", BaseURL: "https://api.deepseek.com",
		KeyVars: []string{"DEEPSEEK_API_KEY"}, families: []string{"deepseek-"},
		switches: []thinkingSwitch{{api: Chat, off: thinkingOff, on: thinkingOn, level: effortLevel}},
		quirks:   wire.Quirks{ChatCapField: oldCap}, sharedCap: 65536,
		files: fileRules{noPDF: everyAPI}, schemaCaveats: map[string]string{Chat: "DeepSeek is known to reject a schema on chat"},
	},
	{
		Name: "gemini", Title: "Google Gemini", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
		KeyVars: []string{"GEMINI_API_KEY"}, families: []string{"gemini-"},
		apis: []string{Chat}, quirks: wire.Quirks{PDFAsImage: true}, files: fileRules{pdf: 50 << 20},
		switches: []thinkingSwitch{{models: `gemini-2\.5`, level: effortLevel, budget: budgetField{path: "extra_body.google.thinking_config.thinking_budget"}}},
		cure:     "Gemini 3 and later accept none and think all the same: pass --efforts low,high; for a model that stops, pass --model gemini-2.5-flash-lite",
	},
	{
		Name: "anthropic", Title: "Anthropic", BaseURL: "https://api.anthropic.com/v1",
		KeyVars: []string{"ANTHROPIC_API_KEY"}, families: []string{"claude-"},
		apis: []string{Chat, Messages}, nativeAPI: Messages, switches: claudeSwitches(Chat, ""),
		quirks: wire.Quirks{ChatCapField: oldCap, NoBearer: true}, sharedCap: claudeCap,
		files:         fileRules{noPDF: []string{Chat}, image: (10 << 20) / 4 * 3}, // its limit is on the base64
		schemaCaveats: map[string]string{Chat: "Anthropic's OpenAI-compatible API is documented to ignore a schema; --api messages takes it"},
	},
	{
		Name: "openrouter", Title: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1",
		KeyVars: []string{"OPENROUTER_API_KEY"}, Gateway: true,
		apis: everyAPI,
		switches: []thinkingSwitch{
			{models: `claude.*(` + claudeByBudget + `)|claude-3`, level: routerLevel, budget: budgetField{path: "reasoning.max_tokens", with: routerStrict, claude: true}},
			{models: `claude.*` + claudeBoth, level: routerLevel, budget: budgetField{path: "reasoning.max_tokens", with: routerStrict, claude: true, loose: true}},
			{models: "claude", level: routerLevel}, // OpenRouter drops the budget of a later Claude without a word
			{level: routerLevel, budget: budgetField{path: "reasoning.max_tokens", with: routerStrict, loose: true}},
		},
		quirks: wire.Quirks{ChatCapField: oldCap, FreeModels: true},
	},
	{
		Name: "moonshot", Title: "Moonshot", BaseURL: "https://api.moonshot.ai/v1",
		KeyVars: []string{"MOONSHOT_API_KEY"}, hosts: []string{"api.moonshot.cn"}, families: []string{"kimi-", "moonshot-"},
		switches: []thinkingSwitch{
			{api: Chat, models: "kimi-k2", off: thinkingOff, on: thinkingOn},
			{api: Chat, level: effortLevel, honours: []string{"low", "high", "max"}},
		},
		cure: "kimi-k2.7-code and kimi-k3 always think: pass --model kimi-k2.6; to compare two levels, pass --efforts low,high",
	},
	{
		Name: "dashscope", Title: "Alibaba DashScope", BaseURL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
		KeyVars: []string{"DASHSCOPE_API_KEY"}, hosts: []string{"dashscope.aliyuncs.com"}, families: []string{"qwen", "qwq"},
		switches: []thinkingSwitch{
			{api: Chat, models: `qwen3\.8`, off: qwenOff, on: qwenOn, level: effortLevel, noHigh: true, budget: qwenBudget},
			{api: Chat, models: "qwen4", off: qwenOff, on: qwenOn, level: effortLevel, budget: qwenBudget},
			{api: Chat, off: qwenOff, on: qwenOn, budget: qwenBudget},
		},
		quirks:     wire.Quirks{ChatCapField: oldCap},
		streamOnly: `^qwq|^qwen3.*-[\d.]+b\b`, // the open weights, which are named by their size
		cure:       "a thinking-only model cannot stop: for one that has both modes, pass --model qwen3.7-plus",
	},
	{
		Name: "groq", Title: "Groq", BaseURL: "https://api.groq.com/openai/v1",
		KeyVars: []string{"GROQ_API_KEY"}, families: []string{"openai/gpt-oss-", "qwen/qwen3.8-27b"},
		switches: []thinkingSwitch{
			{api: Chat, models: "qwen3-", off: groqOff, on: groqOn, onName: DefaultLevel},
			{api: Chat, models: `qwen3\.[0-7]\b`, off: groqOff, on: groqOn, onName: DefaultLevel, cap: groqCap},
			{models: `gpt-oss|qwen`, level: effortLevel, cap: groqCap},
		},
		files: fileRules{image: (4 << 20) / 4 * 3}, // its limit is on the base64
		cure:  "on Groq only Qwen models stop thinking: for another, pass --efforts low,high",
	},
	{
		Name: "vllm", Title: "vLLM", BaseURL: "http://localhost:8000/v1",
		KeyVars: []string{"VLLM_API_KEY"}, Local: true, apis: everyAPI,
		switches: []thinkingSwitch{
			{models: "gpt-oss", level: effortLevel},
			{api: Chat, off: vllmOff, on: vllmOn, budget: budgetField{path: "thinking_token_budget", with: vllmOn}},
			{off: vllmOff, on: vllmOn},
		},
		quirks: wire.Quirks{ChatCapField: oldCap},
		cure:   "the model's chat template may have no thinking switch; if the server is Ollama, pass --provider ollama",
	},
	{
		Name: "llamacpp", Title: "llama.cpp", BaseURL: "http://localhost:9931/v1",
		KeyVars: []string{"LLAMA_API_KEY"}, Local: true, Queues: true, apis: everyAPI, hangsUp: true,
		switches: []thinkingSwitch{
			{models: "gpt-oss", level: `{"chat_template_kwargs":{"reasoning_effort":$effort}}`},
			{
				api: Messages, off: llamaOff, on: llamaOn, // it ignores the thinking type disabled
				budget: budgetField{path: "thinking.budget_tokens", with: `{"chat_template_kwargs":{"enable_thinking":true},"thinking":{"type":"enabled"}}`},
			},
			{off: llamaOff, on: llamaOn, budget: budgetField{path: "thinking_budget_tokens", with: llamaOn}},
		},
		quirks: wire.Quirks{ChatCapField: oldCap},
		files:  fileRules{noPDF: everyAPI}, schemaCaveats: map[string]string{Responses: ignoresSchema, Messages: ignoresSchema},
		cure: "start llama-server without --reasoning on, with a template that reads enable_thinking; if the server is Ollama, pass --provider ollama",
	},
	{
		Name: "ollama", Title: "Ollama", BaseURL: "http://localhost:11434/v1",
		KeyVars: []string{"OLLAMA_API_KEY"}, Local: true, Queues: true, apis: everyAPI, quirks: wire.Quirks{ChatCapField: oldCap},
		switches:      []thinkingSwitch{{api: Messages, off: thinkingOff, on: thinkingOn}},
		files:         fileRules{noPDF: everyAPI, unseen: "Ollama may answer without the image if the model cannot see; check that `ollama show` lists vision for it"},
		schemaCaveats: map[string]string{Messages: ignoresSchema}, asksTwice: true,
		cure: "if the server is llama-server or vLLM, pass --provider llamacpp or --provider vllm; for a model that always thinks, pass --efforts low,high",
	},
	{
		Name: "aibuilder", Title: "AI Builder Space", BaseURL: "https://space.ai-builders.com/backend/v1",
		KeyVars: []string{"AI_BUILDER_TOKEN"}, families: []string{"supermind-"}, DefaultModel: "grok-4-fast", Gateway: true,
		quirks: wire.Quirks{ChatCapField: oldCap}, takesNone: []string{"grok-4-fast", "gpt-5"},
		cure: "the gateway may not forward reasoning_effort for this model, so try its own vendor; or try --model grok-4-fast; or try --model gpt-5",
	},
	{
		Name: "generic", Title: "an OpenAI-compatible server", apis: everyAPI,
		cure: "name the server's dialect, as in --provider llamacpp or --provider vllm",
	},
	{Name: Demo, Title: "the simulated model", DefaultModel: Demo, apis: []string{Chat}},
}

// Lookup returns the dialect of a provider, of "generic" (the plain OpenAI
// dialect at any URL) or of "demo". It ignores case and punctuation, so
// "llama.cpp" is llamacpp. The caller must not change the slices in it.
func Lookup(name string) (Dialect, error) {
	bare := strings.Map(func(r rune) rune {
		if strings.ContainsRune(".-_ ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
	for _, d := range dialects {
		if d.Name == bare {
			return d, nil
		}
	}
	var names []string
	for _, d := range dialects {
		if names = append(names, d.Name); strings.HasPrefix(bare, d.Name) {
			bare = d.Name // as in "azure-openai"
		}
	}
	if near, ok := plain.Nearest(bare, names); ok && len(name) > 3 {
		return Dialect{}, fmt.Errorf("unknown provider %q\nhint: did you mean %q? The providers are %s", name, near, strings.Join(Names(), ", "))
	}
	return Dialect{}, fmt.Errorf("unknown provider %q\nhint: choose from %s; for any other server, pass --base-url alone", name, strings.Join(Names(), ", "))
}

// dialect is Lookup for callers that can go on with the zero dialect.
func dialect(name string) Dialect {
	d, _ := Lookup(name)
	return d
}

// Names returns the names of the real providers.
func Names() []string {
	var names []string
	for _, d := range dialects {
		if len(d.KeyVars) > 0 {
			names = append(names, d.Name)
		}
	}
	return names
}

// Secrets returns the keys in the environment: every provider's, and those in
// the other variables named.
func Secrets(variables ...string) secret.Set {
	for _, d := range dialects {
		variables = slices.Concat(variables, d.KeyVars)
	}
	return secret.OfEnvironment(variables)
}

// SwitchCure returns the likely cures, to print as a hint, when a provider
// answered 200 and thinking did not turn off. They are joined by "; ", and each can stand alone.
func SwitchCure(provider string) string {
	return cmp.Or(dialect(provider).cure, "this model may be unable to stop thinking, so choose another; or pass --efforts low,high")
}
