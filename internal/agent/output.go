package agent

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/provider"
	"worthit/prices"
)

// An Output is what an agent printed.
type Output struct {
	Reply   string
	CostUSD *float64      // nil if it gave none that can be true
	Usage   *prices.Usage // likewise
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// ReadOutput takes all of stdout as the reply, unless it is, or ends in a line
// that is, an object such as {"reply": ..., "cost_usd": ..., "usage": ...}. An
// object with a reply and other fields, but neither of those two, is itself the reply.
func ReadOutput(stdout string) Output {
	stdout = strings.TrimRight(strings.TrimPrefix(stdout, "\ufeff"), "\r\n")
	for _, text := range []string{stdout, stdout[strings.LastIndex(stdout, "\n")+1:]} {
		var fields map[string]jsontext.Value
		if json.Unmarshal([]byte(text), &fields, lenient) != nil {
			continue
		}
		reply, cost, usage := fields["reply"], fields["cost_usd"], fields["usage"]
		if reply == nil || len(fields) > 1 && cost == nil && usage == nil {
			continue
		}
		out := Output{Usage: provider.ReadUsage(usage)}
		if json.Unmarshal(reply, &out.Reply, lenient) != nil {
			out.Reply = string(reply)
		}
		if json.Unmarshal(cost, &out.CostUSD) != nil || out.CostUSD != nil && (*out.CostUSD < 0 || *out.CostUSD >= 1e6) {
			out.CostUSD = nil
		}
		return out
	}
	return Output{Reply: stdout}
}
