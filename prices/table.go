package prices

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Table maps model names to rates. It is safe for concurrent use, and a nil Table lists nothing.
// The slices inside the rates that it returns are shared: do not change them.
type Table struct {
	rates []Rate
	index map[string]int // by lower-case name
	own   bool           // it says what the user pays, and not what the vendors list
}

//go:embed rates.csv
var embeddedCSV string

const embeddedName = "the built-in table"

var embedded = sync.OnceValue(func() *Table {
	t, err := read(embeddedName, strings.NewReader(embeddedCSV), today())
	if err != nil {
		panic(err) // the tests parse this file
	}
	return t
})

// Embedded returns the list prices that ship with the program, as they stand on the day (UTC) of the first call.
// The model "demo" has a simulated rate. A name such as gemini-flash-latest has none, since the model behind it
// changes. A retired name that the vendor still serves with another model has that model's rate.
func Embedded() *Table { return embedded() }

func today() string { return time.Now().UTC().Format(time.DateOnly) }

// Rates returns what [Table.Lookup] does for every model, in the order of the table's file.
func (t *Table) Rates() []Rate {
	if t == nil {
		return nil
	}
	return slices.Clone(t.rates)
}

// Lookup returns the standard rate of a model, whatever the case of its name. A row with exactly that name wins. Failing
// that, a dated snapshot (gpt-5.4-2026-03-05) is the model that it was taken from, and a gateway's name (openai/gpt-5.4) is
// that vendor's model. Nothing else matches: gpt-5.4-pro is not gpt-5.4. If a file prices a model only at other service
// tiers, the rate is that of the first of them, and its ServiceTier says so.
func (t *Table) Lookup(model string) (Rate, bool) {
	if t == nil {
		return Rate{}, false
	}
	name := strings.ToLower(strings.TrimSpace(model))
	if r, ok := t.find(name); ok {
		return r, true
	}
	if at := snapshotDate().FindStringIndex(name); at != nil {
		return t.find(name[:at[0]])
	}
	return Rate{}, false
}

// At is [Rate.At] for a rate of this table. In a table from [Load], a model with a single rate is priced as the user
// wrote it: a rate that names no tier holds at every tier, and one that names a tier holds where that is unconfirmed.
func (t *Table) At(rate Rate, serviceTier string) (Rate, bool) {
	if t != nil && t.own && len(rate.ServiceTiers) == 0 {
		if rate.ServiceTier == "" {
			return rate, true
		}
		if at, ok := rate.At(strings.TrimPrefix(serviceTier, UnconfirmedPrefix)); ok {
			return at, true
		}
	}
	return rate.At(serviceTier)
}

var snapshotDate = sync.OnceValue(func() *regexp.Regexp {
	const year, month, day = `20[2-9]\d`, `(0[1-9]|1[0-2])`, `(0[1-9]|[12]\d|3[01])`
	return regexp.MustCompile(`[-@]((` + year + `-?)?` + month + `-?` + day + `|` + month + `-` + year + `|2[3-9]` + month + `)$`)
})

func (t *Table) find(name string) (Rate, bool) {
	if i, ok := t.index[name]; ok {
		return t.rates[i], true
	}
	prefix, bare, ok := strings.Cut(name, "/")
	if !ok {
		return Rate{}, false
	}
	vendor := vendorOf(prefix)
	names := []string{vendor + "/" + bare, bare}
	if vendor == "anthropic" {
		// Gateways write claude-sonnet-4.6 for claude-sonnet-4-6.
		names = append(names, strings.ReplaceAll(bare, ".", "-"))
	}
	for _, name := range names {
		// A user's row that names no provider holds for any.
		if i, ok := t.index[name]; ok && vendorOf(cmp.Or(strings.ToLower(t.rates[i].Provider), prefix)) == vendor {
			return t.rates[i], true
		}
	}
	return Rate{}, false
}

// vendorAliases maps the names that gateways give a vendor to the one in our table. Gemini's own API says
// models/gemini-3.8-flash.
var vendorAliases = map[string]string{
	"x-ai": "xai", "google": "gemini", "models": "gemini", "moonshotai": "moonshot", "qwen": "dashscope", "alibaba": "dashscope",
}

func vendorOf(prefix string) string { return cmp.Or(vendorAliases[prefix], prefix) }

// put adds a rate, in place of any other for its model.
func (t *Table) put(r Rate) {
	name := strings.ToLower(r.Model)
	if i, ok := t.index[name]; ok {
		t.rates[i] = r
		return
	}
	t.index[name] = len(t.rates)
	t.rates = append(t.rates, r)
}
