package table_test

import (
	"fmt"
	"strings"

	"worthit/internal/table"
)

func ExampleRead() {
	const file = "Agent runs, March\n\nTokens;Killed\n1200;no\nlots;no\n9000;yes\n"
	options := table.Options{
		Need:   [][]string{{"tokens"}},
		Hint:   "the header needs the column tokens",
		Notify: func(remark string) { fmt.Println(remark) },
	}
	err := table.Read("runs.csv", strings.NewReader(file), options, func(row *table.Row) error {
		tokens, err := row.Get("tokens").Int()
		if err != nil {
			return err
		}
		fmt.Println(tokens, row.Get("killed").Text())
		return nil
	})
	fmt.Println(err)
	// Output:
	// runs.csv:3: this is the header; skipped what stands above it: "Agent runs, March"
	// 1200 no
	// 9000 yes
	// runs.csv:5: "Tokens" is "lots", which is not a number
}
