package table

import (
	"fmt"
	"io"
	"os"
)

// ReadText returns the text of a file that has at most limit bytes, a whole number of MiB, with \n line ends.
func ReadText(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fileError(path, err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	switch {
	case err != nil:
		return "", fileError(path, err)
	case int64(len(data)) > limit:
		return "", fmt.Errorf("%s: the file is over the limit of %d MiB", path, limit>>20)
	}
	text, err := Decode(path, string(data))
	return unixLines(text), err
}
