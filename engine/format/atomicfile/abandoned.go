package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// longestStem leaves room for the rest of a temporary name within the usual limit of 255 bytes.
const longestStem = 200

var temporaryName = regexp.MustCompile(`(?s)^\..*\.egsh-[A-Z2-7]{8}$`)

func temporaryFor(path string) string {
	stem := filepath.Base(path)
	stem = strings.ToValidUTF8(stem[:min(len(stem), longestStem)], "")
	return filepath.Join(filepath.Dir(path), "."+stem+".egsh-"+rand.Text()[:8])
}

func lockOn(temporary string) *flock.Flock { return flock.New(temporary, flock.SetFlag(os.O_RDWR)) }

// hold marks a temporary file as being written, until release is called or the process dies.
func hold(temporary string) (release func()) {
	lock := lockOn(temporary)
	// On Windows a lock would block the writer too, and an open file cannot be removed anyway.
	if runtime.GOOS != "windows" {
		_, _ = lock.TryLock() // Where a disk has no locks, RemoveAbandoned gets none either.
	}
	return func() { _ = lock.Unlock() }
}

// RemoveAbandoned deletes the temporary files that killed writers have left in a folder.
// Any that it cannot delete wait for the next time.
func RemoveAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !temporaryName.MatchString(entry.Name()) {
			continue
		}
		lock := lockOn(filepath.Join(dir, entry.Name()))
		if abandoned, _ := lock.TryLock(); abandoned {
			_ = lock.Unlock()
			_ = os.Remove(lock.Path())
		}
	}
}
