package prices

import (
	"cmp"
	"errors"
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

	tableOptions = table.Options{Need: [][]string{modelNames, inputNames, outputNames}, Hint: columnsHint}
)

const columnsHint = "a price file has the columns model,input,cached_input,output, in USD per million tokens"

// Load reads a price file: CSV with the columns model, input, cached_input and output in USD per million tokens, or
// LiteLLM's model_prices_and_context_window.json. The table holds only that file's rates, as they stand today (UTC).
func Load(path string) (*Table, error) {
	l := newLoader(path, today())
	return l.finish(table.ReadFile(path, tableOptions, l.add))
}

// read is Load for the rates in force on a given day.
func read(name string, r io.Reader, day string) (*Table, error) {
	l := newLoader(name, day)
	return l.finish(table.Read(name, r, tableOptions, l.add))
}

// A loader builds the table of one file. Days are YYYY-MM-DD, so they compare as text.
type loader struct {
	name, day string
	table     Table
	lines     map[[2]string]int // the line of each model and effective day
	since     map[string]string // the effective day of each model's rate in table
	liteLLM   bool
}

func newLoader(name, day string) *loader {
	return &loader{name: name, day: day, table: Table{index: map[string]int{}}, lines: map[[2]string]int{}, since: map[string]string{}}
}

func (l *loader) finish(err error) (*Table, error) {
	if err != nil {
		return nil, err
	}
	if len(l.table.rates) == 0 {
		return nil, fmt.Errorf("%s: no chat model has a price in force\nhint: %s", l.name, columnsHint)
	}
	if l.liteLLM {
		l.table.addVendorNames()
	}
	return &l.table, nil
}

func (l *loader) add(row *table.Row) error {
	if row.Key != "" && row.Get("input", "output").Kind == table.Missing {
		l.liteLLM = true
		return l.addLiteLLM(row)
	}
	rate, err := readRate(row)
	if err != nil {
		return err
	}
	effective, err := readDay(row.Get("effective"))
	if err != nil {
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

func readRate(row *table.Row) (Rate, error) {
	text := func(names ...string) string { return strings.TrimSpace(row.Get(names...).Text()) }
	rate := Rate{
		Provider: text("provider"), Model: text(modelNames...),
		Source: text("source"), Date: text("source_date", "date"), Note: text("note"),
	}
	if rate.Model == "" {
		rate.Model = row.Key
	}
	if rate.Model == "" {
		return Rate{}, errors.New("this row names no model")
	}
	if slices.Contains([]string{"total", "sum", "average"}, strings.ToLower(rate.Model)) {
		return Rate{}, fmt.Errorf("%s is not a model\nhint: remove the row of totals", table.Quote(rate.Model))
	}
	for _, efforts := range row.Get("efforts_supported", "efforts").Texts() {
		rate.Efforts = append(rate.Efforts, strings.FieldsFunc(efforts, func(r rune) bool { return strings.ContainsRune("|, ", r) })...)
	}
	if err := checkCacheColumns(row); err != nil {
		return Rate{}, err
	}
	base, err := readTier(row.Get)
	if err != nil {
		return Rate{}, err
	}
	rate.setBaseTier(base)
	if rate.Retired, err = readDay(row.Get("retired")); err != nil {
		return Rate{}, err
	}
	rate.LongContext, err = readLongContext(row, base)
	return rate, err
}

// checkCacheColumns refuses a misnamed cached_input, which would otherwise bill cached tokens at the full rate.
func checkCacheColumns(row *table.Row) error {
	if row.Get(cachedNames...).Kind != table.Missing {
		return nil
	}
	for _, name := range row.Names() {
		if strings.Contains(strings.ToLower(name), "cach") && name != row.Get(writeNames...).Name {
			return fmt.Errorf("the column %s is unknown\nhint: did you mean \"cached_input\"?", table.Quote(name))
		}
	}
	return nil
}

// A getter looks up a field of a row, or of an object in it.
type getter func(names ...string) table.Value

func readTier(get getter) (Tier, error) {
	var t Tier
	for _, f := range []struct {
		names  []string
		price  *float64
		needed bool
	}{
		{inputNames, &t.Input, true},
		{outputNames, &t.Output, true},
		{cachedNames, &t.CachedInput, false},
		{writeNames, &t.CacheWrite, false},
		{[]string{"reasoning_output"}, &t.Reasoning, false},
	} {
		var err error
		if v := get(f.names...); !v.Blank() {
			*f.price, err = readPrice(v)
		} else if f.needed {
			err = fmt.Errorf("there is no %s price\nhint: give it in USD per million tokens; 0 means free", f.names[0])
		}
		if err != nil {
			return Tier{}, err
		}
	}
	if get(cachedNames...).Blank() {
		t.CachedInput = t.Input
	}
	return t, nil
}

// readLongContext reads the columns of one long tier, or the list of tiers in a Rate's own JSON.
func readLongContext(row *table.Row, base Tier) ([]Tier, error) {
	var tiers []Tier
	for _, item := range row.Get("long_context").Items() {
		tier, err := readTier(item.Get)
		if err == nil {
			tier.Above, err = readThreshold(item.Get("above"))
		}
		if err != nil {
			return nil, err
		}
		tiers = append(tiers, tier)
	}

	columns := []table.Value{row.Get("long_context_threshold"), row.Get("long_input"), row.Get("long_output")}
	if slices.ContainsFunc(columns, func(v table.Value) bool { return !v.Blank() }) {
		if slices.ContainsFunc(columns, table.Value.Blank) {
			return nil, errors.New("long_context_threshold, long_input and long_output go together\nhint: fill in all three, or none")
		}
		above, err1 := readThreshold(columns[0])
		input, err2 := readPrice(columns[1])
		output, err3 := readPrice(columns[2])
		if err := cmp.Or(err1, err2, err3); err != nil {
			return nil, err
		}
		tiers = append(tiers, base.scaled(above, input, output))
	}
	sortTiers(tiers)
	return tiers, nil
}

func readThreshold(v table.Value) (int, error) {
	tokens, err := v.Int()
	if err == nil && tokens <= 0 {
		err = fmt.Errorf("%s is %d, and must be a number of tokens above 0", table.Quote(v.Name), tokens)
	}
	return tokens, err
}

// Prices outside these bounds, in USD per million tokens, are in some other unit.
const minPrice, maxPrice = 1e-4, 1e6

func readPrice(v table.Value) (float64, error) {
	price, err := v.Float()
	switch {
	case err != nil:
		return 0, err
	case price < 0:
		return 0, fmt.Errorf("%s is %g, and a price cannot be negative", table.Quote(v.Name), price)
	case price > maxPrice || (0 < price && price < minPrice):
		return 0, fmt.Errorf("%s is %g, which is no price for a million tokens\nhint: give USD per million tokens, not per token", table.Quote(v.Name), price)
	}
	return max(price, 0), nil // -0 would print as such
}

func readDay(v table.Value) (string, error) {
	day := strings.TrimSpace(v.Text())
	if _, err := time.Parse(time.DateOnly, day); day != "" && err != nil {
		return "", fmt.Errorf("%s is %s, which is not a day\nhint: write it as YYYY-MM-DD", table.Quote(v.Name), table.Quote(day))
	}
	return day, nil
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

func sortTiers(tiers []Tier) {
	slices.SortStableFunc(tiers, func(a, b Tier) int { return cmp.Compare(a.Above, b.Above) })
}

// tidy rounds away the last bits of a product, so that 0.3 does not print as 0.30000000000000004.
func tidy(price float64) float64 {
	price, _ = strconv.ParseFloat(strconv.FormatFloat(price, 'g', 12, 64), 64)
	return price
}
