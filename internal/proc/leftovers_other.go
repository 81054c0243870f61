//go:build !linux

package proc

// killLeftovers has nothing to go by here. On Windows the job object holds every descendant.
// On macOS a process that has left its group is missed.
func killLeftovers(string) {}
