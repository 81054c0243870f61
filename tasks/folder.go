package tasks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/table"
)

var (
	fileTypes      = []string{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}
	fileExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}
)

const onlyMedia = "only PNG, JPEG, GIF, WebP and PDF files can be sent"

// A folder is where a task file lies. It reads each of the files in it once.
type folder struct {
	dir   string
	root  *os.Root
	files map[string]File
}

func newFolder(taskFile string) *folder {
	return &folder{dir: filepath.Dir(taskFile), files: map[string]File{}}
}

func (f *folder) close() {
	if f.root != nil {
		_ = f.root.Close()
	}
}

func (f *folder) file(name string) (file File, err error) {
	if isURL(name) {
		return file, fmt.Errorf("the file %s is a URL, and nothing is fetched\nhint: save it beside the task file, and give its name", table.Quote(name))
	}
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if known, ok := f.files[name]; ok {
		return known, nil
	}
	if f.root == nil {
		if f.dir, err = filepath.Abs(f.dir); err == nil {
			f.root, err = os.OpenRoot(f.dir)
		}
		if err != nil {
			return file, err
		}
	}
	info, err := f.root.Stat(filepath.FromSlash(name))
	switch {
	case errors.Is(err, fs.ErrNotExist) && filepath.IsLocal(name):
		return file, fmt.Errorf("there is no file %s\nhint: a name starts from the task file's folder, %s", table.Quote(name), f.dir)
	case errors.Is(err, fs.ErrPermission):
		return file, err
	case err != nil:
		return file, fmt.Errorf("the file %s is not inside the task file's folder\nhint: copy it into %s, and give its name from there", table.Quote(name), f.dir)
	case !info.Mode().IsRegular():
		return file, fmt.Errorf("%s is not a file\nhint: list each file by its name", table.Quote(name))
	case info.Size() > maxFileBytes:
		return file, fmt.Errorf("the file %s is over the limit of %d MiB a task\nhint: make it smaller", table.Quote(name), maxFileBytes>>20)
	}
	if file, err = f.describe(name); err == nil {
		f.files[name] = file
	}
	return file, err
}

func (f *folder) describe(name string) (File, error) {
	opened, err := f.root.Open(filepath.FromSlash(name))
	if err != nil {
		return File{}, err
	}
	defer func() { _ = opened.Close() }()
	hash := sha256.New()
	head, err := io.ReadAll(io.TeeReader(io.LimitReader(opened, 512), hash))
	kind := http.DetectContentType(head)
	if err == nil && !slices.Contains(fileTypes, kind) {
		return File{}, fmt.Errorf("the file %s is not an image or a PDF\nhint: %s", table.Quote(name), onlyMedia)
	}
	rest, copyErr := io.Copy(hash, io.LimitReader(opened, maxFileBytes))
	return File{Name: name, SHA256: hex.EncodeToString(hash.Sum(nil)), Type: kind, Size: int64(len(head)) + rest, Dir: f.dir}, cmp.Or(err, copyErr)
}

func isURL(name string) bool {
	return strings.Contains(name, "://") || strings.HasPrefix(name, "data:")
}

func namesMedia(name string) bool {
	if isURL(name) {
		name, _, _ = strings.Cut(name, "?")
	}
	return slices.Contains(fileExtensions, strings.ToLower(path.Ext(name))) || strings.HasPrefix(name, "data:")
}

// meantAsFile reports whether a name that cannot be read is a fault, and not a sign that the column means something else.
func meantAsFile(name string) bool {
	return namesMedia(name) || strings.HasPrefix(name, "..") || path.Ext(name) == "" && (isURL(name) || path.IsAbs(name))
}

// readFiles reads the images and PDFs that a row names. A column "files" of anything else is left as it is.
func (r *reader) readFiles(row *table.Row, s *shape) (files []File) {
	v, _ := row.Only("files")
	names := r.folder.names(v)
	var size int64
	var failure error
	meant := true
	for _, name := range names {
		file, err := r.folder.file(name)
		if err != nil {
			failure, meant = cmp.Or(failure, err), meant && meantAsFile(name)
			continue
		}
		files, size = append(files, file), size+file.Size
	}
	if failure != nil && files == nil && strings.Contains(failure.Error(), "\nhint: ") {
		failure = fmt.Errorf("%w; if the column %s is not meant to be sent, rename it", failure, table.Quote(v.Name))
	}
	switch {
	case failure != nil && files == nil && !meant:
		if !r.sends(v.Name) && r.notFiles == nil {
			r.notFiles = fmt.Errorf("%s:%d: %w", r.file, row.Line, failure)
		}
		return nil
	case failure != nil:
		row.Fail(failure)
	case size > maxFileBytes:
		row.Failf("the files of this task are over the limit of %d MiB together\nhint: make them smaller, or split the task", maxFileBytes>>20)
	}
	if files != nil {
		row.Get("files") // refuses a column that occurs twice
	}
	s.use(v.Name)
	return files
}

// names reads one name, a list, the files of a canonical task, or a cell such as "a.png, b.png".
func (f *folder) names(v table.Value) (names []string) {
	whole := v.Unpack()
	if whole.Kind == table.List {
		for _, item := range whole.Items() {
			names = append(names, trim(cmp.Or(item.Get("name").Text(), item.Text())))
		}
		return slices.DeleteFunc(names, func(name string) bool { return name == "" })
	}
	if v.Blank() {
		return nil
	}
	name := trim(v.Text())
	if _, err := f.file(name); err == nil || isURL(name) {
		return []string{name}
	}
	for _, piece := range strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
		if piece = trim(piece); piece != "" {
			names = append(names, piece)
		}
	}
	return names
}

// checkFiles refuses a file in which only some rows name images and PDFs, since the others would go without theirs.
func (r *reader) checkFiles() error {
	if len(r.folder.files) == 0 {
		return nil
	}
	return r.notFiles
}

func fileNames(files []File) (names []string) {
	for _, f := range files {
		names = append(names, f.Name)
	}
	return names
}
