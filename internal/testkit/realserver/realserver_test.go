package realserver

import "testing"

// verdict records how a helper ends a test.
type verdict struct {
	testing.TB
	is string
}

func (v *verdict) Fatalf(string, ...any) { v.is = "fail" }
func (v *verdict) Skipf(string, ...any)  { v.is = "skip" }

func TestNeed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for required, want := range map[string]string{"": "skip", "1": "fail"} {
		t.Setenv("WORTHIT_TEST_REQUIRE_ALL", required)
		v := &verdict{TB: t}
		if Need(v, "llama-server"); v.is != want {
			t.Errorf("with WORTHIT_TEST_REQUIRE_ALL=%s: %q, want %s", required, v.is, want)
		}
	}
}
