package prices

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"worthit/internal/table"
)

var (
	modelNames  = []string{"model", "model_name", "name"}
	inputNames  = []string{"input", "input_price"}
	cachedNames = []string{"cached_input", "cached", "cache_read"}
	writeNames  = []string{"cache_write", "cache_creation"}
	outputNames = []string{"output", "output_price"}
)

const columnsHint = "a price file has the columns model,input,cached_input,output, in USD per million tokens"

// Load reads a price file: CSV with the columns model, input, cached_input and output in USD per million tokens, or
// LiteLLM's model_prices_and_context_window.json. The table holds only that file's rates, as they stand today (UTC).
func Load(path string) (*Table, error) { return read(path, nil, today()) }

// read is Load for the rates in force on a given day. If r is nil, it opens the named file.
func read(name string, r io.Reader, day string) (*Table, error) {
	l := &loader{name: name, day: day, table: Table{index: map[string]int{}}, lines: map[[2]string]int{}, since: map[string]string{}}
	options := table.Options{Need: [][]string{modelNames, inputNames, outputNames}, Hint: columnsHint}
	if err := table.Read(name, r, options, l.add); err != nil {
		return nil, err
	}
	if len(l.table.rates) == 0 {
		return nil, fmt.Errorf("%s: no chat model has a price in force\nhint: %s", name, columnsHint)
	}
	if l.liteLLM {
		l.table.addVendorNames()
	}
	return &l.table, nil
}

// A loader builds the table of one file. Days are YYYY-MM-DD, so they compare as text.
type loader struct {
	name, day string
	table     Table
	lines     map[[2]string]int // the line of each model and effective day
	since     map[string]string // the effective day of each model's rate in table
	liteLLM   bool
}

func (l *loader) add(row *table.Row) error {
	if row.Key != "" && row.Get("input", "output").Kind == table.Missing {
		l.liteLLM = true
		l.addLiteLLM(row)
		return nil
	}
	rate, effective := readRate(row), readDay(row, "effective")
	if err := row.Err(); err != nil {
		return err
	}

	name := strings.ToLower(rate.Model)
	if line, seen := l.lines[[2]string{name, effective}]; seen {
		return fmt.Errorf("%s already has a price, on line %d\nhint: keep one row, or give the newer one a day in a column named effective", table.Quote(rate.Model), line)
	}
	l.lines[[2]string{name, effective}] = row.Line
	if l.since[name] <= effective && effective <= l.day {
		l.since[name] = effective
		l.table.put(rate)
	}
	return nil
}

func readRate(row *table.Row) Rate {
	text := func(names ...string) string { return strings.TrimSpace(row.Get(names...).Text()) }
	rate := Rate{
		Provider: text("provider"), Model: cmp.Or(text(modelNames...), row.Key),
		Source: text("source"), Date: text("source_date", "date"), Note: text("note"),
	}
	switch strings.ToLower(rate.Model) {
	case "":
		row.Failf("this row names no model")
	case "total", "sum", "average":
		row.Failf("%s is not a model\nhint: remove the row of totals", table.Quote(rate.Model))
	}
	for _, efforts := range row.Get("efforts_supported", "efforts").Texts() {
		rate.Efforts = append(rate.Efforts, strings.FieldsFunc(efforts, func(r rune) bool { return strings.ContainsRune("|, ", r) })...)
	}
	// A misnamed cached_input would bill cached tokens at the full rate.
	if row.Get(cachedNames...).Kind == table.Missing {
		for _, name := range row.Names() {
			if strings.Contains(strings.ToLower(name), "cach") && name != row.Get(writeNames...).Name {
				row.Failf("the column %s is unknown\nhint: did you mean \"cached_input\"?", table.Quote(name))
			}
		}
	}
	rate.setBaseTier(readTier(row, row.Get))
	rate.Retired = readDay(row, "retired")
	rate.LongContext = readLongContext(row, rate.baseTier())
	return rate
}

// A getter looks up a field of a row, or of an object in it.
type getter func(names ...string) table.Value

func readTier(row *table.Row, get getter) (t Tier) {
	needed := func(names []string) float64 {
		v := get(names...)
		if v.Blank() {
			row.Failf("there is no %s price\nhint: give it in USD per million tokens; 0 means free", names[0])
		}
		return readPrice(row, v, 0)
	}
	t.Input, t.Output = needed(inputNames), needed(outputNames)
	t.CachedInput = readPrice(row, get(cachedNames...), t.Input)
	t.CacheWrite = readPrice(row, get(writeNames...), 0)
	t.Reasoning = readPrice(row, get("reasoning_output"), 0)
	return t
}

// readLongContext reads the columns of one long tier, or the list of tiers in a Rate's own JSON.
func readLongContext(row *table.Row, base Tier) []Tier {
	var tiers []Tier
	for _, item := range row.Get("long_context").Items() {
		tier := readTier(row, item.Get)
		tier.Above = readThreshold(row, item.Get("above"))
		tiers = append(tiers, tier)
	}

	switch above, input, output := row.Get("long_context_threshold"), row.Get("long_input"), row.Get("long_output"); {
	case above.Blank() != input.Blank() || above.Blank() != output.Blank():
		row.Failf("long_context_threshold, long_input and long_output go together\nhint: fill in all three, or none")
	case !above.Blank():
		tiers = append(tiers, base.scaled(readThreshold(row, above), readPrice(row, input, 0), readPrice(row, output, 0)))
	}
	return sortTiers(tiers)
}

func readThreshold(row *table.Row, v table.Value) int {
	tokens, err := v.Int()
	row.Fail(err)
	if tokens <= 0 {
		row.Failf("%s is %d, and must be a number of tokens above 0", table.Quote(v.Name), tokens)
	}
	return tokens
}

// Prices outside these bounds, in USD per million tokens, are in some other unit.
const minPrice, maxPrice = 1e-4, 1e6

func readPrice(row *table.Row, v table.Value, ifBlank float64) float64 {
	if v.Blank() {
		return ifBlank
	}
	price, err := v.Float()
	switch {
	case err != nil:
		row.Fail(err)
	case price < 0:
		row.Failf("%s is %g, and a price cannot be negative", table.Quote(v.Name), price)
	case price > maxPrice || (0 < price && price < minPrice):
		row.Failf("%s is %g, which is no price for a million tokens\nhint: give USD per million tokens, not per token", table.Quote(v.Name), price)
	}
	return max(price, 0) // -0 would print as such
}

func readDay(row *table.Row, name string) string {
	v := row.Get(name)
	day := strings.TrimSpace(v.Text())
	if day != "" && !isDay(day) {
		row.Failf("%s is %s, which is not a day\nhint: write it as YYYY-MM-DD", table.Quote(v.Name), table.Quote(day))
	}
	return day
}

func isDay(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// scaled returns a long-context tier in which the cache and reasoning rates keep their ratio to input and output,
// which is how the vendors set them.
func (t Tier) scaled(above int, input, output float64) Tier {
	long := Tier{Above: above, Input: input, CachedInput: input, Output: output}
	if t.Input > 0 {
		long.CachedInput = tidy(t.CachedInput * input / t.Input)
		long.CacheWrite = tidy(t.CacheWrite * input / t.Input)
	}
	if t.Output > 0 {
		long.Reasoning = tidy(t.Reasoning * output / t.Output)
	}
	return long
}

func sortTiers(tiers []Tier) []Tier {
	return slices.SortedStableFunc(slices.Values(tiers), func(a, b Tier) int { return cmp.Compare(a.Above, b.Above) })
}

// tidy rounds away the last bits of a product, so that 0.3 does not print as 0.30000000000000004.
func tidy(price float64) float64 {
	price, _ = strconv.ParseFloat(strconv.FormatFloat(price, 'g', 12, 64), 64)
	return price
}
