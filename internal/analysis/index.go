package analysis

import "hash/maphash"

// A taskIndex finds tasks by their ids. A map from ids to tasks would take three times
// the memory, and following its pointers was most of the garbage collector's work on a large run.
type taskIndex struct {
	tasks  []*Task          // in the order that they were added
	places map[uint32]int32 // by a hash of the id, or by the next free key where hashes are equal
}

var idSeed = maphash.MakeSeed()

// find returns the task with that id, or else nil and the key that is free for it.
func (x *taskIndex) find(id string) (_ *Task, key uint32) {
	for key = uint32(maphash.String(idSeed, id)); ; key++ {
		i, taken := x.places[key]
		if !taken {
			return nil, key
		}
		if x.tasks[i].ID == id {
			return x.tasks[i], key
		}
	}
}

// add takes a task whose id is new.
func (x *taskIndex) add(t *Task) {
	if x.places == nil {
		x.places = map[uint32]int32{}
	}
	_, key := x.find(t.ID)
	x.places[key], x.tasks = int32(len(x.tasks)), append(x.tasks, t)
}
