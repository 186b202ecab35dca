package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"egsh/engine/loader/realdata"
	"egsh/engine/work"
)

type files map[string]string

// link, as a file's contents, makes it a symbolic link in an archive.
const link = "-> elsewhere"

var sample = files{"db/test/2.jpeg": "two", "db/train/1.jpeg": "one", "labels/words": "sky\r\n"}

func sampleRelease() release {
	listing := fmt.Sprintf("%x  db/test/2.jpeg\n%x  db/train/1.jpeg\n%x  labels/words\n",
		sha256.Sum256([]byte("two")), sha256.Sum256([]byte("one")), sha256.Sum256([]byte("sky\r\n")))
	return release{"Sample", corel5k.wanted, 3, fmt.Sprintf("%x", sha256.Sum256([]byte(listing)))}
}

func (f files) with(more files) files {
	joined := maps.Clone(f)
	maps.Copy(joined, more)
	return joined
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func tarOf(top string, f files) []byte {
	var out bytes.Buffer
	packed := must(gzip.NewWriterLevel(&out, gzip.NoCompression))
	archive := tar.NewWriter(packed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if f[name] == link {
			check(archive.WriteHeader(&tar.Header{Name: top + name, Typeflag: tar.TypeSymlink, Linkname: "elsewhere"}))
			continue
		}
		check(archive.WriteHeader(&tar.Header{Name: top + name, Size: int64(len(f[name]))}))
		must(archive.Write([]byte(f[name])))
	}
	check(errors.Join(archive.Close(), packed.Close()))
	return out.Bytes()
}

func zipOf(top string, f files) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &zip.FileHeader{Name: top + name, Method: zip.Deflate}
		if f[name] == link {
			header.SetMode(fs.ModeSymlink)
		}
		must(must(archive.CreateHeader(header)).Write([]byte(f[name])))
	}
	check(archive.Close())
	return out.Bytes()
}

var packers = map[string]func(string, files) []byte{"tar": tarOf, "zip": zipOf}

func filesIn(dir string) files {
	found := files{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return found
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func served(t *testing.T, archive []byte) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
}

func saved(t *testing.T, archive []byte) string {
	path := filepath.Join(t.TempDir(), "archive")
	check(os.WriteFile(path, archive, 0o666))
	return path
}

func TestOnlyWantedFilesAreUnpacked(t *testing.T) {
	cluttered := sample.with(files{
		"README.md": "x", "db/train/._1.jpeg": "x", "db/train/Thumbs.db": "x", "db/train/../../../3.jpeg": "x",
		"db/train/4.jpeg": link,
	})
	for kind, pack := range packers {
		for _, top := range []string{"", "./", "corel-5k-6fc96e0/", "../"} {
			for _, place := range []func(*testing.T, []byte) string{served, saved} {
				var done, total int
				ctx := work.Observe(t.Context(),
					work.Observer{Progress: func(_ string, d, n int) { done, total = d, n }})
				root := t.TempDir()
				into := filepath.Join(root, "data", "sample")
				if err := sampleRelease().fetch(ctx, place(t, pack(top, cluttered)), into); err != nil {
					t.Fatalf("%s under %q: %v", kind, top, err)
				}
				if got := filesIn(into); !maps.Equal(got, sample) || len(filesIn(root)) != 3 ||
					len(must(os.ReadDir(filepath.Dir(into)))) != 1 {
					t.Errorf("%s under %q left %v", kind, top, filesIn(root))
				}
				if done != 3 || total != 3 {
					t.Errorf("%s: progress ended at %d of %d", kind, done, total)
				}
			}
		}
	}
}

func failsCleanly(ctx context.Context, t *testing.T, from, want string) {
	t.Helper()
	root := t.TempDir()
	err := sampleRelease().fetch(ctx, from, filepath.Join(root, "data", "sample"))
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	if left := must(os.ReadDir(root)); len(left) > 0 {
		t.Errorf("%q left %v", want, left)
	}
}

func TestWrongContentsAreRefused(t *testing.T) {
	for want, contents := range map[string]files{
		"differ":          sample.with(files{"labels/words": "sea\r\n"}),
		"2 of the 3":      sample.with(files{"labels/words": link}),
		"more than the 3": sample.with(files{"db/test/9.jpeg": "nine"}),
		"twice":           sample.with(files{"copy/db/test/2.jpeg": "two"}),
		"too large":       sample.with(files{"labels/words": strings.Repeat("x", maxFile+1)}),
	} {
		for _, pack := range packers {
			failsCleanly(t.Context(), t, served(t, pack("top/", contents)), want)
		}
	}
}

func TestBadSourcesAreExplained(t *testing.T) {
	for _, c := range []struct{ from, want string }{
		{serve(t, http.NotFound), "404 Not Found"},
		{served(t, []byte("<html>Sign in</html>")), "not a .tar.gz or .zip"},
		{served(t, tarOf("", sample)[:1200]), "unexpected EOF"},
		{served(t, zipOf("", sample)[:100]), "not a valid zip"},
		{serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "5000000000") }),
			"limit of 4 GiB"},
		{saved(t, nil), "not a .tar.gz or .zip"},
		{t.TempDir(), "not a .tar.gz or .zip"},
		{filepath.Join(t.TempDir(), "absent.zip"), "absent.zip"},
	} {
		failsCleanly(t.Context(), t, c.from, c.want)
	}
}

func TestCancellingMidwayLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	from := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(tarOf("", sample.with(files{"padding": strings.Repeat("x", 1<<18)}))[:1<<17])
		<-r.Context().Done()
	})
	failsCleanly(work.Observe(ctx, work.Observer{Progress: func(_ string, done, _ int) {
		if done == 2 {
			cancel()
		}
	}}), t, from, context.Canceled.Error())
}

func TestAnExistingFolderIsKept(t *testing.T) {
	into := filepath.Dir(saved(t, []byte("mine")))
	err := sampleRelease().fetch(t.Context(), saved(t, tarOf("", sample)), into)
	if err == nil || !strings.Contains(err.Error(), "already exists") ||
		!maps.Equal(filesIn(into), files{"archive": "mine"}) {
		t.Errorf("got %v and %v", err, filesIn(into))
	}
}

func TestCorel5kHasThePinnedHash(t *testing.T) {
	original, into := filesIn(realdata.Path(t, "corel5k")), filepath.Join(t.TempDir(), "corel5k")
	if err := Corel5k(t.Context(), served(t, tarOf("corel-5k/", original)), into); err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(filesIn(into), original) {
		t.Error("the unpacked files differ from the originals")
	}
}
