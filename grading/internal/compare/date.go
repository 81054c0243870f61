package compare

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"worthit/grading/internal/lex"
	"worthit/grading/internal/number"
	"worthit/internal/plain"
)

// A dateTruth is a date, a time of day or both. Truth and reply are respelt
// in one form, 2026-10-23 14:05, and then compared as text.
type dateTruth struct {
	*textTruth
	weekday bool // the truth names one, so it counts
}

const (
	monthPattern   = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`
	dayPattern     = `(\d{1,2})(?:st|nd|rd|th)?\b`
	chinesePattern = `([\d〇零一二三四五六七八九十两]{1,4}) ?`
	weekdayPattern = `\(?(?:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|(?:星期|周)[一二三四五六日天])\)?`
)

// A dateForm is one spelling. order names its groups: year, month and day, or
// "?" for a month or day in an order that the spelling leaves open.
type dateForm struct {
	pattern func() *regexp.Regexp
	order   string
}

// pattern returns a regular expression for any case, compiled on first use.
func pattern(s string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + s) })
}

var dateForms = []dateForm{
	{pattern(`\b(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:T|\b)`), "ymd"},
	{pattern(`\b(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})\b`), "??y"},
	{pattern(`(?:` + chinesePattern + `年 ?)?` + chinesePattern + `月 ?(?:` + chinesePattern + `[日号])?`), "ymd"},
	{pattern(`\b(?:the )?` + dayPattern + `(?: of |[ -])` + monthPattern + `(?:,?[ -](\d{4})\b)?`), "dmy"},
	{pattern(`\b` + monthPattern + ` (?:the )?` + dayPattern + `(?:,? ?(\d{4})\b)?`), "mdy"},
	{pattern(`\b` + monthPattern + `,? (\d{4})\b`), "my"},
}

var (
	clock        = pattern(`\b(\d{1,2})(?::(\d\d)(?::(\d\d))?)? ?([ap])\.?m\b\.?|\b(\d{1,2}):(\d\d)(?::(\d\d))?\b|\b(?:12 )?(noon|midnight)\b`)
	chineseClock = pattern(`(上午|早上|凌晨|中午|下午|晚上)? ?` + chinesePattern + `(?:[点时:] ?(?:(半)|` + chinesePattern + `分?)?整?)`)
	withWeekday  = pattern(weekdayPattern + `,? ?(\d{4}-\d\d-\d\d)|(\d{4}-\d\d-\d\d) ?,? ?` + weekdayPattern)
	standardForm = pattern(`\d{4}-\d\d-\d\d|\d\d:\d\d(?::\d\d)?`)
)

// mayHoldDate is a quick test that saves most answers from the slow patterns.
func mayHoldDate(s string) bool {
	if lex.ContainsAny(s, "月", "点", "时") {
		return true
	}
	if !lex.HasDigit(s) || lex.DigitsAt(s) == len(s) {
		return false
	}
	return strings.Count(s, "-") > 1 || strings.Count(s, "/") > 1 || strings.Count(s, ".") > 1 ||
		lex.ContainsAny(strings.ToLower(s), ":", "am", "pm", ".m", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
}

func newDateTruth(s string, q *question) (truth, bool) {
	if len(s) > 80 || !mayHoldDate(s) {
		return nil, false
	}
	if _, rest, ok := number.ChineseNumber(s); ok && rest == "" {
		return nil, false // 三点五
	}
	respelt := respellDates(s, q)
	bare := withWeekday().ReplaceAllString(respelt, "$1$2")
	if left := standardForm().ReplaceAllString(bare, ""); left == bare || strings.Trim(left, ", ") != "" {
		return nil, false
	}
	return &dateTruth{newTextTruth(respelt, q), bare != respelt}, true
}

func (t *dateTruth) kind() string { return "date or time" }

func (t *dateTruth) respell(s string) string {
	s = respellDates(s, t.question)
	if !t.weekday {
		return withWeekday().ReplaceAllString(s, "$1$2")
	}
	return s
}

func (t *dateTruth) whole(s string) match {
	if len(s) > 120 {
		return Absent
	}
	s = t.respell(s)
	if t.textTruth.whole(s) == Equal {
		return Equal
	}
	if left := standardForm().ReplaceAllString(s, ""); left != s && strings.Trim(left, ", ") == "" && len(s) == len(t.text) && s[:1] != "0" {
		return Differs
	}
	return Absent
}

// within accepts a sentence whose only date, apart from the question's, is the truth.
func (t *dateTruth) within(s string) match {
	s = t.respell(s)
	want := standardForm().FindAllString(t.text, -1)
	got := standardForm().FindAllString(s, -1)
	if len(got) == 0 {
		return Absent
	}
	if value, ok := afterCopula(s); ok && t.textTruth.whole(value) == Equal {
		return Equal
	}
	asked := respellDates(plain.Cut(t.question.normalised(), lex.MaxAnswer), t.question)
	// A time may come with its date, and a date with its time.
	rival := slices.ContainsFunc(got, func(d string) bool {
		return !slices.Contains(want, d) && !strings.Contains(asked, d) && strings.Contains(d, ":") == strings.Contains(t.text, ":")
	})
	got = slices.DeleteFunc(got, func(d string) bool { return !slices.Contains(want, d) })
	if rival || !slices.Equal(got, want) || t.weekday && !strings.Contains(key(lex.Words(s)), t.keys[0]) {
		return Differs
	}
	before, after, _ := strings.Cut(s, want[0])
	lead := lex.Words(before)
	limited := len(lead) > 0 && lead[len(lead)-1].Is(lex.Bound) || lex.IsDigit(lex.ByteAt(before, len(strings.TrimRight(before, "- toand"))-1)) && len(lead) < 3 ||
		lex.ContainsAny(after, "之前", "之后", "以前", "以后")
	return matchIf(!limited && !lex.HasClass(s, lex.Alternative))
}

// respellDates rewrites every date and time whose meaning is sure. A part
// that is not given becomes zero.
func respellDates(s string, q *question) string {
	for _, form := range dateForms {
		s = replaceGroups(form.pattern(), s, func(g []string) string { return form.respell(g, q) })
	}
	if lex.ContainsAny(s, "点", "时", "午", "上", "晨") {
		s = replaceGroups(chineseClock(), s, func(g []string) string {
			hour, minute := smallNumber(g[2]), smallNumber(g[4])
			if g[3] != "" {
				minute = 30
			}
			if hour < 12 && (g[1] == "下午" || g[1] == "晚上" || g[1] == "中午" && hour < 3) {
				hour += 12
			}
			return clockTime(g[0], hour, minute, 0)
		})
	}
	return strings.Join(strings.Fields(replaceGroups(clock(), s, func(g []string) string {
		hour := smallNumber(g[1] + g[5])
		switch half := strings.ToLower(g[4] + g[8]); {
		case half != "" && hour > 12:
		case half == "p", half == "noon":
			hour = hour%12 + 12
		case half != "":
			hour %= 12
		}
		return clockTime(g[0], hour, smallNumber(g[2]+g[6]), smallNumber(g[3]+g[7]))
	})), " ")
}

func clockTime(original string, hour, minute, second int) string {
	switch {
	case hour > 24 || minute > 59 || second > 59:
		return original
	case second > 0:
		return fmt.Sprintf(" %02d:%02d:%02d ", hour, minute, second)
	}
	return fmt.Sprintf(" %02d:%02d ", hour, minute)
}

func (f dateForm) respell(groups []string, q *question) string {
	order := f.order
	if order == "??y" {
		switch first, second := smallNumber(groups[1]), smallNumber(groups[2]); {
		case first > 12, first == second, second <= 12 && q.says("dd/mm", "dd-mm-y", "dd.mm"):
			order = "dmy"
		case second > 12, q.says("mm/dd/y", "mm-dd-y"):
			order = "mdy"
		default:
			return groups[0]
		}
	}
	parts := map[rune]int{}
	for i, name := range order {
		parts[name] = smallNumber(groups[i+1])
	}
	year, month, day := parts['y'], parts['m'], parts['d']
	if month < 1 || month > 12 || day > 31 || year+day == 0 {
		return groups[0]
	}
	return fmt.Sprintf("%04d-%02d-%02d ", year, month, day)
}

// smallNumber reads digits, a Chinese numeral or a month's name; else 0.
func smallNumber(s string) int {
	if lex.LettersAt(s) >= 3 {
		return strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", strings.ToLower(s[:3]))/4 + 1
	}
	v, _, _ := number.ChineseNumber(s) // it reads digits too
	n, _ := v.Small(math.MaxInt32)
	return int(n)
}

func replaceGroups(re *regexp.Regexp, s string, replace func(groups []string) string) string {
	return re.ReplaceAllStringFunc(s, func(found string) string {
		if groups := re.FindStringSubmatch(found); groups != nil {
			return replace(groups)
		}
		return found
	})
}
