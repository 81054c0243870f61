package table

import "strings"

// maxColumns is as wide as a spreadsheet gets. Whatever a line holds beyond it stays in its last cell.
const maxColumns = 16384

// A splitter cuts CSV text into records. encoding/csv will not do: it refuses a stray quote or, with LazyQuotes,
// lets one swallow the rows that follow.
type splitter struct {
	text string
	pos  int
	sep  byte

	// The current record.
	start    int
	cells    []string
	unclosed bool // a cell opens a quote and never closes it
}

// next moves to the next record that is not blank, and reports whether there is one.
func (s *splitter) next() bool {
	for s.pos < len(s.text) {
		if s.split(); len(trimBlank(s.cells)) > 0 {
			return true
		}
	}
	return false
}

func (s *splitter) split() {
	s.start, s.cells, s.unclosed = s.pos, s.cells[:0], false
	end := lineEnd(s.text, s.pos)
	mayRepair := true // tried once a record, which keeps the time linear
	for {
		at := s.skipSpaces(s.pos)
		cell, ok := "", false
		if at < end && s.text[at] == '"' {
			if cell, ok = s.quoted(at); !ok && mayRepair {
				cell, ok = s.misquoted(at, end)
				mayRepair = ok
			}
		}
		if !ok {
			cell = s.bare(end)
		}
		s.cells = append(s.cells, cell)
		if s.pos > end {
			end = lineEnd(s.text, s.pos)
		}
		if s.pos == end {
			s.pos = min(end+1, len(s.text))
			return
		}
		s.pos++
	}
}

func (s *splitter) skipSpaces(pos int) int {
	for pos < len(s.text) && (s.text[pos] == ' ' || (s.text[pos] == '\t' && s.sep != '\t')) {
		pos++
	}
	return pos
}

// endCell moves past the closing quote at text[quote], provided that the cell ends there.
func (s *splitter) endCell(quote int) bool {
	pos := s.skipSpaces(quote + 1)
	if pos < len(s.text) && s.text[pos] != s.sep && s.text[pos] != '\n' {
		return false
	}
	s.pos = pos
	return true
}

// quoted reads a cell that is quoted by the rules: it may span lines, and its own quotes are doubled.
func (s *splitter) quoted(open int) (cell string, ok bool) {
	for pos := open + 1; ; pos += 2 {
		i := strings.IndexByte(s.text[pos:], '"')
		if i < 0 {
			return "", false
		}
		if pos += i; strings.HasPrefix(s.text[pos:], `""`) {
			continue
		}
		if !s.endCell(pos) {
			return "", false
		}
		return strings.ReplaceAll(s.text[open+1:pos], `""`, `"`), true
	}
}

// misquoted reads a quoted cell on one line whose own quotes were not doubled, as in "Who wrote "Emma", and when?", or
// were escaped with a backslash. It leaves alone a cell that only starts with a quotation, as in "cat" or "dog".
func (s *splitter) misquoted(open, end int) (cell string, ok bool) {
	inner := 0
	for pos := open + 1; pos < end; pos++ {
		if s.text[pos] != '"' || s.text[pos-1] == '\\' {
			continue
		}
		if inner%2 == 0 && s.endCell(pos) {
			return strings.ReplaceAll(s.text[open+1:pos], `\"`, `"`), true
		}
		if inner == 0 && !strings.ContainsRune(" (:", rune(s.text[pos-1])) {
			break
		}
		inner++
	}
	return "", false
}

// bare reads a cell in which quotes are only text.
func (s *splitter) bare(end int) string {
	cell := s.text[s.pos:end]
	if i := strings.IndexByte(cell, s.sep); i >= 0 && len(s.cells) < maxColumns {
		cell = cell[:i]
	}
	s.pos += len(cell)
	cell = strings.TrimSpace(cell)
	if strings.HasPrefix(cell, `"`) && strings.Count(cell, `"`) == 1 {
		s.unclosed = true
	}
	return cell
}

// record returns the current record as it stands in the file.
func (s *splitter) record() string { return strings.TrimSuffix(s.text[s.start:s.pos], "\n") }
