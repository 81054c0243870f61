package proc

import "slices"

// FolderEnv is the variables that tell a program its working folder, and where its temporary files go.
func FolderEnv(dir, tmp string) []string {
	return []string{"PWD=" + dir, "TMPDIR=" + tmp, "TMP=" + tmp, "TEMP=" + tmp}
}

// VariesByCheckout reports whether a file or folder of this name differs between two checkouts of the
// same files, since programs write it as they run. The digest of a folder leaves those out.
func VariesByCheckout(name string) bool {
	return slices.Contains([]string{".git", ".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}, name)
}
