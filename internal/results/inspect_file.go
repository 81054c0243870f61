package results

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"worthit/internal/plain"
)

// An inspectHeader is all of a log but its samples.
type inspectHeader struct {
	Status string `json:"status"`
	Eval   struct {
		Task       string    `json:"task"`
		Model      string    `json:"model"`
		Generate   logObject `json:"model_generate_config"`
		ModelArgs  logObject `json:"model_args"`
		TaskArgs   logObject `json:"task_args"`
		ArgsPassed logObject `json:"task_args_passed"`
		Solver     string    `json:"solver"`
		SolverArgs logObject `json:"solver_args"`
		Config     logObject `json:"config"`
		Dataset    struct {
			SampleIDs []logText `json:"sample_ids"`
		} `json:"dataset"`
		Scorers []struct {
			Name string `json:"name"`
		} `json:"scorers"`
	} `json:"eval"`
	Plan struct {
		Config logObject `json:"config"`
	} `json:"plan"`
	Stats struct {
		ModelUsage map[string]inspectUsage `json:"model_usage"`
	} `json:"stats"`
	Results struct {
		TotalSamples int            `json:"total_samples"`
		Scores       []inspectTotal `json:"scores"`
		Headline     struct {
			Scorer string `json:"scorer"`
			Score  string `json:"score"`
		} `json:"headline"`
	} `json:"results"`
}

// An inspectTotal sums up one scorer, or one key of a scorer whose values are objects.
type inspectTotal struct {
	Scorer  string `json:"scorer"`
	Name    string `json:"name"`
	Reducer string `json:"reducer"` // how the epochs of a sample become one value
	Metrics map[string]struct {
		Value *float64 `json:"value"`
	} `json:"metrics"`
}

// An inspectFile is an open log in either format.
type inspectFile struct {
	inspectHeader
	// each goes through the samples, from the start each time that it is called.
	each func(visit func(*inspectSample) error) error
}

const (
	inspectHeaderName = "header.json"
	inspectStartName  = "_journal/start.json" // the only header of an unfinished log
)

func isInspect(f *File) bool {
	return isInspectArchive(f) || f.HasKeys("/eval/task", "/eval/model") || f.HasKeys("/version", "/status", "/eval")
}

// isInspectArchive also knows a log that is cut short, by the name of its first member or of the file.
func isInspectArchive(f *File) bool {
	const nameAt = 30
	if !bytes.HasPrefix(f.Head, []byte("PK")) {
		return false
	}
	if filepath.Ext(f.Path) == ".eval" || len(f.Head) > nameAt && bytes.HasPrefix(f.Head[nameAt:], []byte("_journal/")) {
		return true
	}
	archive, _ := zip.NewReader(f.Raw, f.Raw.Size())
	return archive != nil && slices.ContainsFunc(archive.File, func(m *zip.File) bool {
		return m.Name == inspectHeaderName || m.Name == inspectStartName
	})
}

func openInspectJSON(f *File) (*inspectFile, error) {
	log := &inspectFile{each: func(visit func(*inspectSample) error) error {
		return readLogObject(f, func(d *logDecoder, name string) error {
			if name != "samples" {
				return d.skip()
			}
			return d.elements(func() error {
				var sample inspectSample
				if err := d.into(&sample); err != nil {
					return err
				}
				return visit(&sample)
			})
		})
	}}
	parts := map[string]any{"status": &log.Status, "eval": &log.Eval, "plan": &log.Plan, "results": &log.Results, "stats": &log.Stats}
	return log, readLogObject(f, func(d *logDecoder, name string) error {
		if part := parts[name]; part != nil {
			return d.into(part)
		}
		return d.skip()
	})
}

// maxUnpacking is how many times its own size an archive may unpack to, once that is more than one sample may take.
const maxUnpacking = 1000

func openInspectArchive(f *File) (*inspectFile, error) {
	archive, _ := zip.NewReader(f.Raw, f.Raw.Size()) // it is nil after any error but one about paths, and nothing is written
	if archive == nil {
		return nil, fmt.Errorf("%s: this Inspect log is cut short or damaged: the list of its contents, at its end, cannot be read\n"+
			"hint: copy it again, and unpack it first if it was packed", f.Path)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())

	// Inspect replaces a member by adding another of the same name.
	latest := map[string]*zip.File{}
	var names nameList
	var unpacked uint64
	for _, m := range archive.File {
		name, isSample := strings.CutPrefix(m.Name, "samples/")
		switch {
		case isSample && path.Base(name) == "sample.json":
			return nil, fmt.Errorf("%s: its samples are split into chunks, which cannot be read\nhint: give the log that it was converted from", f.Path)
		case isSample && strings.HasSuffix(name, ".json"):
			names.add(m.Name)
		case m.Name != inspectHeaderName && m.Name != inspectStartName:
			continue
		}
		latest[m.Name] = m
		// archive/zip fails on a member that is larger than it says.
		if m.UncompressedSize64 > uint64(maxLogRow) {
			return nil, fmt.Errorf("%s: %s: %w", f.Path, plain.Clip(m.Name, 60), errLogRowSize)
		}
		unpacked += m.UncompressedSize64
	}
	if unpacked > uint64(max(maxLogRow, maxUnpacking*f.Raw.Size())) {
		return nil, fmt.Errorf("%s: it would unpack to over %s times its size, which is the most that is read\n"+
			"hint: if you trust it, inspect log convert LOG --to json --output-dir DIR unpacks it", f.Path, plain.Int(maxUnpacking))
	}

	log := &inspectFile{each: func(visit func(*inspectSample) error) error {
		for _, name := range names.list {
			var sample inspectSample
			if err := readInspectMember(f, latest[name], &sample); err != nil {
				return err
			}
			if err := visit(&sample); err != nil {
				return logError(f, err)
			}
		}
		return nil
	}}
	header := latest[inspectHeaderName]
	if header == nil {
		header, log.Status = latest[inspectStartName], "started"
	}
	if header == nil {
		return nil, fmt.Errorf("%s: this zip file is no Inspect log, since it has neither %s nor %s", f.Path, inspectHeaderName, inspectStartName)
	}
	return log, readInspectMember(f, header, &log.inspectHeader)
}

func readInspectMember(f *File, m *zip.File, v any) error {
	r, err := m.Open()
	if err == nil {
		err = newLogDecoder(r).into(v)
		// The checksum is checked at the member's end. A failure there explains any other.
		if _, damage := io.Copy(io.Discard, r); damage != nil {
			err = errors.New("it is damaged (" + damage.Error() + ")\nhint: copy the log again")
		}
		err = errors.Join(err, r.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %s: %w", f.Path, plain.Clip(m.Name, 60), inPlainWords(err))
	}
	return nil
}
