package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"
)

const (
	maxExpression = 2000 // bytes, which also bounds the nesting
	maxBits       = 4096 // of any numerator or denominator: about 1,200 digits
)

var (
	errTooBig = errors.New("a number has more than about 1200 digits")
	errZero   = errors.New("division by zero")

	numberPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?0*(\d+))?`)
	})
)

type calcArgs struct {
	Expression string `json:"expression"`
}

func calc(_ context.Context, args calcArgs) (string, error) {
	if args.Expression == "" {
		return "", errUsage
	}
	if len(args.Expression) > maxExpression {
		return "", fmt.Errorf("the expression is longer than %d bytes; work in steps", maxExpression)
	}
	p := parser{rest: strings.NewReplacer("**", "^", "×", "*", "÷", "/", "−", "-").Replace(args.Expression)}
	value := p.sum()
	if strings.TrimSpace(p.rest) != "" {
		p.expected("an operator")
	}
	if p.err != nil {
		return "", p.err
	}
	if digits, exact := value.FloatPrec(); exact {
		return value.FloatString(digits), nil
	}
	return fmt.Sprintf("%s (about %s)", value, new(big.Float).SetRat(value).Text('g', 15)), nil
}

// A parser evaluates this grammar as it reads. go/parser will not do: there ^
// binds like +, and 010 is 8.
//
//	sum     = product {("+" | "-") product}
//	product = signed {("*" | "/" | "%") signed}
//	signed  = ("+" | "-") signed | atom ["^" signed]
//	atom    = number | "(" sum ")"
type parser struct {
	rest string
	err  error // the first; after it nothing is read or computed
}

func (p *parser) fail(err error) { p.rest, p.err = "", cmp.Or(p.err, err) }

// take consumes and returns the next byte if it is one of these, else 0.
func (p *parser) take(these string) byte {
	p.rest = strings.TrimSpace(p.rest)
	if p.rest == "" || strings.IndexByte(these, p.rest[0]) < 0 {
		return 0
	}
	b := p.rest[0]
	p.rest = p.rest[1:]
	return b
}

func (p *parser) sum() *big.Rat     { return p.chain(p.product(), "+-", p.product) }
func (p *parser) product() *big.Rat { return p.chain(p.signed(), "*/%", p.signed) }

func (p *parser) signed() *big.Rat {
	if sign := p.take("+-"); sign != 0 {
		return p.apply(sign, new(big.Rat), p.signed())
	}
	return p.chain(p.atom(), "^", p.signed)
}

func (p *parser) chain(x *big.Rat, operators string, operand func() *big.Rat) *big.Rat {
	for op := p.take(operators); op != 0; op = p.take(operators) {
		x = p.apply(op, x, operand())
	}
	return x
}

func (p *parser) atom() *big.Rat {
	if p.take("(") != 0 {
		x := p.sum()
		if p.take(")") == 0 {
			p.expected(`")"`)
		}
		return x
	}
	match := numberPattern().FindStringSubmatch(p.rest)
	if match == nil {
		p.expected("a number")
		return nil
	}
	p.rest = p.rest[len(match[0]):]
	if exponent := match[1]; len(exponent) <= 4 {
		if x, ok := new(big.Rat).SetString(match[0]); ok && bits(x) <= maxBits {
			return x
		}
	}
	p.fail(errTooBig)
	return nil
}

func (p *parser) expected(want string) {
	where := "the end"
	if p.rest != "" {
		where = fmt.Sprintf("%.20q", p.rest)
	}
	p.fail(fmt.Errorf("expected %s at %s; use plain numbers with no commas or units, + - * / %% ^ and parentheses", want, where))
}

// apply sets x to x op y, and returns it.
func (p *parser) apply(op byte, x, y *big.Rat) *big.Rat {
	switch {
	case p.err != nil:
		return nil
	case op == '+':
		x.Add(x, y)
	case op == '-':
		x.Sub(x, y)
	case op == '*':
		x.Mul(x, y)
	case op == '^':
		p.raise(x, y)
	case y.Sign() == 0:
		p.fail(errZero)
	case op == '/':
		x.Quo(x, y)
	case op == '%': // floored, so that -1 % 7 is 6
		q := new(big.Rat).Quo(x, y)
		q.SetInt(new(big.Int).Div(q.Num(), q.Denom()))
		x.Sub(x, q.Mul(q, y))
	}
	if bits(x) > maxBits {
		p.fail(errTooBig)
	}
	return x
}

// raise sets x to x^y, refusing a huge result before computing it.
func (p *parser) raise(x, y *big.Rat) {
	switch n := new(big.Int).Abs(y.Num()); {
	case !y.IsInt():
		p.fail(errors.New("a power must be a whole number, since roots are not exact"))
	case x.Sign() == 0 && y.Sign() < 0:
		p.fail(errZero)
	case bits(x) > 1 && (n.BitLen() > 16 || int(n.Int64())*(bits(x)-1) > maxBits):
		p.fail(errTooBig)
	default:
		x.SetFrac(new(big.Int).Exp(x.Num(), n, nil), new(big.Int).Exp(x.Denom(), n, nil))
		if y.Sign() < 0 {
			x.Inv(x)
		}
	}
}

func bits(x *big.Rat) int { return max(x.Num().BitLen(), x.Denom().BitLen()) }
