package format

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"egsh/engine/work"
)

// UTF8 is the encoding of text unless another is named.
const UTF8 = "utf-8"

// notText has the first bytes of what people give in place of a CSV file.
var notText = map[string]string{
	"PK\x03\x04": "a workbook or archive", "\xd0\xcf\x11\xe0": "an old or encrypted workbook", "\x1f\x8b": "compressed",
	"\x80\x04": "a pickle", "\x80\x05": "a pickle", "PAR1\x15": "a Parquet file",
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadText returns a file as UTF-8 with "\n" ending its lines. A byte-order
// mark overrides the encoding, which is named as on the web.
func ReadText(path, encoding string) (string, error) {
	named, err := htmlindex.Get(encoding)
	if err != nil {
		return "", fmt.Errorf("no encoding named %q; try latin1, windows-1251, shift_jis, gbk or utf-16le", encoding)
	}
	var decoder transform.Transformer = named.NewDecoder()
	if named == unicode.UTF8 {
		decoder = transform.Nop // The decoder would hide bad bytes.
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file", path)
	}
	if err := checkTextSize(info.Size()); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for start, kind := range notText {
		if bytes.HasPrefix(raw, []byte(start)) {
			return "", fmt.Errorf("%s is %s, not text; save it as CSV", path, kind)
		}
	}
	if raw, _, err = transform.Bytes(unicode.BOMOverride(decoder), raw); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	text := lineEnds.Replace(string(raw))
	for number, line := range Lines(text) {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("%s: line %d is not UTF-8 text; save it as UTF-8, or name its encoding, "+
				"such as encoding=latin1 or encoding=utf-16le", path, number)
		}
	}
	return text, nil
}

func checkTextSize(size int64) error {
	if size > MaxTextBytes {
		return fmt.Errorf("%s is past the limit of %s on text; use a binary format such as NPY",
			humanize.IBytes(uint64(size)), humanize.IBytes(MaxTextBytes))
	}
	if size < 1<<24 {
		return nil
	}
	return work.Reserve(4*float64(size), "reading it", "use a binary format such as NPY")
}

// Lines yields the lines that are not blank, trimmed, with their numbers from 1.
func Lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimSpace(line); line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// ReadList returns the lines of a file that are not blank.
func ReadList(path, encoding string) ([]string, error) {
	text, err := ReadText(path, encoding)
	var items []string
	for _, line := range Lines(text) {
		items = append(items, line)
	}
	return items, err
}

// XMLDecoder reads XML that ReadText has decoded, whatever encoding it declares.
func XMLDecoder(text string) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder
}
