package grading

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkPlainReply(b *testing.B) {
	working := strings.Repeat("First we add the parts that are given, and carry what remains.\n", 16)
	question := "A shop has a sale on Saturday and marks all of its prices down. What does the table say about the result?"
	for _, c := range [][3]string{{"number/right", "42", "42"}, {"number/wrong", "41", "42"}, {"number/unit", "**42 apples**.", "42"}, {"text/right", "Paris", "Paris"}, {"text/wrong", "Lyon", "Paris"}} {
		b.Run(c[0], func(b *testing.B) {
			c := Case{Reply: working + "Answer: " + c[1], Question: question, Answer: []string{c[2]}, Prefix: "Answer:"}
			b.ReportAllocs()
			for b.Loop() {
				Grade(c)
			}
		})
	}
}

func BenchmarkPublicReplies(b *testing.B) {
	rows := readRows(b, publicReplies)
	for i := 0; b.Loop(); i++ {
		rows[i%len(rows)].grade()
	}
}

// One operation grades every hostile reply against every kind of truth.
func BenchmarkHostileReplies(b *testing.B) {
	for _, size := range []int{1 << 16, 1 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				for _, unit := range hostile {
					reply := "Answer: " + strings.Repeat(unit, size/len(unit))
					for _, c := range hostileTruths {
						c.Reply = reply
						Grade(c)
					}
				}
			}
		})
	}
}
