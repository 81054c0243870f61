package tasks_test

import (
	"fmt"
	"log"
	"strings"

	"worthit/tasks"
)

func ExampleRead() {
	const file = `id,prompt,choices,target
sum,What is 0.75 + 0.75?,,1.50
planet,Which is a planet?,Io|Mars|Vega,Mars
`
	list, err := tasks.Read("quiz.csv", strings.NewReader(file), tasks.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range list {
		fmt.Printf("%s %q %q\n", t.ID, t.Question, t.Answer)
	}
	// Output:
	// sum "What is 0.75 + 0.75?" ["1.50"]
	// planet "Which is a planet?\nOptions:\n(A) Io\n(B) Mars\n(C) Vega" ["B"]
}

func ExampleLoad() {
	list, err := tasks.Load("starter-zh", tasks.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(list), list[0].Chinese())
	// Output: 16 true
}
