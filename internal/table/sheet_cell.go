package table

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A cellValue is what a sheet's cell is read as.
type cellValue struct {
	text   string
	stored string // the number behind text
	// remark is a format for the quoted text and stored number, where the user may expect other text.
	remark string
	// fault says why the cell has no value, and cure what to do about it.
	fault, cure string
}

func (v cellValue) filled() bool { return v.fault != "" || strings.TrimSpace(v.text) != "" }

// hasUnit reports whether a number's format adds a word or a currency other than dollars. The stored number alone
// would lose it, and €2.50 would pass for a price in dollars.
func (v cellValue) hasUnit() bool { return strings.Trim(v.text, "0123456789.,+-Ee%$()/ ") != "" }

// A numberFormat is the kind of a cell's format.
type numberFormat uint8

const (
	generalFormat numberFormat = iota
	digitsFormat               // with set decimals, a percent sign, a currency and the like
	scaledFormat               // in thousands or millions
	dateFormat                 // a whole date, or a length of time
	partialDate                // a date without its year or its day
	clockFormat                // a time of day, without the days
	localDate                  // a date that each computer shows by its own settings
	unknownFormat
)

// sheetDigits is how many digits of a number a spreadsheet keeps. Further ones are the noise of binary fractions.
const sheetDigits = 15

// valueOf reads a cell that is not plain text, given the text that excelize shows for it.
func (b *workbook) valueOf(c storedCell, shown string) cellValue {
	// openpyxl saves a formula with no value, and XlsxWriter with 0. Empty text is a value.
	uncalculated := c.value == "" && c.kind != "str" || c.value == "0" && c.kind == "" && b.stale
	switch {
	case c.formula && uncalculated:
		return cellValue{fault: "holds a formula that was never calculated", cure: "open the workbook in a spreadsheet program, recalculate it and save it"}
	case c.kind == "e":
		return cellValue{fault: "holds the spreadsheet error " + Quote(c.value), cure: "mend the formula"}
	case c.kind == "d":
		return cellValue{text: strings.TrimSuffix(c.value, "T00:00:00")}
	case c.kind == "str": // a formula's text, whose line ends excelize leaves escaped
		return cellValue{text: unixLines(strings.ReplaceAll(c.value, "_x000D_", "\r"))}
	}
	n, err := strconv.ParseFloat(c.value, 64)
	if err != nil || (c.kind != "" && c.kind != "n") {
		return cellValue{text: shown}
	}
	return showNumber(n, c.value, strings.TrimSpace(shown), b.formatOf(c.style))
}

func showNumber(n float64, written, shown string, format numberFormat) cellValue {
	switch {
	case format == partialDate, format == clockFormat && n >= 1:
		return cellValue{text: shown, remark: "has dates or times such as %[1]s, whose format hides a part; if that matters, choose a format that shows it"}
	case format == dateFormat, format == clockFormat:
		return cellValue{text: shown}
	case format == localDate:
		return cellValue{text: shown, remark: "has dates that each computer shows in its own way; they are read as %[1]s"}
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'e', sheetDigits-1, 64), 64)
	v := cellValue{text: shown, stored: floatText(rounded, 64)}
	if !strings.ContainsAny(written, ".eE") {
		v.stored = written // a program can store more digits than a spreadsheet would
	}
	if format == generalFormat || format == unknownFormat || !strings.ContainsFunc(shown, isLetterOrDigit) {
		v.text = v.stored // also for a format that shows nothing, or a dash for zero
	} else {
		v.restore(n < 0, format == scaledFormat)
	}
	switch {
	case format == unknownFormat:
		v.remark = "has a format that is not known, so a cell is read as its stored number, such as %[1]s; format the column as text"
	case math.Abs(n) >= 1e15:
		v.remark = "has numbers such as %[1]s, of which a spreadsheet keeps only 15 digits; if the rest matter, type them as text"
	case significant(v.text) != significant(v.stored), !strings.ContainsAny(v.text, "0123456789"):
		v.remark = "shows %s where it stores %s; a figure is read as it is stored, and text as it is shown"
	}
	return v
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

var (
	numeral    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.?\d(?:[\d,.]*\d)?`) })
	namedScale = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\d ?(?:(?:[kmb]|mm|mn|bn|thousands?|millions?|billions?)\b|千|百万)`)
	})
	zeroWholes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(-?)0 +(\d+/\d+)$`) })
)

// restore puts back what the text alone would lose: a sign that is shown as a colour or as brackets, and the thousands
// that a format leaves out without saying so.
func (v *cellValue) restore(negative, scaled bool) {
	at := numeral().FindStringIndex(v.text)
	if at == nil {
		return
	}
	before, digits, after := v.text[:at[0]], v.text[at[0]:at[1]], v.text[at[1]:]
	if scaled && !namedScale().MatchString(v.text) {
		digits = strings.TrimPrefix(v.stored, "-")
		v.remark = "shows its numbers in thousands or millions; they are read in full, such as %[1]s"
	}
	if negative && !strings.ContainsAny(before, "-−") && significant(digits+after) != "" {
		if strings.Contains(before, "(") {
			before, after = strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
		}
		before, after = "-"+strings.TrimLeft(before, " "), strings.TrimRight(after, "-− ")
		v.remark = cmp.Or(v.remark, "shows negative numbers with no minus in front; they are read with one, such as %[1]s")
	}
	// excelize writes 3/4 as 0 3/4.
	if v.text = before + digits + after; strings.Contains(after, "/") {
		v.text = zeroWholes().ReplaceAllString(v.text, "$1$2")
	}
}

// significant returns the digits of a number's text, without the exponent and the zeros at either end.
func significant(number string) string {
	for _, exponent := range []string{"E+", "E-", "e+", "e-"} {
		number, _, _ = strings.Cut(number, exponent)
	}
	return strings.Trim(strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, number), "0")
}

// floatText returns the shortest text that reads back as n, with an exponent only where JSON would have one.
func floatText(n float64, bits int) string {
	if size := math.Abs(n); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(n, 'e', -1, bits)
	}
	return strconv.FormatFloat(n, 'f', -1, bits)
}

func (b *workbook) formatOf(style int) numberFormat {
	format, known := b.formats[style]
	if !known {
		format = b.lookUpFormat(style)
		b.formats[style] = format
	}
	return format
}

// formatLiterals matches the parts of a format's code that stand for no digit and no part of a date.
var formatLiterals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]`) })

// scalingComma matches a comma after the last digit of a format's code, which divides the number by 1,000.
var scalingComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0#?],+(?:[^0#?,]|$)`) })

func customFormat(code string) numberFormat {
	if code == "general" || code == "@" || code == "" {
		return generalFormat
	}
	code = formatLiterals().ReplaceAllString(code, "")
	switch year, day := strings.Contains(code, "y"), strings.Contains(code, "d"); {
	case year && day, strings.Contains(code, "[") && strings.ContainsAny(code, "hms"):
		return dateFormat
	case year, day, strings.Contains(code, "m") && !strings.ContainsAny(code, "hs"):
		return partialDate
	case strings.ContainsAny(code, "hs"):
		return clockFormat
	case scalingComma().MatchString(code):
		return scaledFormat
	}
	return digitsFormat
}

func (b *workbook) lookUpFormat(style int) numberFormat {
	styles := b.Styles
	if styles == nil || styles.CellXfs == nil || style <= 0 || style >= len(styles.CellXfs.Xf) || styles.CellXfs.Xf[style].NumFmtID == nil {
		return generalFormat
	}
	id := *styles.CellXfs.Xf[style].NumFmtID
	if styles.NumFmts != nil {
		for _, custom := range styles.NumFmts.NumFmt {
			if custom.NumFmtID == id {
				return customFormat(strings.ToLower(custom.FormatCode))
			}
		}
	}
	// These are the built-in formats of ECMA-376, part 1, section 18.8.30.
	switch within := func(low, high int) bool { return low <= id && id <= high }; {
	case id == 0, id == 49:
		return generalFormat
	case id == 14, id == 22, within(27, 36), within(50, 58):
		return localDate
	case id == 15, id == 46:
		return dateFormat
	case within(16, 17):
		return partialDate
	case within(18, 21), id == 45, id == 47:
		return clockFormat
	case within(1, 4), within(9, 13), within(37, 48):
		return digitsFormat
	}
	return unknownFormat
}
