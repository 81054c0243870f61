package tasks

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"worthit/internal/table"
)

//go:embed starter.jsonl starter-zh.jsonl trail.jsonl trail
var embedded embed.FS

// Sets returns the names of the embedded task sets.
func Sets() []string { return []string{"starter", "starter-zh", "trail"} }

// Load reads the task file at a path, standard input for "-", or else the embedded set of that name.
// A file wins over a set; a directory does not.
func Load(pathOrSetName string, o Options) ([]Task, error) {
	name := pathOrSetName
	info, err := os.Stat(name)
	if slices.Contains(Sets(), name) && (err != nil || info.IsDir()) {
		f, err := embedded.Open(name + ".jsonl")
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		return Read(name, f, o)
	}
	if name != "-" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w\nhint: give the path of a task file, or a built-in set: %s", name, fs.ErrNotExist, strings.Join(Sets(), ", "))
	}
	r := newReader(name, o)
	return r.finish(table.ReadFile(name, r.tableOptions(), r.add))
}

// Workspace returns the files that the tasks of an embedded set ask a model to read. Only "trail" has any.
func Workspace(setName string) (fs.FS, bool) {
	if setName != "trail" {
		return nil, false
	}
	files, err := fs.Sub(embedded, setName)
	return files, err == nil
}
