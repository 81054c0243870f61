package meter

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/prices"
)

// A Try is what became of one request.
type Try struct {
	Err        error         // nil if it was answered
	Rejected   bool          // it cannot have been billed
	RetryAfter time.Duration // the wait that the server asked for
	Took       time.Duration
	Model      string // the name that the server returned
	MaxTokens  int    // the cap that was sent
	OverCap    bool   // the server evidently ignored that cap

	Usage    *prices.Usage // nil when the server reported none
	Cost     *Cost         // nil when unknown
	PricedBy string        // "prices_file", "provider" or "table", each winning over the next
}

// A Cost is the price of a request.
type Cost struct {
	USD            float64
	CacheSavingUSD float64 // what prompt caching took off it
	AnyTier        bool    // the tier is not the standard one, and the rate is the user's for no tier in particular
}

// Price goes by the rate of the model that the server named, or else of the
// requested one, at the tier that served the request. listed reports whether the
// table stands for the model there, which it does at every tier if it has the
// standard rate. The cost is nil without usage, or a rate at that tier.
func Price(rates *prices.Table, usage *prices.Usage, served, requested string) (cost *Cost, listed bool) {
	rate, listed := rates.Lookup(served)
	if !listed {
		rate, listed = rates.Lookup(requested)
	}
	if !listed || usage == nil {
		return nil, listed
	}
	at, ok := rates.At(rate, usage.ServiceTier)
	if !ok {
		return nil, rate.ServiceTier == ""
	}
	uncached := *usage
	uncached.Cached = 0
	usd := at.Cost(*usage)
	return &Cost{usd, at.Cost(uncached) - usd, at.ServiceTier == "" && !prices.IsStandardTier(usage.ServiceTier)}, true
}

// price prices a try by the best source that there is. The user's rates for a
// model replace the list prices at every tier, so the two are never compared.
func (c *Client) price(t *Try, reported *float64) {
	own, replaced := Price(c.meter.config.Prices, t.Usage, t.Model, c.setup.Model)
	if own != nil {
		t.Cost, t.PricedBy = own, "prices_file"
		return
	}
	if !replaced {
		t.Cost, _ = Price(prices.Embedded(), t.Usage, t.Model, c.setup.Model)
		t.PricedBy = "table"
	}
	if reported != nil {
		t.Cost, t.PricedBy = cmp.Or(t.Cost, &Cost{}), "provider"
		t.Cost.USD = *reported
	}
}

// serviceTier returns the tier to record for a response that names this one.
func (c *Client) serviceTier(named string) string {
	if asked := c.setup.ServiceTier(); named == "" && !prices.IsStandardTier(asked) {
		named = prices.UnconfirmedPrefix + asked
	}
	return strings.Clone(plain.Cut(c.meter.config.Secrets.Redact(named), 64)) // it is kept longer than the body
}

// Slack is how far a server's count may stray from a cap and still honour it.
func Slack(tokens int) int { return max(4, tokens/50) }

// leastCap is the lowest cap that OpenAI takes. Gateways raise a lower one to it.
const leastCap = 16

// measure describes and prices a try that has ended.
func (c *Client) measure(call *Call, took time.Duration, reply model.Reply, err error) Try {
	limit, coversReasoning := c.model.Cap(call.MaxTokens)
	t := Try{Err: err, Took: took, Model: reply.Model, MaxTokens: limit}
	if fault, ok := errors.AsType[*model.Error](err); ok {
		if t.RetryAfter, t.Rejected = fault.RetryAfter, !fault.Accepted; t.Rejected {
			return t
		}
	}
	if t.Usage = reply.Usage; t.Usage != nil {
		t.Usage.ServiceTier = c.serviceTier(t.Usage.ServiceTier)
	}
	c.price(&t, reply.CostUSD)
	if u := t.Usage; u != nil && limit > 0 {
		capped := u.Output
		if !coversReasoning && u.Reasoning != nil {
			capped -= *u.Reasoning
		}
		t.OverCap = capped > (max(limit, leastCap)+Slack(limit))*c.replies(call)
	}
	return t
}
