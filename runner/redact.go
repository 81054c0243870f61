package runner

import (
	"context"
	"slices"

	"worthit/internal/secret"
)

// secrets are those of every arm, and the plan's further ones.
func (p *Plan) secrets() secret.Set {
	s := secret.Set{}.With(p.Secrets...)
	for _, arm := range p.Arms {
		s = arm.withSecrets(s)
	}
	return s
}

func (a *Arm) withSecrets(s secret.Set) secret.Set {
	return s.WithRequest(a.APIKey, a.Header, a.Extra).WithKeysIn(a.BaseURL, a.Agent).WithKeysIn(a.Env...)
}

// redact takes the secrets out of a record that has been graded, and notes
// whether its verdict could be reached again from what is left.
func (a *attempt) redact(ctx context.Context) {
	r, redact := &a.record, a.secrets.Redact
	changed := false
	clean := func(text *string) {
		was := *text
		*text = redact(was)
		changed = changed || *text != was
	}
	for i := range r.Rounds {
		round := &r.Rounds[i]
		clean(&round.Text)
		for j := range round.Calls {
			clean(&round.Calls[j].Name)
			clean(&round.Calls[j].Arguments)
			clean(&round.Calls[j].Result)
		}
	}
	changed = changed && gradesCalls(a.task) // in any other task the answer is in the reply
	if clean(&r.Reply); changed {
		again := *r
		a.plan.Grade(ctx, a.task, &again)
		r.Redacted = again.Outcome != r.Outcome || again.Extracted != r.Extracted
	}
	r.Redacted = r.Redacted || slices.ContainsFunc(a.task.Answer, func(truth string) bool { return redact(truth) != truth })
	r.Reasoning, r.Reason, r.Extracted = redact(r.Reasoning), redact(r.Reason), redact(r.Extracted)
}
