package grading

import (
	"math"
	"math/big"
	"math/cmplx"
)

// A value is a number: exact while it is rational, and approximate otherwise.
type value struct {
	exact  *big.Rat
	approx complex128 // set when exact is nil; NaN when there is no such number
}

// maxBits bounds an exact value, at about 4,900 digits.
const maxBits = 1 << 14

func exactly(r *big.Rat) value {
	if r.Num().BitLen()+r.Denom().BitLen() > maxBits {
		return undefined()
	}
	return value{exact: r}
}

func integer(n int64) value { return value{exact: new(big.Rat).SetInt64(n)} }
func undefined() value      { return value{approx: cmplx.NaN()} }

func (v value) complex() complex128 {
	if v.exact == nil {
		return v.approx
	}
	f, _ := v.exact.Float64()
	return complex(f, 0)
}

func (v value) defined() bool {
	return v.exact != nil || !cmplx.IsNaN(v.approx) && !cmplx.IsInf(v.approx)
}

// equals is exact for rationals, and otherwise allows for rounding error only.
func (v value) equals(w value) bool {
	if v.exact != nil && w.exact != nil {
		return v.exact.Cmp(w.exact) == 0
	}
	a, b := v.complex(), w.complex()
	return !cmplx.IsInf(a) && !cmplx.IsInf(b) && cmplx.Abs(a-b) <= 1e-13*max(cmplx.Abs(a), cmplx.Abs(b))
}

func (v value) plus(w value) value {
	if v.exact != nil && w.exact != nil {
		return exactly(new(big.Rat).Add(v.exact, w.exact))
	}
	return value{approx: v.complex() + w.complex()}
}

func (v value) negated() value {
	if v.exact != nil {
		return value{exact: new(big.Rat).Neg(v.exact)}
	}
	return value{approx: 0 - v.approx} // unary minus would put -0 across a branch cut
}

func (v value) times(w value) value {
	if v.exact != nil && w.exact != nil {
		return exactly(new(big.Rat).Mul(v.exact, w.exact))
	}
	return value{approx: v.complex() * w.complex()}
}

func (v value) over(w value) value {
	if v.exact != nil && w.exact != nil && w.exact.Sign() != 0 {
		return exactly(new(big.Rat).Quo(v.exact, w.exact))
	}
	if w.complex() == 0 {
		return undefined()
	}
	return value{approx: v.complex() / w.complex()}
}

// small returns v if it is an integer of at most limit in size.
func (v value) small(limit int64) (int64, bool) {
	if v.exact == nil || !v.exact.IsInt() || !v.exact.Num().IsInt64() {
		return 0, false
	}
	n := v.exact.Num().Int64()
	return n, -limit <= n && n <= limit
}

func (v value) power(w value) value {
	if !v.defined() || !w.defined() {
		return undefined()
	}
	if v.exact != nil && w.exact != nil && w.exact.IsInt() {
		size := int64(max(v.exact.Num().BitLen(), v.exact.Denom().BitLen()))
		n, ok := w.small(maxBits / size)
		if !ok {
			return undefined()
		}
		e := big.NewInt(max(n, -n))
		p := exactly(new(big.Rat).SetFrac(new(big.Int).Exp(v.exact.Num(), e, nil), new(big.Int).Exp(v.exact.Denom(), e, nil)))
		if n < 0 {
			return integer(1).over(p)
		}
		return p
	}
	base, exponent := v.complex(), w.complex()
	if p := cmplx.Pow(base, exponent); p != 0 || base == 0 { // an underflow is not zero
		return value{approx: p}
	}
	return undefined()
}

func (v value) root(n value) value {
	if k, ok := n.small(99); ok && k%2 == 1 && imag(v.complex()) == 0 && real(v.complex()) < 0 {
		return v.negated().root(n).negated()
	}
	return v.power(integer(1).over(n))
}

func (v value) factorial() value {
	n, ok := v.small(200)
	if !ok || n < 0 {
		return undefined()
	}
	return exactly(new(big.Rat).SetInt(new(big.Int).MulRange(1, n)))
}

func (v value) abs() value {
	if v.exact != nil {
		return value{exact: new(big.Rat).Abs(v.exact)}
	}
	return value{approx: complex(cmplx.Abs(v.approx), 0)}
}

// within reports whether v is no further than margin from w.
func (v value) within(margin, w value) bool {
	gap := v.plus(w.negated()).abs()
	if gap.exact != nil && margin.exact != nil {
		return gap.exact.Cmp(margin.exact) <= 0
	}
	d := real(gap.complex())
	return !math.IsInf(d, 0) && d <= real(margin.complex())
}
