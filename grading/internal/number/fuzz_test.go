package number

import (
	"strings"
	"testing"
)

func FuzzEvaluate(f *testing.F) {
	for _, s := range []string{`\frac{1}{2}+\sqrt[3]{x}`, "10^10^10", "3 1/2", `|x_1|!`, `\log_2 8`, "1,234.5e-3", `\sin^2 2x`} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for point := range points + 1 {
			v, rest, ok := Evaluate(s, point)
			again, _, _ := Evaluate(s, point)
			if !strings.HasSuffix(s, rest) || ok && v.Defined() && !v.Equals(again) {
				t.Fatalf("Evaluate(%q, %d) = %v, %q", s, point, v, rest)
			}
		}
	})
}

func FuzzQuantity(f *testing.F) {
	for _, s := range []string{"-$1.2M", "壹仟贰佰元伍角", "三分之一", "one hundred and five", "三点一四万", "27 cm^{3}", "百分之50"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if q, rest, ok := quantityAt(s); !strings.HasSuffix(s, rest) || ok && q.Written == "" {
			t.Fatalf("quantityAt(%q) = %+v, %q", s, q, rest)
		}
		ReadQuantity(s)
	})
}
