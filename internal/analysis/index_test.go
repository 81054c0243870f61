package analysis

import (
	"strconv"
	"testing"
)

func TestIndexTellsApartIDsWithOneHash(t *testing.T) {
	var index taskIndex
	var first, second Task
	// The index is still empty, so the key of an id is its hash.
	for i, byHash := 0, map[uint32]string{}; first.ID == ""; i++ {
		second.ID = strconv.Itoa(i)
		_, hash := index.find(second.ID)
		first.ID, byHash[hash] = byHash[hash], second.ID
	}
	index.add(&first)
	if got, _ := index.find(second.ID); got != nil {
		t.Fatalf("%q was found as %q", second.ID, got.ID)
	}
	index.add(&second)
	for _, want := range []*Task{&first, &second} {
		if got, _ := index.find(want.ID); got != want {
			t.Errorf("%q was found as %v", want.ID, got)
		}
	}
}
