package dataset

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"egsh/engine/dataset/photo"
	"egsh/engine/dataset/scene"
	"egsh/engine/work/cache"
)

// saveScene writes a scene as a PNG, followed by zeros up to at least size bytes.
func saveScene(t *testing.T, path string, seed uint64, size int64) {
	t.Helper()
	var (
		drawn   photo.Photo
		encoded bytes.Buffer
	)
	scene.Draw(seed, &drawn)
	if err := errors.Join(png.Encode(&encoded, drawn.Image()), os.WriteFile(path, encoded.Bytes(), 0o666),
		os.Truncate(path, max(size, int64(encoded.Len())))); err != nil {
		t.Fatal(err)
	}
}

func TestImageFileAndSceneGiveTheSamePixels(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, fileSize := range []int64{0, 3 << 20} {
		saveScene(t, "misnamed.jpg", 7, fileSize)
		data, _ := os.ReadFile("misnamed.jpg")
		im, err := ReadImage("a", "misnamed.jpg")
		if err != nil || im.ID != "a" || !filepath.IsAbs(im.Path) || im.Hash != cache.BytesKey(data) {
			t.Fatalf("got %+v, %v", im, err)
		}
		for size, want := range map[int]int{0: 192, 50: 50, 500: 192} {
			var read, drawn photo.Photo
			if err := errors.Join(im.Decode(&read, size), Image{Scene: 7}.Decode(&drawn, size)); err != nil {
				t.Fatal(err)
			}
			if max(read.Width, read.Height) != want || !reflect.DeepEqual(read, drawn) {
				t.Errorf("size %d: the file gives %d×%d, and differs from the scene or from %d", size, read.Width,
					read.Height, want)
			}
		}
	}
}

func TestImageErrorsNameTheFileAndCause(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a.png")
	expect := func(err, kind error, text string) {
		t.Helper()
		if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %v and %q", err, kind, text)
		}
	}
	saveScene(t, path, 1, 0)
	im, err := ReadImage("a", path)
	if err != nil {
		t.Fatal(err)
	}
	saveScene(t, path, 2, 0)
	expect(im.Decode(&photo.Photo{}, 0), nil, "a.png: changed since it was loaded")

	saveScene(t, path, 1, photo.MaxFileSize+1)
	_, err = ReadImage("a", path)
	expect(err, nil, "a.png: the file is past the limit")

	for _, size := range []int64{0, 100, photo.MaxFileSize + 1} {
		if err := errors.Join(os.Truncate(path, 0), os.Truncate(path, size)); err != nil {
			t.Fatal(err)
		}
		_, err = ReadImage("a", path)
		expect(err, photo.ErrNotPhoto, "a.png")
	}
	_, err = ReadImage("a", dir)
	expect(err, photo.ErrNotPhoto, dir)

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	expect(im.Decode(&photo.Photo{}, 0), fs.ErrNotExist, "put the photo back")
	expect(Image{ID: "row7"}.Decode(&photo.Photo{}, 0), nil, "row7 has features but no photo")
}

func TestACostlyPhotoIsDecodedOnce(t *testing.T) {
	path, large := filepath.Join(t.TempDir(), "large.jpg"), image.NewGray(image.Rect(0, 0, 1801, 1201))
	for i := range large.Pix {
		large.Pix[i] = uint8(i * i / 1000)
	}
	var file bytes.Buffer
	if err := errors.Join(jpeg.Encode(&file, large, nil), os.WriteFile(path, file.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	KeepPreviews(t.TempDir())
	defer KeepPreviews("")
	im, err := ReadImage("a", path)
	if err != nil {
		t.Fatal(err)
	}
	if header, err := im.Examine(&photo.Photo{}, nil); errors.Join(err, os.Remove(path)) != nil ||
		header.Width != 1801 {
		t.Fatal(header, err)
	}
	var kept, fresh photo.Photo
	for _, size := range []int{WorkingSize, PreviewSize} {
		err := errors.Join(im.Decode(&kept, size), photo.Decode(file.Bytes(), &fresh, size))
		if err != nil || !reflect.DeepEqual(kept, fresh) {
			t.Errorf("size %d: the preview is not what decoding gives: %v", size, err)
		}
	}
	if err := im.Thumbnail(&kept, 300); err != nil || kept.Width != 300 || kept.Height != 200 {
		t.Errorf("the thumbnail is %d×%d: %v", kept.Width, kept.Height, err)
	}
}

func TestRevisedPixelsGetAnotherHash(t *testing.T) {
	path := filepath.Join("photo", "testdata", "adobe-rgb.jpg")
	data, _ := os.ReadFile(path)
	im, err := ReadImage("a", path)
	if err != nil || im.Hash == cache.BytesKey(data) {
		t.Fatalf("got %+v, %v", im, err)
	}
	for _, im.Hash = range []cache.Key{im.Hash, cache.BytesKey(data)} {
		if err := im.Decode(&photo.Photo{}, 0); err != nil {
			t.Error(err)
		}
	}
}
