package tasks

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A solver derives a truth from the question's own text, so that editing either one fails the test.
type solver func(q string) any

func find(pattern, q string) string { return regexp.MustCompile(pattern).FindStringSubmatch(q)[1] }

func numbers(q string) []float64 {
	var all []float64
	for _, text := range regexp.MustCompile(`\d+(\.\d+)?`).FindAllString(q, -1) {
		n, _ := strconv.ParseFloat(text, 64)
		all = append(all, n)
	}
	return all
}

func date(n []float64) time.Time {
	return time.Date(int(n[0]), time.Month(n[1]), int(n[2]), 0, 0, 0, 0, time.UTC)
}

func reversed(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// arrangements returns the distinct orders of a word's letters.
func arrangements(word string) []string {
	if word == "" {
		return []string{""}
	}
	var all []string
	for i, r := range word {
		if strings.IndexRune(word, r) == i {
			for _, rest := range arrangements(word[:i] + word[i+len(string(r)):]) {
				all = append(all, string(r)+rest)
			}
		}
	}
	return all
}

func countApart(word string) int {
	return len(slices.DeleteFunc(arrangements(word), func(order string) bool { return string(slices.Compact([]rune(order))) != order }))
}

func bill(used, first, firstPrice, second, secondPrice, restPrice float64) string {
	return fmt.Sprintf("%.2f", first*firstPrice+second*secondPrice+(used-first-second)*restPrice)
}

// race returns who can be in a place, of runners A to E, under the rules of race_order.
func race(place int, runners ...string) string {
	var possible []string
	for _, order := range arrangements("ABCDE") {
		at := func(r rune) int { return strings.IndexRune(order, r) + 1 }
		gap := at('C') - at('D')
		if at('B') == at('E')+2 && at('A') < at('D') && at('A') != 1 && at('C') != 1 && at('C') != 5 && gap*gap != 1 {
			possible = append(possible, runners[order[place-1]-'A'])
		}
	}
	return strings.Join(possible, " or ")
}

func product(q string) any { return int(numbers(q)[0]) * int(numbers(q)[1]) }

var englishSolvers = map[string]solver{
	"count_e":      func(q string) any { return strings.Count(find(`"(.*)"`, q), find(`letter (.)`, q)) },
	"reverse_code": func(q string) any { return reversed(find(`"(.*)"`, q)) },
	"date_offset":  func(q string) any { n := numbers(q); return date(n[1:]).AddDate(0, 0, int(n[0])).Format(time.DateOnly) },
	"working_days": func(q string) any {
		day := date(numbers(q))
		for left := numbers(q)[3]; left > 0; {
			if day = day.AddDate(0, 0, 1); day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
				left--
			}
		}
		return day.Format(time.DateOnly)
	},
	"power_bill":   func(q string) any { n := numbers(q); return bill(n[5], n[1], n[0]/100, n[3], n[2]/100, n[4]/100) },
	"long_product": product,
	"arrangements": func(q string) any { return countApart(find(`letters of (\w+)`, q)) },
	"digit_sum": func(q string) any {
		n, count := numbers(q), 0
		for i := int(n[0]); i <= int(n[1]); i++ {
			if i/1000+i/100%10+i/10%10+i%10 == int(n[2]) {
				count++
			}
		}
		return count
	},
	"race_order":     func(string) any { return race(4, "Ada", "Ben", "Cleo", "Dev", "Eli") },
	"invoice_number": func(q string) any { return find(`pay invoice (\S+)`, q) },
	"reply_address":  func(q string) any { return find(`Reply-To: (.*?);`, q) },
	"km_to_m":        func(q string) any { return numbers(q)[0] * 1000 },
	"c_to_f":         func(q string) any { return numbers(q)[0]*9/5 + 32 },
}

var chineseSolvers = map[string]solver{
	"count_char":   func(q string) any { return strings.Count(find(`？“(.*)”`, q), find(`“(.)”`, q)) },
	"reverse_text": func(q string) any { return reversed(find(`“(.*)”`, q)) },
	"date_offset":  func(q string) any { n := numbers(q); return date(n).AddDate(0, 0, int(n[3])).Format(time.DateOnly) },
	"days_between": func(q string) any { n := numbers(q); return date(n[3:]).Sub(date(n)).Hours() / 24 },
	"power_bill":   func(q string) any { n := numbers(q); return bill(n[5], n[0], n[1], n[2], n[3], n[4]) },
	"long_product": product,
	"arrangements": func(q string) any { return countApart(find(`“(.*)”`, q)) },
	"remainders": func(q string) any {
		n, x := numbers(q), 1
		for x%int(n[0]) != int(n[1]) || x%int(n[2]) != int(n[3]) || x%int(n[4]) != int(n[5]) {
			x++
		}
		return x
	},
	"race_order":   func(string) any { return race(2, "小赵", "小钱", "小孙", "小李", "小周") },
	"waybill":      func(q string) any { return find(`运单号 (\w+)`, q) },
	"payee":        func(q string) any { return find(`收款人：(.*?)；`, q) },
	"jin_to_g":     func(q string) any { return numbers(q)[1] * numbers(q)[2] },
	"hours_to_min": func(q string) any { return numbers(q)[0] * 60 },
}

func TestStarterTruthsAreDerivedByCode(t *testing.T) {
	for name, solvers := range map[string]map[string]solver{"starter": englishSolvers, "starter-zh": chineseSolvers} {
		list, err := Load(name, Options{Notify: func(remark string) { t.Error(remark) }})
		if err != nil || len(list) != 16 {
			t.Fatalf("%s: %d tasks, %v", name, len(list), err)
		}
		for _, task := range list {
			if len(task.Tags) != 2 || !slices.Contains([]string{"scratchpad", "lookup"}, task.Tags[0]) || task.Chinese() != (name == "starter-zh") {
				t.Errorf("%s: %s has the wrong tags or language", name, task.ID)
			}
			solve, ok := solvers[task.ID]
			if !ok {
				if !slices.Contains(task.Tags, "facts") {
					t.Errorf("%s: %s can be computed, but has no solver", name, task.ID)
				}
				continue
			}
			if want := []string{fmt.Sprint(solve(task.Question))}; !slices.Equal(task.Answer, want) {
				t.Errorf("%s: %s has the truth %q, want %q", name, task.ID, task.Answer, want)
			}
		}
	}
}

func TestTrailTasksStartInTheirWorkspace(t *testing.T) {
	list, err := Load("trail", Options{})
	files, ok := Workspace("trail")
	if err != nil || !ok {
		t.Fatal(err, ok)
	}
	for _, task := range list {
		if _, err := fs.Stat(files, find(`(\S+\.txt)`, task.Question)); err != nil {
			t.Errorf("%s: %v", task.ID, err)
		}
	}
	if _, ok := Workspace("starter"); ok {
		t.Error("starter has a workspace")
	}
}
