package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default a heap doubles between collections, which spends CPU on a small
// run and memory on a large one. Here it may reach two and a half times its
// size, but past memoryBudget it grows by only three tenths.
const (
	smallHeapPercent = 150
	memoryBudget     = 330e6
)

// paceCollector sets that pace, unless the user has set one.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(smallHeapPercent)
		limitMemory(memoryBudget)
	}
}

// limitMemory keeps the limit above what is in use, now and after each
// collection. A fixed one would leave a larger run doing nothing but collect.
func limitMemory(budget int64) {
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(inUse)
	debug.SetMemoryLimit(max(budget, int64(inUse[0].Value.Uint64()+inUse[1].Value.Uint64())*13/10))
	runtime.AddCleanup(new(*int), limitMemory, budget) // garbage at once, so the next collection calls it
}
