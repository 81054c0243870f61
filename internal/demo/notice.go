package demo

import (
	"regexp"
	"strconv"
	"strings"

	"worthit/runner"
)

// A notice recognises an arm's notice in a message. The zero value finds none.
type notice struct {
	mode    runner.NoticeMode
	pattern *regexp.Regexp
}

func newNotice(n runner.Notice) notice {
	if n.Text == "" {
		return notice{}
	}
	pattern := strings.NewReplacer(`\{ceiling\}`, `(?P<ceiling>\d+)`, `\{left\}`, `(?P<left>\d+)`).
		Replace(regexp.QuoteMeta(strings.ToValidUTF8(n.Text, "\uFFFD")))
	return notice{n.Mode, regexp.MustCompile(`(?:^|\n\n)` + pattern + `$`)}
}

// takeNotice returns a message's content without the notice that ends it, and
// records what that said. An agent may send a tool's result as a user's message.
func (t *turn) takeNotice(n notice, m message) string {
	if n.pattern == nil || m.Role == "user" && !t.forAgent || m.Role == "assistant" {
		return m.Content.text
	}
	match := n.pattern.FindStringSubmatch(m.Content.text)
	if match == nil {
		return m.Content.text
	}
	t.noticeMode, t.noticeTokens = n.mode, 0
	for _, name := range []string{"ceiling", "left"} {
		if i := n.pattern.SubexpIndex(name); i >= 0 {
			t.noticeTokens, _ = strconv.Atoi(match[i])
		}
	}
	return strings.TrimSuffix(m.Content.text, match[0])
}

// The levels of urgency from which the model changes course.
const (
	hurry  = 0.45 // it goes on with little thought
	wrapUp = 0.8  // it answers now, with what it has
)

// urgency is how strongly the model reacts to hearing that tokens are running
// out, from 0 to 1. It is 0 until the model hears that.
func (t *turn) urgency() float64 {
	const low = 200 // tokens left at which a countdown feels like a nudge
	running := t.noticeMode == runner.Countdown && t.noticeTokens > 0 && t.noticeTokens <= low
	if t.noticeMode != runner.Nudge && !running {
		return 0
	}
	return t.roll("reaction").Float64()
}

// restraint returns the share of its wanted reasoning tokens that the model
// spends after what it was told.
func (t *turn) restraint(wanted float64) float64 {
	switch {
	case t.urgency() >= hurry:
		return 0.4
	case t.noticeMode == runner.Upfront:
		const share = 0.92
		// Now and then it keeps count, and leaves room for the answer.
		if room := 0.8 * float64(t.noticeTokens); room > 0 && wanted*share > room && t.roll("count").chance(0.3) {
			return room / wanted
		}
		return share
	case t.noticeMode == runner.Placebo, t.noticeMode == runner.Countdown:
		return 0.96
	}
	return 1
}
