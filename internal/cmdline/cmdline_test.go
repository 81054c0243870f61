package cmdline

import (
	"slices"
	"testing"
)

func TestEdits(t *testing.T) {
	f := Flags{"--efforts", "none", "--stream", "--system", "--be brief", "--efforts", "high", "--out=", "--resume=false"}
	before := slices.Clone(f)
	for want, got := range map[string]Flags{
		"--efforts low --stream --system '--be brief' --out= --resume=false": f.With("--efforts", "low"),
		"--stream --out a.jsonl --resume=false":                              f.Without("--efforts", "--system").With("--out", "a.jsonl"),
		"--system '--be brief' --repeats 9":                                  f.Without("--efforts", "--stream", "--out", "--resume").With("--repeats", "9"),
		"--model m":                                                          Flags(nil).With("--model", "m"),
		"--stream":                                                           Flags{"--stream", "--stop-early"}.Without("--stop-early", "--model"),
	} {
		if want = "worthit run " + want; got.String() != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if !slices.Equal(f, before) {
		t.Errorf("the edits changed the original to %q", []string(f))
	}
	for name, want := range map[string]bool{"--efforts": true, "--stream": true, "--out": true, "--effort": false, "--model": false} {
		if f.Has(name) != want {
			t.Errorf("Has(%s) = %v", name, !want)
		}
	}
}
