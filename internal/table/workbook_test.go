package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// fixture returns a file that testdata/make.py wrote.
func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A readCase is a file with the rows that it gives, as "line name=value", and parts of the remarks and the error.
type readCase struct{ name, file, rows, remark, err string }

func (c readCase) check(t *testing.T, fileName string) {
	t.Helper()
	got := read(fileName, c.file)
	var rows []string
	for i, row := range got.rows {
		rows = append(rows, fmt.Sprintf("%d %s=%s", got.lines[i], row[0], row[1]))
	}
	if c.err == "" && strings.Join(rows, "; ") != c.rows {
		t.Errorf("%s in %s: got rows %q, want %q", c.name, fileName, strings.Join(rows, "; "), c.rows)
	}
	if (c.remark == "" && c.err == "" && got.remarks != "") || !strings.Contains(got.remarks, c.remark) {
		t.Errorf("%s in %s: got remarks %q, want %q", c.name, fileName, got.remarks, c.remark)
	}
	if (got.err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(got.err), c.err) {
		t.Errorf("%s in %s: got error %v, want %q", c.name, fileName, got.err, c.err)
	}
}

// zipOf packs pairs of a name and a content, without compression.
func zipOf(parts ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for i := 0; i < len(parts); i += 2 {
		part, _ := w.CreateHeader(&zip.FileHeader{Name: parts[i]}) // a buffer cannot fail
		_, _ = io.WriteString(part, parts[i+1])
	}
	_ = w.Close()
	return b.String()
}

// bookOf makes a workbook of the sheets S1, S2 and so on, each given as the XML inside its root, after "hidden:" if it
// is hidden. A style below 100 has the built-in format of its number, and those from 100 on have customFormats.
func bookOf(sheets ...string) string {
	const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	const main = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	const links = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	var parts []string
	var listed, linked, codes, styles strings.Builder
	for i, content := range sheets {
		content, hidden := strings.CutPrefix(content, "hidden:")
		fmt.Fprintf(&listed, `<sheet name="S%d" sheetId="%[1]d" r:id="r%[1]d" state="%s"/>`, i+1, map[bool]string{false: "visible", true: "hidden"}[hidden])
		fmt.Fprintf(&linked, `<Relationship Id="r%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i+1, office)
		parts = append(parts, fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1), "<worksheet "+main+">"+content+"</worksheet>")
	}
	for id := range 100 + len(customFormats) {
		fmt.Fprintf(&styles, `<xf numFmtId="%d"/>`, id)
		if id >= 100 {
			fmt.Fprintf(&codes, `<numFmt numFmtId="%d" formatCode='%s'/>`, id, customFormats[id-100])
		}
	}
	return zipOf(append(parts,
		"_rels/.rels", links+`<Relationship Id="r" Type="`+office+`/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml", "<workbook "+main+` xmlns:r="`+office+`"><sheets>`+listed.String()+"</sheets></workbook>",
		"xl/_rels/workbook.xml.rels", links+linked.String()+"</Relationships>",
		"xl/styles.xml", "<styleSheet "+main+"><numFmts>"+codes.String()+"</numFmts><cellXfs>"+styles.String()+"</cellXfs></styleSheet>")...)
}

var customFormats = []string{"00000", `0.0" days"`, ";;;", "[$-409]d mmm yyyy", "0;[Red]0", "General", `"€"0.00`,
	"#,##0;(#,##0)", `_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, "0.0;0.0-", "0%;[Red]0%", // 107
	`"$"#,##0,`, `0.0,,"M"`, `0;-0;"-"`, `"Yes";;"No"`, "mmm yyyy", "[h]:mm", "#,##0,;(#,##0,)", // 111
}

// grid writes rows of cells that are set apart by |. A row or cell that starts with < is XML, and any other is text.
func grid(rows ...string) string {
	var b strings.Builder
	for _, row := range rows {
		if strings.HasPrefix(row, "<row") {
			b.WriteString(row)
			continue
		}
		b.WriteString("<row>")
		for cell := range strings.SplitSeq(row, "|") {
			if !strings.HasPrefix(cell, "<") {
				cell = textCell(cell)
			}
			b.WriteString(cell)
		}
		b.WriteString("</row>")
	}
	return "<sheetData>" + b.String() + "</sheetData>"
}

func textCell(text string) string { return `<c t="inlineStr"><is><t>` + text + "</t></is></c>" }

func numberCell(style int, value string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, value)
}

func merges(areas ...string) string {
	return `<mergeCells><mergeCell ref="` + strings.Join(areas, `"/><mergeCell ref="`) + `"/></mergeCells>`
}

func TestWorkbooksOfRealWriters(t *testing.T) {
	want := [][2]string{{"text", "two\nlines"}, {"zeros", "007"}, {"sum", "0.3"}, {"long", "123456789012345"}, {"bool", "TRUE"},
		{"percent", "15%"}, {"rounded", "0.08"}, {"date", "2024-01-02"}, {"own date", "2 January 2024"}}
	const remarks = `warning: stdin:2: the column "note" holds a formula that was never calculated, so it is read as empty there; open the workbook in a spreadsheet program, recalculate it and save it
stdin:8: the column "value" shows "0.08" where it stores "0.075"; a figure is read as it is stored, and text as it is shown
stdin:9: the column "value" has dates that each computer shows in its own way; they are read as "2024-01-02"
`
	for _, name := range []string{"openpyxl.xlsx", "xlsxwriter.xlsx"} {
		got := read("-", fixture(t, name))
		if diff := cmp.Diff(want, got.rows); diff != "" || got.err != nil || got.remarks != remarks {
			t.Errorf("%s: %v\n%s%s", name, got.err, diff, got.remarks)
		}
	}
	readCase{name: "pandas", file: pack(t, fixture(t, "pandas.xlsx")), rows: "2 a=1; 3 b=2.5"}.check(t, "f.csv")
}

func TestSheetCells(t *testing.T) {
	for _, c := range []struct{ cell, want, remark string }{
		{numberCell(0, "0.30000000000000004"), "0.3", ""},
		{numberCell(105, "1.1000000000000001"), "1.1", ""},
		{numberCell(105, "3.14159265358979"), "3.14159265358979", ""},
		{numberCell(49, "1.2345678901E+11"), "123456789010", ""},
		{numberCell(0, "7.0000000000000007E-2"), "0.07", ""},
		{numberCell(0, "12345678901234567"), "12345678901234567", "keeps only 15 digits"},
		{numberCell(0, "1.2345678901234501E+18"), "1234567890123450000", "keeps only 15 digits"},
		{numberCell(4, "1234.5"), "1,234.50", ""},
		{numberCell(9, "0.125"), "13%", `shows "13%" where it stores "0.125"`},
		{numberCell(11, "1500"), "1.50E+03", ""},
		{numberCell(100, "501"), "00501", ""},
		{numberCell(101, "2.25"), "2.3 days", `stores "2.25"`},
		{numberCell(102, "7"), "7", ""},
		{numberCell(104, "-7"), "-7", `no minus in front; they are read with one, such as "-7"`},
		{numberCell(107, "-1200"), "-1,200", "no minus"},
		{numberCell(107, "1200"), "1,200", ""},
		{numberCell(108, "-1234.5"), "-$1,234.50", "no minus"},
		{numberCell(109, "-2.5"), "-2.5", "no minus"},
		{numberCell(110, "-0.15"), "-15%", "no minus"},
		{numberCell(38, "-1200"), "-1,200", "no minus"},
		{numberCell(40, "-0.5"), "-0.50", "no minus"},
		{numberCell(4, "-1234.5"), "-1,234.50", ""},
		{numberCell(11, "-0.015"), "-1.50E-02", ""},
		{numberCell(104, "-0.2"), "0", `stores "-0.2"`},
		{numberCell(111, "1500000"), "$1500000", "read in full"},
		{numberCell(117, "-1500400"), "-1500400", "read in full"},
		{numberCell(112, "1500000"), "1.5M", ""},
		{numberCell(113, "0"), "0", ""},
		{numberCell(114, "1"), "Yes", `stores "1"`},
		{numberCell(12, "0.75"), "3/4", `stores "0.75"`},
		{numberCell(12, "-0.75"), "-3/4", `stores "-0.75"`},
		{numberCell(16, "45293"), "2-Jan", "hides a part"},
		{numberCell(115, "45293"), "Jan 2024", "hides a part"},
		{numberCell(21, "1.5"), "12:00:00", "hides a part"},
		{numberCell(116, "1.5"), "36:00", ""},
		{numberCell(103, "45293"), "2 Jan 2024", ""},
		{numberCell(14, "45293"), "2024-01-02", "in its own way"},
		{numberCell(22, "45293.5"), "2024-01-02 12:00", "in its own way"},
		{numberCell(31, "45293"), "2024-01-02", "in its own way"},
		{numberCell(21, "0.520833333333333"), "12:30:00", ""},
		{numberCell(81, "45293"), "45293", "a format that is not known"},
		{`<c t="d" s="14"><v>2024-01-02T00:00:00</v></c>`, "2024-01-02", ""},
		{`<c t="b"><v>0</v></c>`, "FALSE", ""},
		{`<c><f>1-1</f><v>0</v></c>`, "0", ""},
		{`<c t="str"><f>A1</f><v>a_x000D_` + "\nb</v></c>", "a\nb", ""},
		{textCell("a_x000D_\nb"), "a\nb", ""},
		{`<c t="inlineStr" s="14"><is><t>12</t></is></c>`, "12", ""},
		{`<c t="inlineStr"><is><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></is></c>`, "東京", ""},
	} {
		readCase{name: c.cell, file: bookOf(grid("name|value", "a|"+c.cell)), rows: "2 a=" + c.want, remark: c.remark}.check(t, "f")
	}
}

func TestSheetNumbersAreTheStoredOnes(t *testing.T) {
	var got []float64
	file := bookOf(grid("value", numberCell(2, "0.075"), numberCell(3, "1500"), numberCell(9, "0.15"), "2.5"))
	err := Read("f", strings.NewReader(file), Options{}, func(row *Row) error {
		if !row.Get("value").Cell() {
			t.Error("the value is no cell")
		}
		n, err := row.Get("value").Float()
		got = append(got, n)
		return err
	})
	if diff := cmp.Diff([]float64{0.075, 1500, 0.15, 2.5}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestSheetNumberWithAUnitIsNoPlainNumber(t *testing.T) {
	err := Read("f", strings.NewReader(bookOf(grid("price", numberCell(106, "2.5")))), Options{}, func(row *Row) error {
		_, err := row.Get("price").Float()
		return err
	})
	if fmt.Sprint(err) != `f:2: "price" is "€2.50", which is not a number` {
		t.Errorf("got %v", err)
	}
}

func TestSheetLayouts(t *testing.T) {
	table := grid("name|value", "a|1")
	far := func(row int) string { return fmt.Sprintf(`<row r="%d"><c r="XFD%[1]d"><v>1</v></c></row>`, row) }
	sparse := []string{"name|value"}
	for row := range 4000 {
		sparse = append(sparse, far(row+2))
	}
	for _, c := range []readCase{
		{name: "title", file: bookOf(grid("My rows", "", "|Name |VALUE", "|a|1", " | ", "|b|2") + merges("A1:C1")),
			rows: "4 a=1; 6 b=2", remark: `f:3: this is the header; skipped what stands above it: "My rows"`},
		{name: "last row", file: bookOf(grid("name|value", `<row r="1048576">`+textCell("a")+textCell("1")+"</row>")), rows: "1048576 a=1"},
		{name: "header twice", file: bookOf(grid("name|value", "name|value", "a|1")), rows: "3 a=1", remark: "f:2: skipped the repeats"},
		{name: "note", file: bookOf(grid("name|value", "a|1||check")), rows: "2 a=1", remark: "right of the header, from D2 on"},
		{name: "merged down", file: bookOf(grid("name|value", "a|1", "b|covered", "c|3") + merges("B2:B3")), rows: "2 a=1; 3 b=1; 4 c=3", remark: "f:3: a merged cell"},
		{name: "tall rows", file: bookOf(grid("name|value", "a|1", "", "b|2") + merges("A2:A3", "B2:B3")), rows: "2 a=1; 4 b=2"},
		{name: "merged across", file: bookOf(grid("name|value", "Part one|covered") + merges("A2:B2")), err: "f:2: no value"},
		{name: "header of two rows", file: bookOf(grid("name|value|more", "||x") + merges("A1:A2", "B1:B2")), err: "f:2: no value"},
		{name: "hidden row", file: bookOf(grid("name|value", "a|1", `<row r="5" hidden="1">`+textCell("b")+textCell("2")+"</row>", "c|3")),
			rows: "2 a=1; 5 b=2; 6 c=3", remark: "f:5: hidden and filtered rows are read too"},
		{name: "hidden column", file: bookOf(`<cols><col min="2" max="9" hidden="1"/></cols>` + table), rows: "2 a=1", remark: `hidden columns are read too: "value"`},
		{name: "empty sheets", file: bookOf(grid(), table, grid("")), rows: "2 a=1"},
		{name: "several sheets", file: bookOf(grid("Read me"), "hidden:"+grid("name|value", "old|0"), table, grid("name|value", "b|2")),
			rows: "2 a=1", remark: `only the sheet "S3" is read, and not "S1", "S2 (hidden)", "S4"`},
		{name: "only hidden", file: bookOf(grid(), "hidden:"+table), err: "f: only hidden sheets have rows"},
		{name: "no rows", file: bookOf(grid()), err: "f: the file has no rows"},
		{name: "no header", file: bookOf(grid("", "name|amount", "a|1")), err: "f:2: no column is named value"},
		{name: "error cell", file: bookOf(grid("name|value", `<c t="e"><v>#REF!</v></c>|1`)), err: `f:2: the column "name" holds the spreadsheet error "#REF!"`},
		{name: "formula", file: bookOf(grid("name|value", "a|<c><f>1+1</f><v/></c>")), err: `f:2: the column "value" holds a formula that was never calculated`},
		{name: "broken XML", file: bookOf(grid("name|value", "a|1", "b|2 & 3", "c|4")), err: "f: the workbook or zip file is damaged"},
		{name: "lost text", file: bookOf(grid("name|value", `<c t="s"><v>9</v></c>|1`)), err: "a text of row 2 is missing"},
		{name: "rows out of order", file: bookOf(grid("name|value", far(9), far(3))), err: "row 3 follows row 9"},
		{name: "changed byte", file: strings.Replace(bookOf(table), "<t>1<", "<t>2<", 1), err: "checksum"},
		{name: "sparse", file: bookOf(grid(sparse...)), err: "over the limit of 50 million cells"},
		{name: "ods", file: zipOf("mimetype", "", "content.xml", ""), err: "an OpenDocument file, such as .ods\nhint: save it as .xlsx"},
		{name: "numbers", file: zipOf("Index/Document.iwa", ""), err: "Apple Numbers"},
		{name: "xlsb", file: zipOf("xl/workbook.bin", ""), err: "an .xlsb workbook"},
		{name: "docx", file: zipOf("word/document.xml", ""), err: "a Word or PowerPoint file"},
		{name: "zip", file: zipOf("rows.csv", "name,value"), err: "a zip archive, not a workbook\nhint: unpack it"},
		{name: "xls", file: officeMagic + "rest", err: "an .xls workbook"},
		{name: "encrypted", file: officeMagic + encryptedOffice, err: "an encrypted workbook"},
	} {
		c.check(t, "f")
	}
}

func TestSheetWithNoHeader(t *testing.T) {
	var got string
	o := Options{Need: [][]string{{"name"}, {"value"}}, Headerless: func([][]string) []string { return []string{"name", "value"} }}
	err := Read("f", strings.NewReader(bookOf(grid("a|1", "b|2", "c|3|4"))), o, func(row *Row) error {
		got += row.Get("name").Text() + row.Get("value").Text()
		return nil
	})
	if got != "a1b2" || !strings.Contains(fmt.Sprint(err), "f:3: the cell C3 is outside the table's 2 columns") {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestZipBombIsRefusedUnopened(t *testing.T) {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	if _, err := w.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: maxWorkbookBytes + 1}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	if message, allocated := refusal(t, &b); !strings.Contains(message, "over the limit of 256 MiB once unpacked") || allocated > 1<<20 {
		t.Errorf("got %q after %d bytes", message, allocated)
	}
}

// checkAnyInput reads a file that may be anything, which must give valid rows or an error that names it.
func checkAnyInput(t *testing.T, name, file string) {
	t.Helper()
	rows := 0
	o := Options{Need: [][]string{{"name"}, {"value"}}, Notify: func(string) {}}
	err := Read(name, strings.NewReader(file), o, func(row *Row) error {
		rows++
		for _, v := range row.fields {
			if _, err := eachItem(v.text, func(Value, int, int) {}); v.Kind >= List && err != nil {
				t.Errorf("%q is not JSON: %v", v.text, err)
			}
		}
		return nil
	})
	if (err == nil && rows == 0) || (err != nil && !strings.HasPrefix(err.Error(), name+":")) {
		t.Errorf("got %d rows and the error %v", rows, err)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(grid("name|value", "a|"+numberCell(9, "0.125"), `b|<c r="C3" t="e"><f/><v>#N/A</v></c>`) + merges("A2:B3"))
	f.Add(`<cols><col min="1" max="2" hidden="1"/></cols>` + grid("title", "name|value", `<row r="7" hidden="1"><c t="s"><v>0</v></c></row>`))
	f.Fuzz(func(t *testing.T, sheet string) { checkAnyInput(t, "f", bookOf(sheet)) })
}
