package prices

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestServiceTiers(t *testing.T) {
	const file = "model,service_tier,input,output,effective\n" +
		"m,Flex,1,1,\nm,default,2,2,\nm,priority,5,5,2026-06-01\nm,priority,4,4,\nm,flex,9,9,2030-01-01\n"
	rate := mustLookup(t, mustRead(t, file, testDay), "m")
	for tier, want := range map[string]float64{"": 2, "standard": 2, "on_demand": 2, "FLEX": 1, "priority": 5, "fast": 5, "scale": 0, "batch": 0} {
		if got, ok := rate.At(tier); got.Input != want || ok != (want > 0) {
			t.Errorf("%q: input %g, want %g", tier, got.Input, want)
		}
	}
	for text, want := range map[string]string{
		"m,,2,2\nm,flex,1,1\nm,flex,3,3": `p:4: "m" already has a price, on line 3`,
		"m,,2,2\nm,standard,1,1":         "already has a price",
	} {
		if _, err := read("p", strings.NewReader("model,service_tier,input,output\n"+text), testDay); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileWithOneRateForAModel(t *testing.T) {
	own := mustRead(t, "model,service_tier,input,output,effective\nplain,,2,2,\nflex,flex,9,9,\nflex,flex,1,1,2026-01-01\n"+
		"both,,2,2,\nboth,flex,1,1,\ntwo,flex,9,9,\ntwo,priority,4,4,\ntwo,flex,1,1,2026-01-01\n", testDay)
	for model, want := range map[string][4]float64{"plain": {2, 2, 2, 2}, "flex": {0, 1, 1, 0}, "both": {2, 1, 0, 0}, "two": {0, 1, 0, 4}} {
		for i, tier := range []string{"", "flex", UnconfirmedPrefix + "flex", "priority"} {
			if got, ok := own.At(mustLookup(t, own, model), tier); got.Input != want[i] || ok != (want[i] > 0) {
				t.Errorf("%s at %q: input %g, want %g", model, tier, got.Input, want[i])
			}
		}
	}
	for _, rate := range Embedded().Rates() {
		if _, ok := Embedded().At(rate, "scale"); ok {
			t.Errorf("the built-in table prices %s at a tier that it does not list", rate.Model)
		}
	}
}

func TestEmbeddedTiersKeepTheirPlaceOverTime(t *testing.T) {
	u := Usage{Input: 1000, Output: 1000}
	for _, day := range []string{testDay, "2027-01-01"} {
		for _, standard := range mustRead(t, embeddedCSV, day).Rates() {
			for _, at := range standard.ServiceTiers {
				ratio := at.Cost(u) / standard.Cost(u)
				if cheap := at.ServiceTier == "flex"; cheap && (ratio < 0.49 || ratio > 1) || !cheap && ratio < 1.5 || at.Source == "" {
					t.Errorf("on %s, %s costs %g times as much at %s", day, standard.Model, ratio, at.ServiceTier)
				}
			}
		}
	}
}

func TestLiteLLMServiceTiers(t *testing.T) {
	rate := mustLookup(t, mustRead(t, `{"m": {"input_cost_per_token": 2e-6, "cache_read_input_token_cost": 2e-7, "output_cost_per_token": 1e-5,
		"input_cost_per_token_above_200k_tokens": 4e-6, "output_cost_per_token_above_200k_tokens": 1.5e-5,
		"input_cost_per_token_flex": 1e-6, "output_cost_per_token_flex": 5e-6,
		"input_cost_per_token_priority": 4e-6, "cache_read_input_token_cost_priority": 5e-7, "output_cost_per_token_priority": 2e-5,
		"input_cost_per_token_above_200k_tokens_priority": 9e-6}}`, testDay), "m")
	const source = "LiteLLM (p)"
	want := []Rate{
		{Model: "m", ServiceTier: "flex", Input: 1, CachedInput: 0.1, Output: 5, Source: source, LongContext: []Tier{{Above: 200000, Input: 2, CachedInput: 0.2, Output: 7.5}}},
		{Model: "m", ServiceTier: "priority", Input: 4, CachedInput: 0.5, Output: 20, Source: source, LongContext: []Tier{{Above: 200000, Input: 9, CachedInput: 1.125, Output: 30}}},
	}
	if diff := cmp.Diff(want, rate.ServiceTiers); diff != "" {
		t.Error(diff)
	}
}

func TestCacheWritesKeptForAnHour(t *testing.T) {
	u := Usage{Input: 1000, CacheWrite: 900, CacheWriteHour: 600}
	for text, micros := range map[string]float64{
		"model,input,cache_write,output\nm,4,5,1":                                                                              100*4 + 300*5 + 600*8,
		"model,input,output\nm,4,1":                                                                                            400*4 + 600*8,
		"model,input,cache_write,cache_write_1h,output\nm,4,5,7,1":                                                             100*4 + 300*5 + 600*7,
		"model,input,output,long_context_threshold,long_input,long_output\nm,4,1,500,10,2":                                     400*10 + 600*20,
		`{"m": {"input_cost_per_token": 4e-6, "output_cost_per_token": 0, "cache_creation_input_token_cost_above_1hr": 9e-6}}`: 400*4 + 600*9,
	} {
		if got := mustLookup(t, mustRead(t, text, testDay), "m").Cost(u); math.Abs(got*1e6-micros) > 1e-6 {
			t.Errorf("%q: %g USD, want %g", text, got, micros/1e6)
		}
	}
}
