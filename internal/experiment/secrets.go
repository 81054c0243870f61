package experiment

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/internal/secret"
	"worthit/runner"
)

// Secrets are all those of the run: the keys in the environment, each arm's
// headers, and the credentials in extra fields, addresses and commands.
func (s *Spec) Secrets() secret.Set {
	arms, variables := append([]ArmSpec{s.Base, s.Judge}, s.Arms...), slices.Clone(s.KeyVars)
	for _, arm := range arms {
		variables = append(variables, arm.KeyEnv)
	}
	secrets := provider.Secrets(variables...).WithKeysIn(s.GraderCmd, s.Check).WithKeysIn(s.Agents...)
	for _, command := range s.Commands {
		secrets = secrets.WithKeysIn(strings.Join(command.Argv, " "))
	}
	for _, arm := range arms {
		secrets = secrets.WithRequest("", arm.Header, arm.Extra).WithKeysIn(arm.BaseURL, arm.Agent).WithKeysIn(arm.Env...)
	}
	return secrets
}

// shareSecrets hands the secrets to the runner, and stores what may be known of them.
func (e *Experiment) shareSecrets(secrets secret.Set) error {
	e.plan.Secrets, e.Settings.KeyVars = secrets.Keys(), secrets.Variables(provider.Secrets())
	for i, arm := range e.plan.Arms {
		if slices.Contains(secret.Fields(arm.Extra).Credentials(), secret.Mask) {
			return keyLeftOut("--extra")
		}
		if strings.Contains(arm.BaseURL, secret.Mask) {
			return keyLeftOut("--base-url")
		}
		e.Settings.Arms[i].Headers = ledger.HeaderDigests(e.comparedHeaders(arm.Header))
	}
	if secret.LacksKey(e.spec.GraderCmd) {
		return keyLeftOut("--grader-cmd")
	}
	if secret.LacksKey(e.spec.Check) {
		return keyLeftOut("--check")
	}
	var ids []string
	for i := range e.plan.Tasks {
		if task := &e.plan.Tasks[i]; ledger.HasKey(task, secrets) {
			ids = append(ids, task.ID)
		}
	}
	if len(ids) > 0 {
		e.spec.Notify(fmt.Sprintf("a key is in the text of %s, and is sent and stored as %s: %s",
			plain.Count(len(ids), "task"), secret.Mask, plain.Clip(plain.List(ids), 200)))
	}
	return nil
}

func keyLeftOut(flag string) error {
	return fmt.Errorf("%s has %s where a key was\nhint: put the key back; a printed command never shows one", flag, secret.Mask)
}

// comparedHeaders are those of an arm that a resume and other shards must repeat.
// A label that every arm sends, such as a job's id, differs from one job to the next.
func (e *Experiment) comparedHeaders(header http.Header) http.Header {
	header = header.Clone()
	maps.DeleteFunc(header, func(name string, values []string) bool {
		return secret.IsLabel(name) && !slices.ContainsFunc(e.plan.Arms, func(arm runner.Arm) bool { return !slices.Equal(arm.Header[name], values) })
	})
	return header
}
