package render

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/sixel"

	"egsh/commands/result"
	"egsh/engine/dataset"
)

// flag is a photo that is red above and blue below, with noise in its green so that it takes several chunks to send.
func flag(t *testing.T) dataset.Image {
	t.Helper()
	img := image.NewRGBA(image.Rect(0, 0, 300, 200))
	draw.Draw(img, img.Rect, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	draw.Draw(img, image.Rect(0, 100, 300, 200), image.NewUniform(color.RGBA{B: 255, A: 255}), image.Point{}, draw.Src)
	for i := 1; i < len(img.Pix); i += 4 {
		img.Pix[i] = uint8(i * i % 1009 % 40)
	}
	var data bytes.Buffer
	path := filepath.Join(t.TempDir(), "flag.png")
	if png.Encode(&data, img) != nil || os.WriteFile(path, data.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the photo")
	}
	photo, err := dataset.ReadImage("flag", path)
	if err != nil {
		t.Fatal(err)
	}
	return photo
}

func rendered(t *testing.T, screen Screen, width int, strip result.Strip) string {
	t.Helper()
	var out strings.Builder
	terminal := Terminal{Out: &out, Colour: true, Width: func() int { return width }, Screen: func() Screen {
		return screen
	}}
	galleries := []result.Gallery{{Strips: []result.Strip{strip}}}
	if err := terminal.Render(&result.Output{Galleries: galleries}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestProtocolsCarryThePhoto(t *testing.T) {
	strip := result.Strip{Tiles: []result.Tile{{Image: flag(t)}}}
	for protocol, pattern := range map[Protocol]string{
		Kitty:  `\x1b_G[^;]*;([^\x1b]+)\x1b\\`,
		ITerm2: `\x1b\]1337;File=size=\d+;width=36;height=12;inline=1:([^\a]*)\a`,
		Sixel:  `\x1bP0;1q([^\x1b]*)\x1b\\`,
	} {
		out, payload := rendered(t, Screen{Protocol: protocol, Cell: image.Pt(10, 20)}, 80, strip), ""
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(out, -1) {
			payload += match[1]
		}
		img, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(payload)))
		if protocol == Sixel {
			// The library's decoder drops what follows a repeat, so repeats are written out for it.
			payload = regexp.MustCompile(`!\d+.`).ReplaceAllStringFunc(payload, func(repeat string) string {
				count, _ := strconv.Atoi(repeat[1 : len(repeat)-1])
				return strings.Repeat(repeat[len(repeat)-1:], count)
			})
			img, err = new(sixel.Decoder).Decode(strings.NewReader(payload))
		}
		if err != nil {
			t.Fatalf("%s: %v", protocol, err)
		}
		red, _, _, _ := img.At(180, 20).RGBA()
		_, _, blue, _ := img.At(180, 220).RGBA()
		if img.Bounds().Size() != image.Pt(360, 240) || red < 0xf000 || blue < 0xf000 {
			t.Errorf("%s: size %v, red %x, blue %x", protocol, img.Bounds().Size(), red, blue)
		}
		if !strings.HasPrefix(out, strings.Repeat("\n", 12)+ansi.CursorUp(12)) {
			t.Errorf("%s makes no room: %.30q", protocol, out)
		}
	}
}

func TestHalfBlocksCarryThePhoto(t *testing.T) {
	strip := result.Strip{Tiles: []result.Tile{{Image: flag(t)}}}
	lines := strings.Split(rendered(t, Screen{Protocol: Blocks, TrueColour: true}, 80, strip), "\n")
	if ansi.Strip(lines[11]) != strings.Repeat("▀", 36) || !strings.Contains(lines[0], "38;2;255;") ||
		!strings.Contains(lines[11], "48;2;0;") {
		t.Errorf("got %q … %q", lines[0], lines[11])
	}
	if out := rendered(t, Screen{Protocol: Blocks}, 80, strip); strings.Contains(out, "38;2;") ||
		!strings.Contains(out, "38;5;196") {
		t.Errorf("256 colours gave %.60q", out)
	}
}

func TestGalleriesFitAndKeepTextAsText(t *testing.T) {
	tile := result.Tile{Image: flag(t), Caption: "a/long/path/to/a/holiday/photo/of/the/sea-7.jpg", Tags: []result.Tag{
		{Word: "sky", Mark: result.Hit}, {Word: "sea", Mark: result.Wrong}, {Word: "sun", Mark: result.Missed},
		{Word: strings.Repeat("猫", 30)}, {Word: "\x1b]0;title\a\n"},
	}}
	for _, width := range []int{1, 20, 79, 80, 200} {
		for _, label := range []string{"", "x"} {
			out := rendered(t, Screen{Protocol: Blocks}, width, result.Strip{
				Label: label, Tiles: []result.Tile{tile, tile, tile, tile, tile, tile, tile},
			})
			for line := range strings.Lines(out) {
				if ansi.StringWidth(line) > max(width, 3) {
					t.Fatalf("at %d columns: %q", width, ansi.Strip(line))
				}
			}
			for _, want := range []string{"✓sky", "✗sea", "○sun", "7.jpg"} {
				if width >= 20 && strings.Count(out, want) != 7 || strings.Contains(out, "\x1b]") {
					t.Errorf("at %d columns, %s is lost or a tag drives the terminal:\n%s", width, want,
						ansi.Strip(out))
				}
			}
		}
	}
}

func TestPhotosThatAreGoneShowNothing(t *testing.T) {
	photo := flag(t)
	os.Remove(photo.Path)
	if out := rendered(t, Screen{Protocol: Kitty}, 80,
		result.Strip{Label: "x", Tiles: []result.Tile{{Image: photo, Caption: "flag"}}}); out != "" {
		t.Errorf("got %q", out)
	}
}

func TestScreenFrom(t *testing.T) {
	for env, want := range map[string]Protocol{
		"TERM=xterm-kitty": Kitty, "TERM_PROGRAM=WezTerm": ITerm2, "LC_TERMINAL=iTerm2": ITerm2, "TERM=xterm": "",
		"TMUX=1 TERM_PROGRAM=iTerm.app": Blocks, "TMUX=1 EGSH_PICTURES=Sixel": Sixel,
		"TERM=xterm-kitty EGSH_PICTURES=off":  Off,
		"TERM=xterm-kitty EGSH_PICTURES=typo": Kitty,
	} {
		screen, err := ScreenFrom(func(name string) string {
			_, rest, _ := strings.Cut(" "+env, " "+name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		})
		if screen.Protocol != want || (err != nil) != strings.Contains(env, "typo") {
			t.Errorf("%s gave %q, %v", env, screen.Protocol, err)
		}
	}
}
