package budget

import "slices"

// words are what the text calls a run and its result. The JSON keys call a success a closer, and its result a close.
type words struct {
	run       string
	success   string // a run that has a result
	result    string
	succeeded string // what a success did
}

// wordsFor uses the words of our other reports if every window is from a ledger.
func wordsFor(windows ...*Window) words {
	if slices.ContainsFunc(windows, func(w *Window) bool { return !w.fromLedger }) {
		return words{"run", "successful run", "finished task", "finished some work"}
	}
	return words{"attempt", "correct attempt", "correct answer", "got a correct answer"}
}

func (w *Window) words() words { return wordsFor(w) }
