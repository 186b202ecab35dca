package shell

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestKeysMayArriveInPieces(t *testing.T) {
	got, err := io.ReadAll(&keyboard{from: iotest.OneByteReader(strings.NewReader("é\x1b[1;5D\x00\x1b[A\x1b[4~"))})
	if want := "é\x1bb\x1b[A\x1b[F"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
