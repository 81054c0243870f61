package results

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/secret"
	"worthit/internal/table"
	"worthit/prices"
	"worthit/runner"
)

// This file has what the readers of other tools' logs share.

// logDigest stands for a list of texts.
func logDigest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// pacing are the settings that say how fast a tool ran, and nothing of what it tested.
var pacing = []string{"max_connections", "adaptive_connections", "max_retries", "timeout", "attempt_timeout", "num_concurrent"}

// withSettings adds a trait for each setting that has none yet. Traits are shown in
// names, so those that hold a credential are left out, and an address loses its user, password and query.
func withSettings(traits []Trait, settings logObject) []Trait {
	for _, m := range settings {
		value := jsonText(m.value)
		switch {
		case value == "" || slices.Contains(pacing, m.name) || m.name == "headers" || m.name == "extra_headers":
			continue
		case slices.ContainsFunc(traits, func(t Trait) bool { return t.Name == m.name }):
			continue
		case secret.Fields{m.name: []byte(m.value)}.Credentials() != nil:
			continue
		}
		if u, err := url.Parse(value); err == nil && u.Host != "" {
			value = u.Host + u.Path
		}
		traits = append(traits, Trait{m.name, value})
	}
	return traits
}

// withWholeCounts makes a usage's input include its cached tokens and its output include reasoning. The tools pass on
// each provider's own habit, which has also changed between their versions, so the total that they give decides.
func withWholeCounts(u prices.Usage, total int) prices.Usage {
	cache, reasoning := u.Cached+u.CacheWrite, 0
	if u.Reasoning != nil {
		reasoning = *u.Reasoning
	}
	switch total - u.Input - u.Output {
	case 0:
	case cache:
		u.Input += cache
	case reasoning:
		u.Output += reasoning
	case cache + reasoning:
		u.Input += cache
		u.Output += reasoning
	}
	if cache > u.Input {
		u.Input += cache
	}
	if reasoning > u.Output {
		u.Output += reasoning
	}
	return u
}

// unbilled reports whether an HTTP status says that the model never ran. 408 and 499 come from a proxy that gave up on it.
func unbilled(status int) bool { return status/100 == 4 && status != 408 && status != 499 }

// marks counts the grades of a scorer that gives numbers from 0 to 1.
type marks struct{ full, partial int }

// grade gives a record its outcome and score. Only full marks are correct.
func (m *marks) grade(r *Record, value float64) {
	r.Outcome = runner.Wrong
	switch {
	case value == 1:
		r.Outcome = runner.Correct
		m.full++
	case value > 0:
		r.Score = &value
		m.partial++
	}
}

func (m *marks) note(sink Sink, scorer string) {
	const advice = "only full marks are correct, and --metric score goes by the mean score"
	switch {
	case m.partial > 0 && m.full == 0:
		sink.Note(Note{Caution, fmt.Sprintf("%s gave no attempt full marks; %s", table.Quote(scorer), advice)})
	case m.partial > 0:
		sink.Note(Note{Remark, fmt.Sprintf("%s gave %s part marks; %s", table.Quote(scorer), plain.Count(m.partial, "attempt"), advice)})
	}
}

// sameMean allows for a summary that was rounded.
func sameMean(ours, theirs float64) bool { return math.Abs(ours-theirs) < 1e-4 }

// noteScorer says which scorer was taken, where the user had a choice and made none.
func noteScorer(sink Sink, opts Options, chosen string, all []string) {
	others := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name == chosen })
	if opts.Scorer == "" && len(others) > 0 {
		sink.Note(Note{Remark, fmt.Sprintf("going by %s; --scorer chooses among %s", table.Quote(chosen), table.QuoteAll(all))})
	}
}

func noSuchScorer(f *File, name string, all []string) error {
	hint := "it has none to choose from, so leave out --scorer"
	if len(all) > 0 {
		hint = "it has " + table.QuoteAll(all)
	}
	return errors.New(f.Path + ": --scorer " + table.Quote(name) + " is not in this log\nhint: " + hint)
}

// A nameList holds names once each, in the order that they came.
type nameList struct {
	list []string
	seen map[string]bool
}

func (n *nameList) add(name string) {
	if name == "" || n.seen[name] {
		return
	}
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	n.seen[name] = true
	n.list = append(n.list, name)
}

func joinTexts(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n")
}
