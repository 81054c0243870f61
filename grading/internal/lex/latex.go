package lex

import "strings"

// StripLaTeX removes delimiters, spacing and font commands, and turns named
// symbols into characters. Fractions, roots and functions stay.
func StripLaTeX(s string) string {
	if !strings.ContainsAny(s, `\${}`) {
		return s
	}
	var b strings.Builder
	var keep []bool // for each open brace, whether to write its partner
	inMath, inMatrix := false, false
	worded := strings.ContainsFunc(s, InWord)
	for i := 0; i < len(s); i++ {
		switch c, rest := s[i], s[i+1:]; {
		case c == '$' && !inMath && isCurrency(s, i):
			b.WriteByte('$')
		case c == '$' && ByteAt(s, i-1) == '$': // $$ is one delimiter
		case c == '$':
			inMath = !inMath
		case strings.HasPrefix(s[i:], "{,}"):
			b.WriteByte(',')
			i += 2
		case c == '^' && chargeAt(rest) != "":
			b.WriteString(strings.Trim(chargeAt(rest), "{}")) // Ca^{2+} is Ca2+
			i += len(chargeAt(rest))
		case c == '{':
			keep = append(keep, true)
			b.WriteByte(c)
		case c == '}' && len(keep) > 0:
			if keep[len(keep)-1] {
				b.WriteByte(c)
			}
			keep = keep[:len(keep)-1]
		case c == '}' && worded: // without a partner, it closes a command around the prefix
		case c == '&' && inMatrix:
			b.WriteByte(',')
		case c == '~':
			b.WriteByte(' ')
		case c == '\\' && rest != "":
			name := rest[:max(1, LettersAt(rest))]
			i += len(name)
			symbol, known := latexSymbols[name]
			switch rest = rest[len(name):]; {
			case known:
				b.WriteString(symbol)
			case name == "begin" || name == "end":
				env, _, _ := strings.Cut(rest, "}")
				i += min(len(env)+1, len(rest))
				if inMatrix = name == "begin" && strings.HasSuffix(env, "matrix"); inMatrix {
					b.WriteString("((")
				} else if strings.HasSuffix(env, "matrix") {
					b.WriteString("))")
				}
			case name == `\` && inMatrix:
				b.WriteString("),(")
			case strings.HasPrefix(name, "text"), strings.HasPrefix(name, "math"),
				OneOf(name, "boxed fbox mbox operatorname boldsymbol bm underline emph rm bf"):
				if arg := strings.TrimLeft(rest, " "); strings.HasPrefix(arg, "{") {
					keep = append(keep, false)
					i += len(rest) - len(arg) + 1
				}
			default:
				b.WriteString(`\` + name)
			}
		default:
			b.WriteByte(c)
		}
	}
	return strings.ReplaceAll(strings.ReplaceAll(b.String(), "^{°}", "°"), "^°", "°")
}

// chargeAt returns the superscript of an ion at the start of s, or "".
func chargeAt(s string) string {
	if n := 1 + DigitsAt(strings.TrimPrefix(s, "{")); ByteAt(s, 0) == '{' && StartsWith(s[n:], "+}", "-}") {
		return s[:n+2]
	}
	return ""
}

// isCurrency tells the dollar sign at s[i] from the start of a formula.
func isCurrency(s string, i int) bool {
	amount := func(t string) bool { return DigitsAt(strings.TrimLeft(t, "-. ")) > 0 }
	_, after, closed := strings.Cut(s[i+1:], "$")
	if !closed {
		return len(s) == 1 || amount(s[i+1:]) && ByteAt(s, i-1) != '$' || IsLetter(ByteAt(s, i+1)) && i == 0
	}
	return amount(s[i+1:]) && DigitsAt(after) > 0
}

var latexSymbols = map[string]string{
	"times": "×", "cdot": "·", "div": "÷", "pm": "±", "mp": "∓", "circ": "°", "degree": "°", "infty": "∞", "approx": "≈",
	"le": "≤", "leq": "≤", "leqslant": "≤", "ge": "≥", "geq": "≥", "geqslant": "≥", "lt": "<", "gt": ">", "ne": "≠",
	"neq": "≠", "in": "∈", "cup": "∪", "cap": "∩", "emptyset": "∅", "varnothing": "∅", "mid": "|", "lvert": "|",
	"rvert": "|", "lbrace": "{", "rbrace": "}", "pi": "π", "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ",
	"theta": "θ", "lambda": "λ", "mu": "μ", "rho": "ρ", "sigma": "σ", "phi": "φ", "varphi": "φ", "omega": "ω",
	"Delta": "Δ", "Omega": "Ω", "pounds": "£", "euro": "€", "yen": "¥", "%": "%", "$": "$", "#": "#", "&": "&", "_": "_",
	"{": "{", "}": "}", "dfrac": `\frac`, "tfrac": `\frac`, "cfrac": `\frac`, "(": "", ")": "", "[": "", "]": "", "!": "",
	"left": "", "right": "", "big": "", "Big": "", "bigl": "", "bigr": "", "displaystyle": "",
	" ": " ", ",": " ", ";": " ", ":": " ", "quad": " ", "qquad": " ",
}
