package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// A template is the part of a request body that one arm fixes, rendered once.
type template struct {
	head  []byte // from the opening brace up to the last fixed field
	tools []byte // a comma and the member, or nothing

	capField string
	ownCap   int // from the extra fields; 0 is none
	minCap   int // the server rejects a lower cap

	// budget has to stay below each request's cap, so it is rendered late,
	// into thinking.
	budget   int
	thinking object
}

func newTemplate(cfg Config, d Dialect, s thinkingSwitch) (template, error) {
	t := template{capField: cmp.Or(d.capField, "max_completion_tokens")}
	effort, budget, err := s.render(cfg.Effort)
	if err != nil {
		return t, err
	}
	fields := append(object{{"model", quote(cfg.Model)}}, effort...)
	if temp := cfg.Temperature; temp != nil {
		if *temp < 0 || math.IsNaN(*temp) || math.IsInf(*temp, 0) {
			return t, fmt.Errorf("the temperature %v is not a number from 0 up", *temp)
		}
		fields.set("temperature", strconv.FormatFloat(*temp, 'g', -1, 64))
	}

	var defaults object
	if cfg.Stream {
		fields.set("stream", "true")
	}
	switch {
	case cfg.API == Responses:
		t.capField = "max_output_tokens"
		if d.openAIModels {
			t.minCap = 16
		}
		defaults.set("store", "false")
		if len(cfg.Tools) > 0 { // only then is there a later turn to send reasoning back in
			defaults.set("include", `["reasoning.encrypted_content"]`)
		}
	case cfg.Stream:
		defaults.set("stream_options", `{"include_usage":true}`)
	}

	if err := t.addExtra(&fields, &defaults, cfg.Extra); err != nil {
		return t, err
	}
	if budget > 0 {
		t.thinking = parseObject(fields.get("thinking"))
		t.budget, t.minCap = budget, minBudget+1
		if own := t.thinking.get("budget_tokens"); own != "" {
			if t.budget, err = strconv.Atoi(own); err != nil || t.budget < minBudget {
				return t, fmt.Errorf("the extra field thinking.budget_tokens is not a whole number from %d up", minBudget)
			}
		}
		fields.remove("thinking")
	}
	t.head = append(fields, defaults...).appendTo(nil)
	t.head[0] = '{'
	t.tools, err = renderTools(cfg.Tools, cfg.API)
	return t, err
}

// addExtra merges the user's own fields in. They may change a default, but not
// a setting: the ledger would then describe a request that was never sent.
func (t *template) addExtra(fields, defaults *object, extra map[string]json.RawMessage) error {
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		var compact bytes.Buffer
		if err := json.Compact(&compact, extra[name]); err != nil {
			return fmt.Errorf("the extra field %q is not JSON: %w", name, err)
		}
		value := compact.String()
		switch name {
		case "model", "messages", "input", "tools", "stream":
			return fmt.Errorf("the extra field %q would replace one that worthit writes\nhint: remove it; the model, the prompt, tools and streaming have settings of their own", name)
		case oldCap, "max_completion_tokens", "max_output_tokens":
			n, err := strconv.Atoi(value)
			if err != nil || n < 1 {
				return fmt.Errorf("the extra field %q is not a whole number from 1 up", name)
			}
			if t.ownCap > 0 {
				return fmt.Errorf("the extra fields %q and %q are both token caps\nhint: keep the one that the server reads", t.capField, name)
			}
			t.capField, t.ownCap = name, n
			continue
		}
		defaults.remove(name)
		if value == "null" && fields.get(name) == "" {
			continue
		}
		if err := fields.merge(object{{name, value}}); err != nil {
			return fmt.Errorf("the extra field %w contradicts the arm's effort or temperature\nhint: set it in one place only", err)
		}
	}
	return nil
}

func renderTools(tools []Tool, api string) ([]byte, error) {
	if len(tools) == 0 {
		return nil, nil
	}
	rendered := make([]string, len(tools))
	for i, tool := range tools {
		if tool.Name == "" {
			return nil, errors.New("a tool has no name")
		}
		var schema bytes.Buffer
		if len(tool.Parameters) == 0 {
			schema.WriteString(`{"type":"object","properties":{}}`)
		} else if err := json.Compact(&schema, tool.Parameters); err != nil || schema.Bytes()[0] != '{' {
			return nil, fmt.Errorf("the parameters of the tool %q are not a JSON object", tool.Name)
		}
		function := object{{"name", quote(tool.Name)}, {"description", quote(tool.Description)}, {"parameters", schema.String()}}
		if api == Responses {
			// Unlike chat, this API is strict by default, which makes every parameter required.
			rendered[i] = slices.Concat(object{{"type", `"function"`}}, function, object{{"strict", "false"}}).String()
		} else {
			rendered[i] = object{{"type", `"function"`}, {"function", function.String()}}.String()
		}
	}
	return object{{"tools", array(rendered)}}.appendTo(nil), nil
}

// cap returns the token cap to send when maxTokens is asked for; 0 is none.
func (t *template) cap(maxTokens int) int {
	n := max(maxTokens, 0)
	if t.ownCap > 0 && (n == 0 || t.ownCap < n) {
		n = t.ownCap
	}
	if n == 0 {
		return 0
	}
	return max(n, t.minCap)
}

// appendSettings appends an open object with all but the tools and the conversation.
func (t *template) appendSettings(b []byte, maxTokens int) []byte {
	b = append(b, t.head...)
	n := t.cap(maxTokens)
	if t.budget > 0 {
		budget := t.budget
		if n > 0 {
			budget = min(budget, n-1)
		}
		thinking := slices.Clone(t.thinking)
		thinking.set("budget_tokens", strconv.Itoa(budget))
		b = object{{"thinking", thinking.String()}}.appendTo(b)
	}
	if n > 0 {
		b = object{{t.capField, strconv.Itoa(n)}}.appendTo(b)
	}
	return b
}
