package loader

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// listen returns a context that writes its notes down.
func listen(t testing.TB) (context.Context, *strings.Builder) {
	notes := new(strings.Builder)
	return work.Observe(t.Context(), work.Observer{Note: func(text string) { notes.WriteString(text + "\n") }}), notes
}

func parse(t testing.TB, specs setting.Specs, settings ...string) setting.Values {
	t.Helper()
	given := map[string]string{}
	for _, pair := range settings {
		name, value, _ := strings.Cut(pair, "=")
		given[name] = value
	}
	values, err := specs.Parse(given)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func mustLoad(t testing.TB, name string, settings ...string) (d *dataset.Dataset, notes string) {
	t.Helper()
	ctx, heard := listen(t)
	d, err := Load(ctx, name, parse(t, Settings, settings...))
	if err != nil {
		t.Fatal(err)
	}
	return d, heard.String()
}

func loadError(t testing.TB, name string, settings ...string) error {
	t.Helper()
	_, err := Load(t.Context(), name, parse(t, Settings, settings...))
	return err
}

// mentions checks a text, or an error's.
func mentions(t testing.TB, got any, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %q, want it to mention %q", fmt.Sprint(got), want)
		}
	}
}

func equal(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// picture returns a PNG file that differs with the number.
func picture(number int) string {
	pixels, random := image.NewGray(image.Rect(0, 0, 16, 16)), rand.NewPCG(uint64(number), 0)
	for i := range pixels.Pix {
		pixels.Pix[i] = uint8(random.Uint64())
	}
	var file bytes.Buffer
	_ = png.Encode(&file, pixels) // A buffer never fails.
	return file.String()
}

// folderOf writes files into a new folder. A content such as "#3" is picture 3.
func folderOf(t testing.TB, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		if number, err := strconv.Atoi(strings.TrimPrefix(content, "#")); err == nil && content[0] == '#' {
			content = picture(number)
		}
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func wordsOf(d *dataset.Dataset, tags []int32) string {
	var words []string
	for _, word := range tags {
		words = append(words, d.Words[word])
	}
	return strings.Join(words, "+")
}

// outline gives the training images and their tags, then the test images and their truth.
func outline(d *dataset.Dataset) string {
	var parts []string
	for _, row := range d.Train {
		parts = append(parts, d.Images[row].ID+"="+wordsOf(d, d.Tags[row]))
	}
	parts = append(parts, "|")
	for _, row := range d.Test {
		parts = append(parts, d.Images[row].ID+"="+wordsOf(d, d.TruthOf(row)))
	}
	return strings.Join(parts, " ")
}
