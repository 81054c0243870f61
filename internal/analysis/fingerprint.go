package analysis

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/tasks"
)

// A Fingerprint is equal for tasks with the same question and truth.
type Fingerprint struct{ question, truth uint64 }

// FingerprintOf ignores the id, the tags, the group, the grader, the rubric and the order of the answers.
func FingerprintOf(t tasks.Task) Fingerprint {
	return Fingerprint{questionKey(t), hash(slices.Sorted(slices.Values(t.Answer))...)}
}

// questionKey is equal for tasks that ask the same after the same history, with the same files, folder and tools.
// A file counts by its content, so it may be renamed.
func questionKey(t tasks.Task) uint64 {
	parts := []string{t.Question}
	for _, m := range t.History {
		parts = append(parts, m.Role, m.Content)
	}
	for _, f := range t.Files {
		parts = append(parts, "file", f.SHA256)
	}
	if t.Dir != "" {
		parts = append(parts, "dir", t.Dir)
	}
	for _, tool := range t.Tools {
		// A ledger spaces the schema otherwise than the task file does.
		schema := jsontext.Value(slices.Clone(tool.Parameters))
		_ = schema.Canonicalize() // what is no JSON stays as it is
		parts = append(parts, "tool", tool.Name, tool.Description, string(schema))
	}
	return hash(parts...)
}

// groupKey is 0 for a task with no group.
func groupKey(t tasks.Task) uint64 {
	if t.Group == "" {
		return 0
	}
	return hash(t.Group)
}

func hash(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}
