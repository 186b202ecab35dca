package keywords

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func xmp(attributes, properties string) string {
	return `<?xpacket begin="` + "\ufeff" + `" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">` +
		`<rdf:RDF xmlns:rdf="` + rdfSpace + `"><rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"` +
		` xmlns:dc="` + subject.space + `" xmlns:lr="` + hierarchical.space +
		`" xmlns:digiKam="` + tagsList.space + `" ` +
		attributes + `>` + properties + `</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>`
}

func bag(name string, items ...string) string {
	return "<" + name + "><rdf:Bag><rdf:li>" + strings.Join(items, "</rdf:li><rdf:li>") +
		"</rdf:li></rdf:Bag></" + name + ">"
}

func wordsIn(t interface{ Fatal(...any) }, sidecar []byte) []string {
	var s Set
	if err := s.readXMP(bytes.NewReader(sidecar)); err != nil {
		t.Fatal(err)
	}
	return s.Words()
}

func inUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var sidecars = map[string]struct{ text, words string }{
	"empty": {"", ""},
	"flat":  {xmp("", bag("dc:subject", "sky", " New York ", "", "R&amp;B")), "sky,New York,R&B"},
	"Lightroom": {xmp("", bag("dc:subject", "Animals", "dog", "sky")+bag("lr:hierarchicalSubject", "Animals|dog")),
		"dog,sky"},
	"an ancestor that is a keyword too": {xmp("", bag("lr:hierarchicalSubject", "Animals", "Animals|dog")),
		"Animals,dog"},
	"digiKam": {xmp("", bag("dc:subject", "dog")+bag("digiKam:TagsList", "Animals/dog")), "dog"},
	"a slash": {xmp("", bag("lr:hierarchicalSubject", "Bands|AC/DC")+
		bag("digiKam:TagsList", "Bands/AC/DC")), "AC/DC"},
	"darktable": {xmp("", bag("dc:subject", "darktable", "format", "jpg", "sea")+
		bag("lr:hierarchicalSubject", "darktable|format|jpg", "sea")), "sea"},
	"guesses that Lightroom saved": {xmp("", bag("dc:subject", GuessRoot, "cat", "sea")+
		bag("lr:hierarchicalSubject", GuessRoot+"|cat", "sea")), "sea"},
	"guesses that digiKam saved": {xmp("", bag("dc:subject", "cat")+bag("lr:hierarchicalSubject", GuessRoot+"|cat")+
		bag("digiKam:TagsList", GuessRoot+"/cat")), ""},
	"a guess that was confirmed": {xmp("", bag("dc:subject", "cat")+bag("lr:hierarchicalSubject", GuessRoot+"|cat")),
		"cat"},
	"an attribute": {xmp(`dc:subject="sky"`, ""), "sky"},
	"no list":      {xmp("", "<dc:subject>sky</dc:subject>"), "sky"},
	"other prefixes": {strings.NewReplacer("dc:", "lr2:", ":dc", ":lr2", "rdf:", "r:", ":rdf", ":r").
		Replace(xmp("", bag("dc:subject", "sky"))), "sky"},
	"another's subject": {xmp(`xmlns:o="urn:o"`, bag("o:subject", "no")+
		"<o:part>"+bag("dc:subject", "no")+"</o:part>"), ""},
	"UTF-16":         {inUTF16(`<?xml version="1.0" encoding="UTF-16"?>` + xmp("", bag("dc:subject", "été"))), "été"},
	"a BOM and CRLF": {"\ufeff" + xmp("", "\r\n"+bag("dc:subject", "été")) + "\r\n\x00", "été"},
}

func TestWordsOfSidecars(t *testing.T) {
	for name, c := range sidecars {
		if got := strings.Join(wordsIn(t, []byte(c.text)), ","); got != c.words {
			t.Errorf("%s: got %q, want %q", name, got, c.words)
		}
	}
	for _, text := range []string{"sky, sea", "<html></html>", xmp("", "<dc:subject>")} {
		if _, err := (Update{Words: []string{"sky"}}).Apply([]byte(text)); err == nil {
			t.Errorf("%q was taken for XMP", text)
		}
	}
}

func TestAnUpdateKeepsWordsAndRepeatsAsNothing(t *testing.T) {
	var texts []string
	for _, c := range sidecars {
		texts = append(texts, c.text)
	}
	slices.Sort(texts)
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"cat", "sky", "Dog", "b/w", "<a>&", "日本", "animals"}), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		sidecar := []byte(rapid.SampledFrom(texts).Draw(t, "sidecar"))
		for range 3 {
			u, want := Update{Words: words.Draw(t, "words"), Guesses: words.Draw(t, "guesses")}, wordsIn(t, sidecar)
			for _, word := range u.Words {
				if !hasFold(want, word) {
					want = append(want, word)
				}
			}
			var err error
			if sidecar, err = u.Apply(sidecar); err != nil {
				t.Fatal(err)
			}
			got := wordsIn(t, sidecar)
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Fatalf("got %q, want %q in\n%s", got, want, sidecar)
			}
			if again, err := u.Apply(sidecar); err != nil || !bytes.Equal(again, sidecar) {
				t.Fatalf("a second run made\n%s\nof\n%s\n%v", again, sidecar, err)
			}
		}
	})
}

func FuzzApply(f *testing.F) {
	for _, c := range sidecars {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, sidecar []byte) {
		if updated, err := (Update{Words: []string{"new"}, Guesses: []string{"cat"}}).Apply(sidecar); err == nil {
			if !hasFold(wordsIn(t, updated), "new") {
				t.Fatalf("the word is not in %s", updated)
			}
		}
	})
}

func exiftool(t *testing.T, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath("exiftool"); err != nil {
		t.Skip("exiftool is not installed")
	}
	out, err := exec.CommandContext(t.Context(), "exiftool", append([]string{"-q"}, args...)...).Output()
	if err != nil {
		t.Fatalf("exiftool %v: %v", args, err)
	}
	return out
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func copyOf(t *testing.T, fixture, folder string) string {
	data, err := os.ReadFile(filepath.Join("..", "testdata", fixture))
	if err != nil {
		t.Fatal(err)
	}
	return write(t, filepath.Join(folder, fixture), data)
}

func TestKeywordsThatExiftoolEmbeds(t *testing.T) {
	folder, long := t.TempDir(), strings.Repeat("long", 20)
	want := map[string]string{
		"baseline.jpg": "dog," + long + ",café", "lzw.tif": "dog," + long + ",café",
		"alpha.png": "dog," + long + ",café", "lossy.webp": "dog," + long,
	}
	for name := range want {
		copyOf(t, name, folder)
	}
	exiftool(t, "-m", "-overwrite_original", "-xmp:subject=Animals", "-xmp:subject=dog", "-xmp:subject="+long,
		"-hierarchicalsubject=Animals|dog", "-iptc:keywords=dog", "-iptc:keywords=café",
		"-iptc:keywords="+long[:64], folder)
	exiftool(t, "-charset", "iptc=UTF8", "-iptc:keywords=日本", copyOf(t, "422.jpg", folder))
	exiftool(t, "-codedcharacterset=utf8", "-iptc:keywords=été", copyOf(t, "444.jpg", folder))
	want["422.jpg"], want["444.jpg"] = "日本", "été"
	for name, words := range want {
		if s, err := InFile(filepath.Join(folder, name)); err != nil || strings.Join(s.Words(), ",") != words {
			t.Errorf("%s: got %q, %v", name, s.Words(), err)
		}
	}
}

func TestSidecarsOfBothNames(t *testing.T) {
	folder := t.TempDir()
	photo := copyOf(t, "palette.bmp", folder)
	write(t, photo+".xmp", []byte(sidecars["Lightroom"].text))
	write(t, filepath.Join(folder, "palette.XMP"), []byte(xmp("", bag("dc:subject", "Animals", "sea"))))
	if s, err := Read(photo); err != nil || fmt.Sprint(s.Paths()) != "[[Animals dog] [sky] [sea]]" {
		t.Errorf("got %v, %v", s.Paths(), err)
	}
	write(t, photo+".xmp", []byte("<x"))
	if _, err := Read(photo); err == nil || !strings.Contains(err.Error(), "palette.bmp.xmp") {
		t.Errorf("got %v", err)
	}
}

func TestExiftoolFindsOnlyTheKeywordsChanged(t *testing.T) {
	before := xmp(`xmp:Rating="4" xmp:Label="two&#xA;lines" xmlns:dt="http://darktable.sf.net/" dt:history_end="1"`,
		bag("dc:subject", "Old", "Sky")+bag("digiKam:TagsList", "Places/Old")+`<!-- a remark -->`+
			`<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Tom &amp; "Jerry"</rdf:li></rdf:Alt></dc:title>`+
			`<dt:history><rdf:Seq><rdf:li dt:operation="exposure" dt:params="gz12+/="/></rdf:Seq></dt:history>`)
	after, err := Update{Words: []string{"sky", "café"}, Guesses: []string{"cat", "old"}}.Apply([]byte(before))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	var files []map[string]any
	report := exiftool(t, "-j", "-struct", "-xmp:all", "-validate", "-warning", "-error",
		write(t, filepath.Join(folder, "a.xmp"), []byte(before)), write(t, filepath.Join(folder, "b.xmp"), after))
	if err := json.Unmarshal(report, &files); err != nil {
		t.Fatal(err)
	}
	want := files[0]
	want["SourceFile"], want["Subject"] = files[1]["SourceFile"], []any{"Old", "Sky", "café"}
	want["HierarchicalSubject"] = []any{"Places|Old", "Sky", "café", GuessRoot + "|cat"}
	want["TagsList"] = []any{"Places/Old", "Sky", "café", GuessRoot + "/cat"}
	if want["History"] == nil || !reflect.DeepEqual(files[1], want) {
		t.Errorf("got %v\nwant %v", files[1], want)
	}
}
