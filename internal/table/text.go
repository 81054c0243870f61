package table

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// readText returns the content of r as valid UTF-8 with \n line ends.
func readText(name string, r io.Reader) (string, error) {
	text, err := readAll(r)
	if err == nil && strings.HasPrefix(text, "\x1f\x8b") {
		text, err = gunzip(text)
	}
	if err != nil {
		return "", fileError(name, err)
	}
	if what, cure := otherFormat(text); what != "" {
		return "", fmt.Errorf("%s: this is %s\nhint: %s", name, what, cure)
	}
	if enc, unit := wideEncoding(text); enc != nil {
		if len(text)%unit != 0 {
			return "", fmt.Errorf("%s: this UTF-%d file ends in the middle of a character\nhint: save it again as UTF-8", name, 8*unit)
		}
		if text, err = enc.NewDecoder().String(text); err != nil {
			return "", fileError(name, err)
		}
	}
	text = strings.TrimLeft(text, byteOrderMark)
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if !utf8.ValidString(text) {
		return "", legacyError(name, text)
	}
	return text, nil
}

func readAll(r io.Reader) (string, error) {
	var b strings.Builder
	size := int64(0)
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	if size <= maxFileBytes {
		b.Grow(int(size))
		var err error
		if size, err = io.Copy(&b, io.LimitReader(r, maxFileBytes+1)); err != nil {
			return "", err
		}
	}
	if size > maxFileBytes {
		return "", fmt.Errorf("the file is over the limit of %d GiB", maxFileBytes>>30)
	}
	return b.String(), nil
}

func gunzip(data string) (string, error) {
	r, err := gzip.NewReader(strings.NewReader(data))
	if err != nil {
		return "", err
	}
	return readAll(r)
}

// otherFormat names the files that are mistaken for a table.
func otherFormat(data string) (what, cure string) {
	has := func(magic string) bool { return strings.HasPrefix(data, magic) }
	switch {
	case has("PK\x03\x04"), has("\xd0\xcf\x11\xe0"):
		return "a spreadsheet or an archive, not text", `save the sheet as "CSV UTF-8", or unpack the archive`
	case has("PAR1\x15"), has("ARROW1\x00"):
		return "a Parquet or Arrow file, not text", "export it as JSONL or CSV"
	case has("version https://git-lfs"):
		return "a Git LFS pointer, not the data", "run git lfs pull"
	case has("<!DOCTYPE html"), has("<!doctype html"), has("<html"):
		return "a web page, not the data", "download the raw file"
	}
	return "", ""
}

// wideEncoding recognises UTF-16 and UTF-32, and returns the size of their code unit.
func wideEncoding(data string) (enc encoding.Encoding, unit int) {
	little := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	big := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	switch {
	case strings.HasPrefix(data, "\xff\xfe\x00\x00"), strings.HasPrefix(data, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), 4
	case strings.HasPrefix(data, "\xff\xfe"):
		return little, 2
	case strings.HasPrefix(data, "\xfe\xff"):
		return big, 2
	}

	// With no mark, the ASCII characters give UTF-16 away: each has a zero byte, always on the same side.
	sample := data[:min(len(data), 4096)]
	var zeros [2]int
	for i := range len(sample) {
		if sample[i] == 0 {
			zeros[i%2]++
		}
	}
	switch most := max(zeros[0], zeros[1]); {
	case most < 2 || most < 2*min(zeros[0], zeros[1]) || (most < len(sample)/4 && utf8.ValidString(data)):
		return nil, 0
	case zeros[1] > zeros[0]:
		return little, 2
	default:
		return big, 2
	}
}

// legacyError locates the first byte that is not UTF-8. Legacy encodings overlap too much to be told apart for
// sure, and a wrong guess would garble every question without a sign.
func legacyError(name, text string) error {
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size <= 1 {
			break
		}
		at += size
	}
	return fmt.Errorf("%s:%d: byte 0x%02X is not UTF-8: the file is in a legacy encoding, such as Windows-1252, GBK or Shift-JIS\n"+
		`hint: save it as UTF-8 ("CSV UTF-8" in Excel), or convert it: iconv -f ENCODING -t UTF-8`,
		name, 1+strings.Count(text[:at], "\n"), text[at])
}
