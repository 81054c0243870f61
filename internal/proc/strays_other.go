//go:build !linux

package proc

// endStrays has nothing to go by here. On Windows the job object holds every descendant.
func endStrays(string) {}
