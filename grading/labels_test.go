package grading

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func casesOf(question string, truths ...string) (cases []Case) {
	for i, truth := range truths {
		cases = append(cases, Case{Question: fmt.Sprintf("%s\n\nText: number %d", question, i), Answer: []string{truth}})
	}
	return cases
}

func TestLabels(t *testing.T) {
	three := []string{"billing", "shipping", "technical"}
	var intents, rows []string
	for i := range 77 {
		intents = append(intents, fmt.Sprintf("intent_%c%c", 'a'+i/26, 'a'+i%26))
	}
	for i := range 500 {
		rows = append(rows, intents[i*i%500%77], intents[i%77])
	}
	for name, tc := range map[string]struct {
		cases []Case
		want  []string
	}{
		"after a colon":    {casesOf("Give one label: billing, shipping, technical.", "billing", "shipping", "billing"), three},
		"in a sentence":    {casesOf("Classify the ticket as Billing, Shipping or technical in one word.", "billing", "shipping"), three},
		"in brackets":      {casesOf("Name the queue (billing/shipping/technical).", "billing", "shipping"), three},
		"in quotes":        {casesOf(`Reply "billing", "shipping" or "technical".`, "billing"), three},
		"one to a line":    {casesOf("Labels:\nbilling\nshipping\ntechnical", "shipping", "billing"), three},
		"described":        {casesOf("Pick one.\n- **billing**: charges, refunds\n- shipping - late parcels\n- technical (bugs)\nBe brief.", "billing", "shipping"), three},
		"a denied label":   {casesOf("Is this email spam or not spam?", "not spam"), []string{"not spam", "spam"}},
		"many intents":     {casesOf("What is the intent?", rows[:500]...), intents},
		"yes and no":       {casesOf("Is it paid?", "yes", "no"), []string{"no", "yes"}},
		"twins":            {casesOf("Which?", "re-sign", "resign", "re-sign", "resign"), []string{"re-sign", "resign"}},
		"free answers":     {casesOf("Name the capital.", "Oslo", "Lima", "Rome", "Oslo"), nil},
		"numbers":          {casesOf("Rate it 1, 2 or 3.", "1", "2", "1", "2"), nil},
		"dates":            {casesOf("When?", "2027-01-01", "2027-01-02", "2027-01-01", "2027-01-02"), nil},
		"option letters":   {casesOf("Which?\nA) x\nB) y", "A", "B", "A", "B"), nil},
		"another grader":   {[]Case{{Answer: []string{"yes"}, Grader: "contains"}, {Answer: []string{"no"}}}, nil},
		"lists of its own": {slices.Concat(casesOf("Oslo or Bergen?", "Oslo"), casesOf("Lima or Cusco?", "Lima")), nil},
		"no cases":         {},
	} {
		if got := Labels(slices.Values(tc.cases)); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestLabelsStopEarly(t *testing.T) {
	for _, truth := range []func(int) string{func(i int) string { return fmt.Sprint("name ", i) }, func(i int) string { return fmt.Sprint(i % 2) }} {
		read := 0
		got := Labels(func(yield func(Case) bool) {
			for read < 1e6 && yield(Case{Answer: []string{truth(read)}}) {
				read++
			}
		})
		if got != nil || read > 2000 {
			t.Errorf("got %q after %d cases", got, read)
		}
	}
}

// Each reply is graded against every label: it is correct for the one that it gives, and for no other.
func TestLabelGiven(t *testing.T) {
	labels := []string{"Billing - Refund", "IT", "billing", "card_arrival", "it", "no", "not spam", "re-sign", "resign", "shipping", "spam", "yes"}
	prompt := "Sort the ticket.\n- " + strings.Join(labels, ": what it covers\n- ") + "\n\nTicket: late box\nLabel: shipping\n\nTicket: two fees\nLabel:"
	for reply, want := range map[string]string{
		"billing": "billing", "**BILLING**.": "billing", "Card arrival": "card_arrival", "CardArrival": "card_arrival", "billing/refund": "Billing - Refund",
		"Label: shipping": "shipping", "Answer: Not spam": "not spam", "This email is not spam.": "not spam", "Yes, it was paid.": "yes", "Nope": "no",
		"IT": "IT", "it": "it", "It": "", "Re-sign": "re-sign", "re sign": "",
		"billing\n\nThe customer was charged twice, and shipping went well.": "billing",
		"Category: shipping\nReason: the parcel is late.":                    "shipping",
		"The parcel is late.\n\nshipping":                                    "shipping",
		"billing\n\nActually, it is shipping.":                               "shipping",
		"billing or shipping":                                                "", "billing\nshipping": "", "billing\nor maybe shipping": "", "billing (shipping)": "", "payments": "",
		"billing, but it could also be a shipping problem": "",
	} {
		for _, truth := range labels {
			for _, question := range []string{"", prompt} {
				v := Grade(Case{Reply: reply, Question: question, Answer: []string{truth}, Labels: labels, PrefixNotAsked: true, StrictPrefix: true})
				if v.Correct != (truth == want) || v.Label != want || v.PrefixMissing || want != "" && v.NoAnswer {
					t.Errorf("%q against %q, prompt %t: %+v", reply, truth, question != "", v)
				}
			}
		}
	}
}
