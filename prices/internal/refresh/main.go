// Refresh brings prices/rates.csv up to date from LiteLLM's price file, and
// lists what it changed and what it left for a person to check. From the
// repository's root:
//
//	go run ./prices/internal/refresh --source 'LiteLLM 1.114.2' --add openai/gpt-4.1 model_prices_and_context_window.json
//
// LiteLLM's Python package holds a copy of that file, whose name ends in _backup.json.
//
// It updates the prices and service tiers of the models in the table, from the
// vendor's own entries. --add takes new models; fill in their efforts_supported
// yourself. Catalogues can be out of date, so read the changes before you commit them.
//
// It keeps the standard rate of a model that is retired, that has an announced
// change, or whose note says "not refreshed". The tiers of the last two keep the
// catalogue's proportion to our rate.
package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"

	"worthit/prices"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}

func run(args []string, out io.Writer) error {
	r := refresher{out: out}
	flags := pflag.NewFlagSet("refresh", pflag.ContinueOnError)
	path := flags.String("table", "prices/rates.csv", "the table to rewrite")
	add := flags.StringSlice("add", nil, "models to add, each as PROVIDER/MODEL")
	flags.StringVar(&r.source, "source", "LiteLLM", "the source to name in the rows that change")
	flags.StringVar(&r.day, "date", time.Now().UTC().Format(time.DateOnly), "the date to give them")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if _, err := time.Parse(time.DateOnly, r.day); err != nil {
		return fmt.Errorf("--date is %q, and must be a day, as YYYY-MM-DD", r.day)
	}
	if flags.NArg() != 1 {
		return errors.New("name one catalogue\nhint: go run ./prices/internal/refresh model_prices_and_context_window.json")
	}
	var err error
	if r.catalogue, err = prices.Load(flags.Arg(0)); err != nil {
		return err
	}
	header, rows, err := readRows(*path)
	if err != nil {
		return err
	}
	for _, name := range *add {
		if rows, err = r.add(rows, name); err != nil {
			return err
		}
	}
	return writeRows(*path, header, r.refresh(rows))
}

// A row holds a line of the table, by the names of its columns.
type row map[string]string

func readRows(path string) (header []string, rows []row, err error) {
	if _, err := prices.Load(path); err != nil { // so that every price below is a number
		return nil, nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, record := range records[1:] {
		r := row{}
		for i, name := range records[0] {
			r[name] = record[i]
		}
		rows = append(rows, r)
	}
	return records[0], rows, nil
}

// writeRows replaces the table, unless the program could not read the new one.
func writeRows(path string, header []string, rows []row) error {
	records := [][]string{header}
	for _, r := range rows {
		var record []string
		for _, name := range header {
			record = append(record, r[name])
		}
		records = append(records, record)
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(records); err != nil {
		return err
	}
	next := path + ".new"
	if err := os.WriteFile(next, text.Bytes(), 0o666); err != nil {
		return err
	}
	if _, err := prices.Load(next); err != nil {
		return fmt.Errorf("%s is unchanged, since the new table cannot be read:\n%w", path, err)
	}
	return os.Rename(next, path)
}
