package tools

import (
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
	value, err := evaluate(args.Expression)
	if err != nil {
		return "", err
	}
	if digits, exact := value.FloatPrec(); exact {
		return value.FloatString(digits), nil
	}
	return fmt.Sprintf("%s (about %s)", value, new(big.Float).SetRat(value).Text('g', 15)), nil
}

// evaluate reads arithmetic as people write it, which go/parser does not:
// there ^ binds like +, and 010 is 8.
func evaluate(expression string) (*big.Rat, error) {
	if len(expression) > maxExpression {
		return nil, fmt.Errorf("the expression is longer than %d bytes; work in steps", maxExpression)
	}
	p := parser{strings.NewReplacer("**", "^", "×", "*", "÷", "/", "−", "-").Replace(expression)}
	value, err := p.sum()
	if err == nil && strings.TrimSpace(p.rest) != "" {
		return nil, p.unexpected("an operator")
	}
	return value, err
}

// A parser evaluates this grammar as it reads:
//
//	sum     = product {("+" | "-") product}
//	product = signed {("*" | "/" | "%") signed}
//	signed  = ("+" | "-") signed | atom ["^" signed]
//	atom    = number | "(" sum ")"
type parser struct{ rest string }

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

func (p *parser) sum() (*big.Rat, error)     { return p.chain("+-", p.product, p.product) }
func (p *parser) product() (*big.Rat, error) { return p.chain("*/%", p.signed, p.signed) }

func (p *parser) signed() (*big.Rat, error) {
	sign := p.take("+-")
	if sign == 0 {
		return p.chain("^", p.atom, p.signed)
	}
	x, err := p.signed()
	if err != nil {
		return nil, err
	}
	return apply(sign, new(big.Rat), x)
}

func (p *parser) chain(operators string, first, next func() (*big.Rat, error)) (*big.Rat, error) {
	x, err := first()
	for err == nil {
		op := p.take(operators)
		if op == 0 {
			break
		}
		var y *big.Rat
		if y, err = next(); err == nil {
			x, err = apply(op, x, y)
		}
	}
	return x, err
}

func (p *parser) atom() (*big.Rat, error) {
	if p.take("(") != 0 {
		x, err := p.sum()
		if err == nil && p.take(")") == 0 {
			return nil, p.unexpected(`")"`)
		}
		return x, err
	}
	match := numberPattern().FindStringSubmatch(p.rest)
	if match == nil {
		return nil, p.unexpected("a number")
	}
	if exponent := match[1]; len(exponent) > 4 {
		return nil, errTooBig
	}
	x, ok := new(big.Rat).SetString(match[0])
	if !ok || bits(x) > maxBits {
		return nil, errTooBig
	}
	p.rest = p.rest[len(match[0]):]
	return x, nil
}

func (p *parser) unexpected(want string) error {
	where := "the end"
	if p.rest != "" {
		where = fmt.Sprintf("%.20q", p.rest)
	}
	return fmt.Errorf("expected %s at %s; use plain numbers with no commas or units, + - * / %% ^ and parentheses", want, where)
}

// apply returns x op y, and may overwrite x.
func apply(op byte, x, y *big.Rat) (*big.Rat, error) {
	if (op == '/' || op == '%') && y.Sign() == 0 {
		return nil, errZero
	}
	switch op {
	case '+':
		x.Add(x, y)
	case '-':
		x.Sub(x, y)
	case '*':
		x.Mul(x, y)
	case '/':
		x.Quo(x, y)
	case '%': // floored, so that -1 % 7 is 6
		q := new(big.Rat).Quo(x, y)
		q.SetInt(new(big.Int).Div(q.Num(), q.Denom()))
		x.Sub(x, q.Mul(q, y))
	case '^':
		if err := raise(x, y); err != nil {
			return nil, err
		}
	}
	if bits(x) > maxBits {
		return nil, errTooBig
	}
	return x, nil
}

// raise sets x to x^y, refusing a huge result before computing it.
func raise(x, y *big.Rat) error {
	n := new(big.Int).Abs(y.Num())
	switch {
	case !y.IsInt():
		return errors.New("a power must be a whole number, since roots are not exact")
	case x.Sign() == 0 && y.Sign() < 0:
		return errZero
	case bits(x) > 1 && (n.BitLen() > 16 || int(n.Int64())*(bits(x)-1) > maxBits):
		return errTooBig
	}
	x.SetFrac(new(big.Int).Exp(x.Num(), n, nil), new(big.Int).Exp(x.Denom(), n, nil))
	if y.Sign() < 0 {
		x.Inv(x)
	}
	return nil
}

func bits(x *big.Rat) int { return max(x.Num().BitLen(), x.Denom().BitLen()) }
