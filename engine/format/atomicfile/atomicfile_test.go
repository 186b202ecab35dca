package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "table.csv")
	writing := func(text string, failure error) error {
		return Write(path, func(w io.Writer) error {
			if _, err := io.WriteString(w, text); err != nil {
				return err
			}
			return failure
		})
	}
	if err := writing("old", nil); err != nil {
		t.Fatal(err)
	}
	err := writing(strings.Repeat("new", 1<<20), syscall.ENOSPC)
	kept, _ := os.ReadFile(path)
	files, _ := os.ReadDir(dir)
	if err == nil || !strings.Contains(err.Error(), path) || string(kept) != "old" || len(files) != 1 {
		t.Errorf("error %v, %d bytes kept, %d files", err, len(kept), len(files))
	}
}

func TestAFileBeingWrittenIsNotAbandoned(t *testing.T) {
	dir := t.TempDir()
	err := Write(filepath.Join(dir, strings.Repeat("n", 255)), func(io.Writer) error {
		RemoveAbandoned(dir)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
