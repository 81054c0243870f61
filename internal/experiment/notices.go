package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/runner"
)

// notices are the usual wordings, in English and in Chinese.
var notices = map[runner.NoticeMode][2]string{
	runner.Upfront: {
		"You have a budget of {ceiling} tokens for this task, reasoning included. If you go over it, nothing is submitted.",
		"本题的预算是 {ceiling} 个 token（含推理）。一旦超出，就无法提交任何答案。",
	},
	runner.Countdown: {
		"[Budget: {left} of {ceiling} tokens left. At zero, nothing is submitted.]",
		"［预算：{ceiling} 个 token 还剩 {left} 个。用完就无法提交任何答案。］",
	},
	runner.Nudge: {
		"[Budget: only {left} tokens are left. Wrap up now and give your best final answer.]",
		"［预算：只剩 {left} 个 token。请立即收尾，给出你最有把握的最终答案。］",
	},
	runner.Placebo: {"Keep your reasoning and your reply brief.", "推理和回复都请尽量简短。"},
}

// upfrontTotal is the upfront notice for a ceiling that counts input too.
var upfrontTotal = [2]string{
	"You have a budget of {ceiling} tokens for this task, counting your reasoning and each turn's input. If you go over it, nothing is submitted.",
	"本题的预算是 {ceiling} 个 token（含推理和每一轮的输入）。一旦超出，就无法提交任何答案。",
}

// ParseNotice reads the name of a notice mode.
func ParseNotice(name string) (runner.NoticeMode, error) {
	if _, ok := notices[runner.NoticeMode(name)]; !ok {
		return "", fmt.Errorf("unknown notice %q\nhint: the notices are upfront, countdown, nudge and placebo; the control arm is always added", name)
	}
	return runner.NoticeMode(name), nil
}

// SplitWording reads MODE=TEXT, and gives no mode where it finds none. A bare
// wording is for the only notice in used, unless it starts like a mistyped MODE=.
func SplitWording(given string, used []runner.NoticeMode) (mode runner.NoticeMode, wording string) {
	name, wording, _ := strings.Cut(given, "=")
	mode, err := ParseNotice(name)
	if err != nil && len(used) == 1 && (name == given || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "") {
		return used[0], given
	}
	return mode, wording
}

// wordNotices gives each arm's notice its text: the arm's own, the run's
// rewording, or else the usual one.
func (e *Experiment) wordNotices() error {
	var used []runner.NoticeMode
	for _, arm := range e.plan.Arms {
		if mode := arm.Notice.Mode; mode != "" && !slices.Contains(used, mode) {
			used = append(used, mode)
		}
	}
	reworded := map[runner.NoticeMode]string{}
	for _, given := range e.spec.NoticeTexts {
		mode, wording := SplitWording(given, used)
		if !slices.Contains(used, mode) || strings.TrimSpace(wording) == "" {
			return fmt.Errorf("--notice-text %q rewords no notice of this run\nhint: write MODE=TEXT, with a mode from --notice", plain.Clip(given, 40))
		}
		reworded[mode] = wording
	}
	for i := range e.plan.Arms {
		if notice := &e.plan.Arms[i].Notice; notice.Mode != "" {
			usual := notices[notice.Mode]
			if notice.Mode == runner.Upfront && e.plan.MeterInput {
				usual = upfrontTotal
			}
			notice.Text = cmp.Or(notice.Text, reworded[notice.Mode], usual[e.language()])
		}
	}
	return nil
}

// language indexes notices: Chinese when most of the tasks are.
func (e *Experiment) language() int {
	chinese := 0
	for _, t := range e.plan.Tasks {
		if t.Chinese() {
			chinese++
		}
	}
	if 2*chinese > len(e.plan.Tasks) {
		return 1
	}
	return 0
}
