package analysis

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"worthit/runner"
)

// A detail is where an attempt's label, fields and count of side requests are in [details], or 0 if it has none.
// Keeping them there leaves a Row small and free of pointers, which the garbage collector would scan.
type detail uint32

// details only grows, by a few bytes for each attempt. Rows are graded at the same time, so it has a lock.
var details struct {
	sync.Mutex
	packed []byte         // for each attempt, the index of its names and then a bit for each field
	names  []detailNames  // each distinct one once
	index  map[string]int // into names
}

type detailNames struct {
	label  string
	fields []string // sorted
	side   int      // answered requests that an agent made beside its turns
}

func newDetail(a *runner.Attempt) detail {
	side := sideRequests(a)
	if a.Label == "" && len(a.Fields) == 0 && side == 0 {
		return 0
	}
	names := detailNames{a.Label, slices.Sorted(maps.Keys(a.Fields)), side}
	key := binary.AppendUvarint(nil, uint64(side))
	for _, name := range append([]string{names.label}, names.fields...) {
		key = append(binary.AppendUvarint(key, uint64(len(name))), name...)
	}
	right := make([]byte, (len(names.fields)+7)/8)
	for i, name := range names.fields {
		right[i/8] |= byte(countIf(a.Fields[name])) << (i % 8)
	}

	details.Lock()
	defer details.Unlock()
	if details.index == nil {
		details.index = map[string]int{}
	}
	i, known := details.index[string(key)]
	if !known {
		i, details.names = len(details.names), append(details.names, names)
		details.index[string(key)] = i
	}
	at := len(details.packed) + 1
	details.packed = append(binary.AppendUvarint(details.packed, uint64(i)), right...)
	return detail(at)
}

// sideRequests counts an agent's answered requests outside its main conversation. Where
// none was told to be the main one, they are all that it did, and so count as its turns.
func sideRequests(a *runner.Attempt) (side int) {
	main := 0
	for _, q := range a.Requests {
		if q.Status == runner.Answered {
			side, main = side+countIf(q.Side), main+countIf(!q.Side)
		}
	}
	return side * min(main, 1)
}

// MainTurns is Turns without an agent's side requests, such as for a title or a summary.
func (r *Row) MainTurns() int {
	names, _ := r.detail.read()
	return int(r.Turns) - names.side
}

// read gives the names, and bits whose first len(fields) say which fields are right.
func (d detail) read() (names detailNames, right []byte) {
	if d == 0 {
		return names, nil
	}
	details.Lock()
	defer details.Unlock()
	i, size := binary.Uvarint(details.packed[d-1:])
	return details.names[i], details.packed[int(d)-1+size:]
}
