package grading

import (
	"math"
	"math/cmplx"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSteps bounds the terms of an expression, and so its depth and cost.
const maxSteps = 200

// A parser evaluates plain or LaTeX arithmetic as it reads it.
type parser struct {
	rest string
	// point numbers the set of values that variables take. At 0 there are no
	// variables, and a letter ends the expression: it may start a unit.
	point  int
	steps  int
	inBars bool
	failed bool
}

// evaluate returns the value of the expression at the start of s.
func evaluate(s string, point int) (v value, rest string, ok bool) {
	p := parser{rest: s, point: point}
	v = p.sum()
	return v, p.rest, !p.failed
}

func (p *parser) fail() value {
	p.failed = true
	return undefined()
}

// take consumes the first of the tokens that comes next.
func (p *parser) take(tokens ...string) bool {
	s := strings.TrimLeft(p.rest, " ")
	for _, t := range tokens {
		if rest, ok := strings.CutPrefix(s, t); ok && !p.failed {
			p.rest = rest
			return true
		}
	}
	return false
}

// operator consumes a token only if an operand follows it, so that "5/day"
// and "5-year" end at the 5.
func (p *parser) operator(tokens ...string) bool {
	saved := p.rest
	if p.take(tokens...) && p.startsOperand(strings.TrimLeft(p.rest, " +-"), true) {
		return true
	}
	p.rest = saved
	return false
}

func (p *parser) startsOperand(s string, digits bool) bool {
	r := firstRune(s)
	switch {
	case s == "":
		return false
	case isDigit(s[0]), s[0] == '.' && isDigit(byteAt(s, 1)):
		return digits
	case strings.ContainsRune(`({\π√∛`, r), functionAt(s) != "":
		return true
	case r == '|':
		return !p.inBars
	}
	return p.point > 0 && isVariable(r)
}

func isVariable(r rune) bool {
	return r < utf8.RuneSelf && isLetter(byte(r)) || unicode.Is(unicode.Greek, r)
}

func (p *parser) sum() value {
	v := p.product()
	for {
		switch {
		case p.operator("+"):
			v = v.plus(p.product())
		case p.operator("-"):
			v = v.plus(p.product().negated())
		default:
			return v
		}
	}
}

func (p *parser) product() value {
	v := p.signed()
	for !p.failed {
		next := strings.TrimLeft(p.rest, " ")
		switch {
		case p.operator("*", "×", "·", "⋅"), p.point == 0 && isTimes(next) && p.take("x"):
			v = v.times(p.signed())
		case p.operator("/", "÷"):
			v = v.over(p.signed())
		case p.point == 0 && strings.HasPrefix(p.rest, " (") && !containsAny(next, "√", `\`, "π"):
			return v // "45 (18 + 27)" is a remark
		case p.startsOperand(next, false):
			v = v.times(p.power())
		default:
			return v
		}
	}
	return v
}

// isTimes reports whether s starts with an x that is a sign: "3 x 10^6".
func isTimes(s string) bool {
	return byteAt(s, 0) == 'x' && digitsAt(strings.TrimLeft(s[1:], " ")) > 0
}

func (p *parser) signed() value {
	if p.steps++; p.steps > maxSteps {
		return p.fail()
	}
	if p.take("-") {
		return p.signed().negated()
	}
	p.take("+")
	return p.power()
}

func (p *parser) power() value {
	v := p.atom()
	if strings.HasPrefix(p.rest, "!") && !strings.HasPrefix(p.rest, "!=") && p.take("!") {
		v = v.factorial()
	}
	if p.take("^") {
		return v.power(p.signed())
	}
	return v
}

func (p *parser) closedBy(token string) value {
	v := p.sum()
	if !p.take(token) {
		return p.fail()
	}
	return v
}

// argument reads one argument of a LaTeX command, where \frac12 is a half.
func (p *parser) argument() value {
	if p.rest = strings.TrimLeft(p.rest, " "); digitsAt(p.rest) > 0 {
		v := integer(int64(p.rest[0] - '0'))
		p.rest = p.rest[1:]
		return v
	}
	return p.atom()
}

func (p *parser) atom() value {
	if p.steps++; p.steps > maxSteps || p.failed {
		return p.fail()
	}
	p.rest = strings.TrimLeft(p.rest, " ")
	if r, n := decimalAt(p.rest); n > 0 {
		p.rest = p.rest[n:]
		return p.mixed(r)
	}
	switch {
	case p.take("("):
		return p.closedBy(")")
	case p.take("{"):
		return p.closedBy("}")
	case !p.inBars && p.take("|"):
		p.inBars = true
		v := p.closedBy("|")
		p.inBars = false
		return v.abs()
	case p.take(`\frac`):
		top := p.argument()
		return top.over(p.argument())
	case p.take(`\binom`):
		n, k := p.argument(), p.argument()
		return n.factorial().over(k.factorial().times(n.plus(k.negated()).factorial()))
	case p.take(`\sqrt[`):
		n := p.closedBy("]")
		return p.argument().root(n)
	case p.take(`\sqrt`, "sqrt", "√"):
		return p.atom().root(integer(2))
	case p.take("∛"):
		return p.atom().root(integer(3))
	case p.take("π", "pi"):
		return value{approx: math.Pi}
	}
	if name := functionAt(strings.TrimPrefix(p.rest, `\`)); name != "" {
		p.rest = strings.TrimPrefix(p.rest, `\`)[len(name):]
		return p.call(name)
	}
	return p.variable()
}

// mixed adds the proper fraction that follows a whole number: 3 1/2, 3\frac12.
func (p *parser) mixed(whole value) value {
	ahead := *p
	var top, bottom value
	if s := strings.TrimPrefix(p.rest, " "); ahead.take(`\frac`) {
		top, bottom = ahead.argument(), ahead.argument()
	} else if n := digitsAt(s); n > 0 && byteAt(s, n) == '/' && digitsAt(s[n+1:]) > 0 {
		top, _ = decimalAt(s[:n])
		bottom, _ = decimalAt(s[n+1:][:digitsAt(s[n+1:])])
		ahead.rest = s[n+1+digitsAt(s[n+1:]):]
	}
	p.steps = ahead.steps // looking ahead is work too
	a, okA := top.small(math.MaxInt32)
	b, okB := bottom.small(math.MaxInt32)
	if !okA || !okB || a <= 0 || a >= b || ahead.failed || whole.exact == nil || !whole.exact.IsInt() {
		return whole
	}
	*p = ahead
	return whole.plus(top.over(bottom))
}

// functionAt returns the name of the function or constant that starts s.
func functionAt(s string) string {
	switch name := s[:lettersAt(s)]; name {
	case "sqrt", "pi", "sin", "cos", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan", "ln", "log", "exp":
		if name != "sec" || byteAt(s, 3) == '(' || byteAt(s, 3) == ' ' && lettersAt(s[4:]) == 1 { // not seconds
			return name
		}
	}
	return ""
}

func (p *parser) call(name string) value {
	// A bare log is of base 10 or e by custom. Another base keeps the ratios of
	// logarithms right, and equals neither.
	base, exponent := value{approx: 7.389}, integer(1)
	if name == "log" && p.take("_") {
		base = p.argument()
	}
	if p.take("^") {
		exponent = p.argument()
	}
	next := strings.TrimLeft(p.rest, " ")
	arg := p.atom()
	for !strings.HasPrefix(next, "(") && !strings.HasPrefix(next, "{") && p.point > 0 && !p.failed && isVariable(firstRune(p.rest)) && functionAt(p.rest) == "" {
		arg = arg.times(p.power()) // sin 2x
	}
	if p.take("°") {
		arg = arg.times(value{approx: math.Pi / 180})
	}
	var y complex128
	switch x := arg.complex(); name {
	case "sin", "csc":
		y = cmplx.Sin(x)
	case "cos", "sec":
		y = cmplx.Cos(x)
	case "tan", "cot":
		y = cmplx.Sin(x) / cmplx.Cos(x)
	case "arcsin":
		y = cmplx.Asin(x)
	case "arccos":
		y = cmplx.Acos(x)
	case "arctan":
		y = cmplx.Atan(x)
	case "exp":
		y = cmplx.Exp(x)
	case "ln":
		y = cmplx.Log(x)
	case "log":
		y = cmplx.Log(x) / cmplx.Log(base.complex())
	default:
		return p.fail()
	}
	if name == "csc" || name == "sec" || name == "cot" {
		y = 1 / y
	}
	if n, ok := exponent.small(1); ok && n == 1 {
		return value{approx: y}
	}
	return value{approx: y}.power(exponent)
}

// variable gives a name a value that depends on the name and the point alone.
// Expressions that agree at every point are taken to be equal.
func (p *parser) variable() value {
	r, n := utf8.DecodeRuneInString(p.rest)
	if p.point == 0 || !isVariable(r) || lettersAt(p.rest) > 3 {
		return p.fail()
	}
	p.rest = p.rest[n:]
	seed := float64(r)
	switch {
	case strings.HasPrefix(p.rest, "_") && p.take("_"):
		seed += 977 * real(p.argument().complex())
	case r == 'e':
		return value{approx: math.E}
	case r == 'i':
		return value{approx: 1i}
	}
	_, fraction := math.Modf(math.Abs(math.Sin(seed*12.9898+float64(p.point)*78.233)) * 43758.5453)
	x := 0.5 + 2*fraction
	if p.point == points {
		x = -x // tells |x| from x
	}
	return value{approx: complex(x, 0)}
}

// points is the number of points at which expressions are compared.
const points = 3
