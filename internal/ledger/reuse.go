package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"worthit/internal/plain"
)

// Reuse says what a run has taken from earlier ledgers. The attempts themselves are in its own.
type Reuse struct {
	Ledgers  []string `json:"ledgers"`
	Attempts int      `json:"attempts"` // once all have been copied

	// SeenAt is the fewest repeats at which a run that gave attempts had finished, or 0. Any other number is a second look.
	SeenAt int `json:"seen_at_repeats,omitzero"`

	// ArmsLeftOut counts the arms of finished results that this run lacks. Each was another chance of a false verdict.
	ArmsLeftOut  int `json:"arms_left_out,omitzero"`
	TasksLeftOut int `json:"tasks_left_out,omitzero"` // that the earlier ledgers have, and this run does not ask alike
}

// SeenAt is the fewest repeats at which some of a run's attempts have been part of a finished result, or 0.
func (s *Settings) SeenAt(finished bool) int {
	switch {
	case s.Reuse != nil && s.Reuse.SeenAt > 0 && finished:
		return min(s.Reuse.SeenAt, s.Repeats)
	case s.Reuse != nil && s.Reuse.SeenAt > 0:
		return s.Reuse.SeenAt
	case finished:
		return s.Repeats
	}
	return 0
}

// StopsAlike reports whether two runs would stop early at the same place, or neither can.
func (s *Settings) StopsAlike(other *Settings) bool {
	return s.StopEarly == other.StopEarly &&
		(!s.StopEarly || s.StopMargin == other.StopMargin && s.StopAgainst == other.StopAgainst && s.Seed == other.Seed)
}

// AgentFiles are digests of the files around an agent at one task.
type AgentFiles struct {
	Folder string `json:"folder,omitempty"` // that it starts with
	Check  string `json:"check,omitempty"`  // the check's words, and the scripts that they name
}

// AgentFilesOf gives those of a task. In a ledger that has none for each task, the whole run's stand in.
func (s *Settings) AgentFilesOf(task string) AgentFiles {
	if s.AgentFiles == nil {
		return AgentFiles{s.Folders, s.CheckDigest}
	}
	return s.AgentFiles[task]
}

// leavesReplyAlone lists the settings that a resume compares and reuse does not. Every other one
// is taken to change the reply, including any added later.
var leavesReplyAlone = []string{
	"stop_early", "stop_margin", "stop_against", "strict_prefix", "grader_cmd", // they act on replies that have come
	"prefix", "reply_field", "arms.system", "arms.template", "arms.prompt", // each task's messages are compared in their place
	"folders", "check_digest", // and so are each task's AgentFiles
}

// ReplyDifferences lists the settings by which an arm of an earlier run could have got other replies than one of
// today's, whatever their names. The messages of each task are the caller's to compare.
// outlasted says whether the arm has, in any earlier ledger, an attempt that either run's --timeout would end.
func ReplyDifferences(old *Settings, was Arm, now *Settings, is Arm, outlasted bool) (list []string) {
	ignore, takesTurns := slices.Clone(leavesReplyAlone), is.Agent != "" || len(is.Tools) > 0 && !is.ToolsNotRun
	if !takesTurns {
		ignore = append(ignore, "max_turns", "reserve")
	}
	// To keep the quick attempts and make the slow ones again would favour the quick. A check has the same limit.
	if !outlasted && now.Check == "" {
		ignore = append(ignore, "timeout_ms")
	}
	reaching := func(s *Settings, arm Arm) []setting {
		// A resume may change these two, since the user then says that it is one experiment.
		wire := []setting{{"arms.base_url", cmp.Or(arm.BaseURL, unset)}, {"arms.stream", fmt.Sprint(arm.Stream)}}
		return slices.Concat(compared(arm, "arms.", ignore), wire, compared(*s, "", ignore))
	}
	after := reaching(now, is)
	for i, before := range reaching(old, was) {
		if before != after[i] {
			list = append(list, before.change(after[i], ""))
		}
	}
	list = append(list, headerDifferences(was, is)...)
	if was.Headers == nil && (len(is.Headers) > 0 || !slices.Equal(typedHeaders(old), typedHeaders(now))) {
		list = append(list, "the release that wrote it did not record headers")
	}
	if takesTurns && is.Agent == "" {
		switch {
		case old.Workspace == "" && slices.Contains(old.Flags, "--workspace"):
			list = append(list, "the release that wrote it did not record the files of --workspace, and they may have changed since")
		case old.Workspace != now.Workspace:
			list = append(list, WorkspaceDiffers)
		}
		if digestsDiffer(old.ToolsDigest, now.ToolsDigest) {
			list = append(list, "the scripts of the tools have changed")
		}
	}
	return list
}

// typedHeaders are those among a run's flags, which have their names and no value.
func typedHeaders(s *Settings) (headers []string) {
	for i := 1; i < len(s.Flags); i++ {
		if s.Flags[i-1] == "--header" {
			headers = append(headers, s.Flags[i])
		}
	}
	return slices.Sorted(slices.Values(headers))
}

// change words how a setting differs from what it is now. of names its arm, or is empty.
func (s setting) change(now setting, of string) string {
	switch {
	case s.key == "arms.tools": // too long to show
		return s.label() + of + " differ"
	case digestOf[s.key] != "":
		return digestOf[s.key] + of + " have changed"
	case s.key == "arms.template" || s.key == "arms.schema":
		return s.label() + of + " differs"
	}
	return fmt.Sprintf("%s%s was %s, and is now %s", s.label(), of, plain.Clip(s.value, 200), plain.Clip(now.value, 200))
}
