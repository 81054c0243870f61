package grading_test

import (
	"fmt"

	"worthit/grading"
)

func ExampleGrade() {
	for _, reply := range []string{
		"400 times 3000.\n\n**Answer:** $1.2 million",
		"Answer: 1,200,000 or 1,300,000",
		"<think>Answer: 1200000",
	} {
		v := grading.Grade(grading.Case{Reply: reply, Answer: []string{"1200000"}})
		fmt.Printf("%t %q: %s\n", v.Correct, v.Extracted, v.Reason)
	}
	// Output:
	// true "$1.2 million": same number
	// false "1,200,000 or 1,300,000": offers more than one answer
	// false "": nothing outside the think block
}

func ExampleCheck() {
	fmt.Println(grading.Check(grading.Case{Grader: "exatc", Answer: []string{"42"}}))
	// Output:
	// unknown grader "exatc"
	// hint: did you mean "exact"?
}
