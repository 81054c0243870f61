package runner

import (
	"iter"
	"math/rand/v2"
)

// A job is an attempt waiting to start; task and arm are indexes into the plan.
type job struct {
	key       Key
	task, arm int
}

// schedule yields one round per repeat. A round has every task's block once,
// shuffled anew, and a block has that task's arms side by side in random order,
// so that drift at the provider hits all arms alike. Each round has a generator
// of its own: adding repeats leaves the earlier rounds as they were.
func (p *Plan) schedule() iter.Seq[job] {
	return func(yield func(job) bool) {
		block := 0
		for repeat := 1; repeat <= p.Repeats; repeat++ {
			random := rand.New(rand.NewPCG(p.Seed, uint64(repeat)))
			for _, task := range random.Perm(len(p.Tasks)) {
				for _, arm := range random.Perm(len(p.Arms)) {
					key := Key{Task: p.Tasks[task].ID, Repeat: repeat, Arm: p.Arms[arm].Name, Block: block}
					if !yield(job{key, task, arm}) {
						return
					}
				}
				block++
			}
		}
	}
}

// Schedule yields the key of every attempt, in the order that [Run] starts them.
func (p *Plan) Schedule() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for j := range p.schedule() {
			if !yield(j.key) {
				return
			}
		}
	}
}
