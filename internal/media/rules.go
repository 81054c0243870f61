package media

import (
	"math"
	"regexp"
	"strings"
	"sync"
)

// A counter returns the tokens of an image.
type counter func(size) int

// A rule is how a family of models counts an image. Where a vendor has
// published two multipliers or limits for a model, most takes the higher.
type rule struct {
	models       string // a pattern for their names
	likely, most counter
}

// The first match wins. The rules come from the vendors' pages, mostly read in
// others' copies, and were not checked against a bill.
var rules = []rule{
	{`gpt-4o-mini`, tiles(2833, 5667), tiles(2833, 5667)},
	{`gpt-4\.1-nano`, patches(32, 1536, 2.46), patches(32, 6144, 2.46)},
	{`gpt-4\.1-mini|\bo4-mini`, patches(32, 1536, 1.62), patches(32, 6144, 1.72)},
	{`gpt-5(\.[1-4])?-nano`, patches(32, 2500, 1.2), patches(32, 10000, 2.46)},
	{`gpt-5(\.[1-4])?-(codex-)?mini`, patches(32, 2500, 1.2), patches(32, 10000, 1.62)},
	{`gpt-4|\bo[13]\b`, tiles(85, 170), tiles(85, 170)},
	{`gpt-5(\.1)?(-chat|-20|$)`, tiles(70, 140), tiles(85, 170)},
	{`gpt-5(\.[1-4])?(-|$)`, patches(32, 2500, 1.2), orTiles(patches(32, 10000, 1.62))},
	{`gpt-[5-9].*-nano`, patches(32, 30000, 1.2), patches(32, 30000, 2.46)},
	{`gpt-[5-9]`, patches(32, 30000, 1.2), orTiles(patches(32, 30000, 1.62))},
	{`claude-3|claude.*-4([-.][0156]\b|-20\d{6}|[:@]|$)`, patches(28, 1568, 1), patches(28, 1640, 784.0/750)}, // once by pixels / 750
	{`claude`, patches(28, 4784, 1), patches(28, 4784, 784.0/750)},
	{`gemini-[12]\b`, crops, atLeast(2304, crops)},
	{`gemini`, func(size) int { return 1120 }, atLeast(2304, crops)},
	{`qwen2|qvq`, patches(28, 16384, 1), atLeast(1280, patches(28, 16384, 1))}, // a server may enlarge a small image
	{`qwen`, patches(32, 16384, 1), atLeast(1280, patches(28, 16384, 1))},
}

var patterns = sync.OnceValue(func() (compiled []*regexp.Regexp) {
	for _, r := range rules {
		compiled = append(compiled, regexp.MustCompile(r.models))
	}
	return compiled
})

func ruleFor(model string) rule {
	model = strings.ToLower(model)
	for i, pattern := range patterns() {
		if pattern.MatchString(model) {
			return rules[i]
		}
	}
	return rule{likely: patches(32, 2500, 1.2), most: worst}
}

func worst(s size) (tokens int) {
	for _, r := range rules {
		tokens = max(tokens, r.most(s))
	}
	return tokens
}

// squares is how many squares of this side cover an image.
func (s size) squares(side int) int { return ((s.w + side - 1) / side) * ((s.h + side - 1) / side) }

// patches counts the squares that cover an image. The server shrinks one that needs more than the limit.
func patches(side, limit int, multiplier float64) counter {
	return func(s size) int { return int(math.Ceil(float64(min(s.squares(side), limit)) * multiplier)) }
}

// tiles is OpenAI's older rule: shrink the long side to 2,048 pixels and the
// short one to 768, and count squares of 512.
func tiles(base, each int) counter {
	return func(s size) int {
		long, short := max(s.w, s.h), min(s.w, s.h)
		if long > 2048 {
			long, short = 2048, (short*2048+long-1)/long
		}
		if short > 768 {
			long, short = (long*768+short-1)/short, 768
		}
		return base + each*size{long, short}.squares(512)
	}
}

// orTiles is for a pattern that may also catch a model which counts tiles, such as gpt-5-pro.
func orTiles(count counter) counter {
	return func(s size) int { return max(count(s), tiles(85, 170)(s)) }
}

// crops is the rule of Gemini before 3: the whole image, and for a larger one
// its squares too, whose side is two thirds of the image's short one.
func crops(s size) int {
	const each = 258
	if max(s.w, s.h) <= 384 {
		return each
	}
	return each * (1 + s.squares(min(max(min(s.w, s.h)*2/3, 256), 768)))
}

func atLeast(tokens int, count counter) counter {
	return func(s size) int { return max(tokens, count(s)) }
}
