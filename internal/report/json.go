package report

import (
	"bufio"
	"fmt"
	"io"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/analysis"
)

// WriteJSON writes v indented, with lists never null and map keys in order.
func WriteJSON[T any](w io.Writer, v T) error { return writeJSON(w, v, jsontext.WithIndent("  ")) }

// WriteJSONLine writes v as one line.
func WriteJSONLine[T any](w io.Writer, v T) error { return writeJSON(w, v, jsontext.Multiline(false)) }

// The JSON report is the summary, with words added to these three of its parts.
type (
	wordedWarning struct {
		Code    string `json:"code"`
		Message string `json:"message"`
		Fatal   bool   `json:"fatal"`
	}
	wordedGate struct {
		analysis.Gate
		Measured string `json:"measured"`
		Note     string `json:"note,omitempty"`
	}
	wordedPlan struct {
		analysis.Plan
		Command string `json:"command"`
	}
)

func writeJSONReport(w *bufio.Writer, r Report) error {
	return writeJSON(w, r.Summary, json.JoinOptions(jsontext.WithIndent("  "), json.WithMarshalers(json.JoinMarshalers(
		encodeAs(func(w analysis.Warning) wordedWarning { return wordedWarning{w.Code, r.Message(w), w.Fatal} }),
		encodeAs(func(g analysis.Gate) wordedGate { return wordedGate{g, gateValue(g), gateNote(g)} }),
		encodeAs(func(a analysis.Arm) any { return armJSON(r.Summary, a) }), encodeAs(factsJSON),
		encodeAs(func(p analysis.Plan) wordedPlan { return wordedPlan{p, nextCommand(r.Summary, p)} }),
	))))
}

func encodeAs[From, To any](convert func(From) To) *json.Marshalers {
	return json.MarshalToFunc(func(enc *jsontext.Encoder, v *From) error { return json.MarshalEncode(enc, convert(*v)) })
}

func writeJSON[T any](w io.Writer, v T, layout json.Options) error {
	if err := json.MarshalWrite(inertJSON{w}, v, layout, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// inertJSON escapes the control characters that JSON allows in a string and a
// terminal would act on. The encoder writes whole tokens, so no rune is split.
type inertJSON struct{ io.Writer }

func (w inertJSON) Write(p []byte) (int, error) {
	done := 0
	for i, r := range string(p) {
		if r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			if _, err := fmt.Fprintf(w.Writer, `%s\u%04x`, p[done:i], r); err != nil {
				return done, err
			}
			done = i + len(string(r))
		}
	}
	n, err := w.Writer.Write(p[done:])
	return done + n, err
}
