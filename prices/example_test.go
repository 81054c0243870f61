package prices_test

import (
	"fmt"

	"worthit/prices"
)

func Example() {
	usage := prices.Usage{Input: 12_000, Cached: 8_000, Output: 1_500}
	for _, model := range []string{"gpt-5-2025-08-07", "gpt-5-turbo"} {
		if rate, ok := prices.Embedded().Lookup(model); ok {
			fmt.Printf("%s: $%.4f, as %s\n", model, rate.Cost(usage), rate.Model)
		} else {
			fmt.Printf("%s: unknown\n", model)
		}
	}
	// Output:
	// gpt-5-2025-08-07: $0.0210, as gpt-5
	// gpt-5-turbo: unknown
}
