package prices

import (
	"encoding/csv"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Load reads a price file. The table holds only that file's rates.
func Load(path string) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readCSV(path, f, today())
}

func readCSV(_ string, r io.Reader, day string) (*Table, error) {
	rows, err := csv.NewReader(r).ReadAll()
	if err != nil {
		return nil, err
	}
	t := &Table{}
	for _, row := range rows[min(1, len(rows)):] {
		get := func(name string) string {
			if i := slices.Index(rows[0], name); i >= 0 {
				return row[i]
			}
			return ""
		}
		num := func(name string, blank float64) float64 {
			if v, err := strconv.ParseFloat(get(name), 64); err == nil {
				return v
			}
			return blank
		}
		if get("effective") > day {
			continue
		}
		rate := Rate{
			Provider: get("provider"), Model: get("model"), Input: num("input", 0), CacheWrite: num("cache_write", 0), Output: num("output", 0),
			Efforts: strings.FieldsFunc(get("efforts_supported"), func(r rune) bool { return r == '|' }),
			Retired: get("retired"), Source: get("source"), Date: get("source_date"), Note: get("note"),
		}
		rate.CachedInput = num("cached_input", rate.Input)
		if above := int(num("long_context_threshold", 0)); above > 0 {
			k := num("long_input", 0) / rate.Input
			rate.LongContext = []Tier{{Above: above, Input: num("long_input", 0), CachedInput: k * rate.CachedInput, CacheWrite: k * rate.CacheWrite, Output: num("long_output", 0)}}
		}
		t.put(rate)
	}
	return t, nil
}
