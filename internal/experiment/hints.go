package experiment

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/provider"
	"worthit/runner"
)

// isNew reports whether an arm can be sent, and asks for something that no arm of the run does.
func (e *Experiment) isNew(arm runner.Arm) bool {
	request := e.requestOf(arm)
	return request != "" && !slices.ContainsFunc(e.plan.Arms, func(other runner.Arm) bool { return e.requestOf(other) == request })
}

// requestOf is equal for arms that ask the server for the same thing, and "" for one that cannot be sent.
func (e *Experiment) requestOf(arm runner.Arm) string {
	p, err := e.preview(arm)
	if err != nil {
		return ""
	}
	return requestKey(p)
}

// requestKey is the endpoint and the settings, whatever the order of their fields.
func requestKey(p runner.Preview) string {
	settings := jsontext.Value(p.Settings).Clone()
	_ = settings.Format(jsontext.ReorderRawObjects(true)) // if it fails, the order stays
	return p.URL + " " + string(settings)
}

// withEffort gives an arm an effort as the user writes it, where unset stands for none at all.
func withEffort(arm runner.Arm, effort string) runner.Arm {
	if arm.Effort = effort; effort == unsetEffort {
		arm.Effort = ""
	}
	return arm
}

// suggestion matches a flag that a hint says to pass, with its value.
const suggestion = `--(?:(efforts|api|model|provider) ([a-z0-9][\w./-]*(?:,\w+)*)|stream\b)`

// helpful returns a hint without the clauses that suggest a flag with which the
// failed arm would send the same request again, or none. Clauses end in "; ".
func (e *Experiment) helpful(hint string, failed runner.Arm) string {
	pattern := regexp.MustCompile(suggestion)
	return strings.Join(slices.DeleteFunc(strings.Split(hint, "; "), func(clause string) bool {
		return slices.ContainsFunc(pattern.FindAllStringSubmatch(clause, -1), func(m []string) bool { return !e.changes(failed, m[1], m[2]) })
	}), "; ")
}

// changes reports whether a flag leads to requests that can be sent, and that
// differ from the failed arm's and from each other.
func (e *Experiment) changes(failed runner.Arm, flag, values string) bool {
	seen := []string{"", e.requestOf(failed)}
	for value := range strings.SplitSeq(values, ",") {
		arm := failed
		switch flag {
		case "efforts":
			arm = withEffort(arm, value)
		case "api":
			if e.knownToFail(failed, value) {
				return false
			}
			arm.API = value
		case "model":
			arm.Model = value
		case "provider":
			arm.Provider = value
		default:
			arm.Stream = true
		}
		request := e.requestOf(arm)
		if slices.Contains(seen, request) {
			return false
		}
		seen = append(seen, request)
	}
	return true
}

// knownToFail reports whether the run is known to fail on an API, so that a hint
// to use it would only be answered by a hint to go back.
func (e *Experiment) knownToFail(arm runner.Arm, api string) bool {
	if api == provider.Messages {
		return slices.ContainsFunc(e.whole().defaults.noMessages, func(tried runner.Arm) bool { return samePlace(tried, arm) })
	}
	return api == provider.Chat && e.needsMessages(arm)
}
