package keywords

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bep/imagemeta"
	"golang.org/x/text/encoding/charmap"
)

// Read returns the keywords inside a photo, together with those of its Sidecars.
func Read(photo string) (Set, error) {
	var all Set
	for _, path := range append(Sidecars(photo), photo) {
		s, err := InFile(path)
		if err != nil {
			return Set{}, err
		}
		// Each file's flat keywords are explained by its own paths.
		for _, p := range s.Paths() {
			if len(p) == 1 && !slices.ContainsFunc(s.paths, func(held Path) bool { return slices.Equal(held, p) }) {
				all.addFlat(p[0])
			} else {
				all.addPath(p)
			}
		}
	}
	return all, nil
}

// SidecarNames returns the two names of a photo's sidecar: IMG.jpg.xmp, as
// darktable and digiKam have it, and IMG.xmp, as Lightroom does.
func SidecarNames(photo string) (long, short string) {
	return photo + ".xmp", strings.TrimSuffix(photo, filepath.Ext(photo)) + ".xmp"
}

// Sidecars returns those of a photo's sidecars that exist, the long name first.
func Sidecars(photo string) (paths []string) {
	long, short := SidecarNames(photo)
	for _, name := range slices.Compact([]string{long, short}) {
		if path, exists := Locate(name); exists {
			paths = append(paths, path)
		}
	}
	return paths
}

// Locate finds the sidecar of a name, whose extension may be in capitals. Failing that, it returns the name.
func Locate(name string) (path string, exists bool) {
	for _, path := range []string{name, strings.TrimSuffix(name, ".xmp") + ".XMP"} {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, true
		}
	}
	return name, false
}

// InFile returns the keywords of one file: a sidecar, or the XMP and IPTC inside
// a photo, whose pixels are not read. A format that holds neither has none.
func InFile(path string) (s Set, err error) {
	file, err := os.Open(path)
	if err != nil {
		return s, err
	}
	defer file.Close()
	if strings.EqualFold(filepath.Ext(path), ".xmp") {
		err = s.readXMP(file)
	} else {
		err = s.readEmbedded(file)
	}
	if err != nil {
		return Set{}, fmt.Errorf("%s: its keywords cannot be read: %w", path, err)
	}
	return s, nil
}

func (s *Set) readXMP(r io.Reader) error {
	p, err := readPacket(r)
	if err == nil {
		p.addKeywordsTo(s)
	}
	return err
}

func (s *Set) readEmbedded(file io.ReadSeeker) error {
	var start [12]byte
	_, _ = io.ReadFull(file, start[:]) // A short file matches no format.
	format, holdsKeywords := formatOf(string(start[:]))
	if _, err := file.Seek(0, io.SeekStart); err != nil || !holdsKeywords {
		return err
	}
	var iptc []string
	_, err := imagemeta.Decode(imagemeta.Options{
		R: file, ImageFormat: format, Sources: imagemeta.XMP | imagemeta.IPTC, HandleXMP: s.readXMP,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Source == imagemeta.IPTC && (tag.Tag == "Keywords" || tag.Tag == "CodedCharacterSet")
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if several, ok := tag.Value.([]string); ok {
				iptc = append(iptc, several...)
			} else if one, ok := tag.Value.(string); ok && tag.Tag == "Keywords" {
				iptc = append(iptc, one)
			}
			return nil
		},
	})
	for _, word := range iptc {
		s.addIPTC(word)
	}
	return err
}

func formatOf(start string) (format imagemeta.ImageFormat, ok bool) {
	switch {
	case start[:2] == "\xff\xd8":
		return imagemeta.JPEG, true
	case start[:4] == "\x89PNG":
		return imagemeta.PNG, true
	case start[:4] == "II*\x00" || start[:4] == "MM\x00*":
		return imagemeta.TIFF, true
	case start[8:] == "WEBP":
		return imagemeta.WebP, true
	case start[4:8] == "ftyp":
		return imagemeta.HEIF, true
	}
	return format, false
}

// addIPTC adds a keyword of the older standard, unless it is one of XMP's cut to IPTC's 64 bytes.
func (s *Set) addIPTC(word string) {
	// Text with no declared encoding was read as Latin-1, but many programs write UTF-8 and do not say so.
	if raw, err := charmap.ISO8859_1.NewEncoder().String(word); err == nil && utf8.ValidString(raw) {
		word = raw
	}
	const nearlyFull = 61 // A last character that does not fit is dropped whole.
	continues := func(held string) bool { return strings.HasPrefix(held, word) }
	if len(word) < nearlyFull || !slices.ContainsFunc(s.flat, continues) {
		s.addFlat(word)
	}
}
