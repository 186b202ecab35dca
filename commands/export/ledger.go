package export

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

// A Signature hashes a file's base name and all that is written to it. It follows a folder that is
// moved, but not a file that is edited, or copied under a name of the user's own.
type Signature struct{ *xxh3.Hasher }

// NewSignature starts the signature of a file that is about to be written.
func NewSignature(path string) Signature {
	s := Signature{xxh3.New()}
	_, _ = s.WriteString(filepath.Base(path) + "\x00") // Hashing cannot fail.
	return s
}

// SignatureOf reads a file, and returns its signature.
func SignatureOf(path string) (Signature, error) {
	s := NewSignature(path)
	file, err := os.Open(path)
	if err != nil {
		return s, err
	}
	defer file.Close()
	_, err = io.Copy(s, file)
	return s, err
}

func (s Signature) line() []byte { return fmt.Appendf(nil, "%x\n", s.Sum128().Bytes()) }

// A Ledger is the path of a file that lists the signatures of what egsh has written.
type Ledger string

// Has reports whether egsh wrote a file with that name and content.
func (l Ledger) Has(s Signature) bool {
	lines, _ := os.ReadFile(string(l)) // With no ledger, every file is the user's.
	return bytes.Contains(lines, s.line())
}

// Add records a file that egsh has written.
func (l Ledger) Add(s Signature) error {
	if l.Has(s) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(l)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(s.line()); err != nil {
		return err
	}
	return file.Close()
}
