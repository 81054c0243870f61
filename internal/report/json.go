package report

import (
	"fmt"
	"io"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// WriteJSON writes v indented, with lists never null and map keys in order.
func WriteJSON[T any](w io.Writer, v T) error { return writeJSON(w, v, jsontext.WithIndent("  ")) }

// WriteJSONLine writes v as one line.
func WriteJSONLine[T any](w io.Writer, v T) error { return writeJSON(w, v, jsontext.Multiline(false)) }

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
