package main

import (
	"strconv"
	"testing"
)

func TestVolumesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int{
		"2M": 2e6, "2m": 2e6, "2 M": 2e6, "500k": 5e5, "1.1M": 1_100_000, "1.234K": 1234, ".5M": 5e5, "1B": 1e9,
		"2,000,000": 2e6, "2_000_000": 2e6, "2,500k": 2_500_000, "2e6": 2e6, "2e+06": 2e6, "010": 10, "1": 1,
		// These are refused. Some mean another number in another country.
		"1,5M": 0, "500.000": 0, "2.000.000": 0, "20,00": 0, "0,500": 0, "2.5": 0, "0": 0, "-2M": 0, "2MM": 0, "M": 0, "": 0,
		"NaN": 0, "Inf": 0, "0x10": 0, "1e13": 0, "1e999": 0,
	} {
		var got int
		if err := parseVolume(&got)(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestValuesAndMargins(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]float64{"0.50": 0.5, "$0.50": 0.5, ".5": 0.5, "0.001": 0.001, "1,200": 1200, "2k": 2000, "5e-05": 0.00005} {
		var got float64
		if err := parseDollars(&got)(text); err != nil || got != want {
			t.Errorf("--value %s gives %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]float64{"5": 0.05, "5%": 0.05, "0.7": 0.007, "14": 0.14} {
		var got float64
		if err := parsePoints(&got)(text); err != nil || got != want {
			t.Errorf("--margin %s gives %v, %v", text, got, err)
		}
	}
}

func FuzzVolume(f *testing.F) {
	for _, seed := range []string{"2M", "1,000", "1.5k", "2e6", "1_0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var n, again int
		if parseVolume(&n)(text) != nil {
			return
		}
		if err := parseVolume(&again)(strconv.Itoa(n)); err != nil || n < 1 || again != n {
			t.Errorf("%q gives %d, which gives %d, %v", text, n, again, err)
		}
	})
}
