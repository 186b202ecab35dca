package loader

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/work/cache"
)

func classFoldersOnDisk(t *testing.T) string {
	return folderOf(t, map[string]string{
		"train/Cat/a.jpg": "#1", "train/Cat/b.jpg": "#2", "train/dog/b copy.jpg": "#2", "train/dog/leak.png": "#4",
		"val/dog/c":      "#3",
		"test/cat/d.jpg": "#4", "test/owl/e.jpg": "#5", "train/Cat/Thumbs.db": "x", "train/Cat/._a.jpg": "x",
		"notes.txt": "hello",
		"user.txt":  "a.jpg kitty sofa\nb.jpg dog\nd.jpg sofa\n", "aliases.txt": "cat, kitty", "only.txt": "DOG\n",
		"judge.csv": "d,dog\n",
	})
}

func TestClassFolders(t *testing.T) {
	root := classFoldersOnDisk(t)
	d, notes := mustLoad(t, root)
	equal(t, outline(d), "a=cat b=cat+dog c=dog | d=cat e=")
	mentions(t, notes, "1 photo in both splits", "leak.png", "validation",
		"not judged (min_count=0 counts them as missed): owl")

	d, _ = mustLoad(t, root, "keep_leaks=true", "min_count=0")
	equal(t, outline(d), "a=cat b=cat+dog leak=dog c=dog | d=cat e=owl")
	d, _ = mustLoad(t, root, "word_list=only.txt")
	equal(t, d.Words, "[dog]")
	// A third cat is in the test split, where it must not count.
	mentions(t, loadError(t, root, "min_count=3"), "lower min_count")
}

func TestTrainIsAClassUnlessThereIsATest(t *testing.T) {
	d, notes := mustLoad(t, folderOf(t,
		map[string]string{"all/bus/1.jpg": "#1", "all/train/1.jpg": "#2", "all/train/2.jpg": "#3"}), "min_count=0")
	equal(t, d.Words, "[bus train]")
	equal(t, d.Images[0].ID, "all/bus/1")
	mentions(t, notes, "test_share=0.2 seed=1")
}

func TestTagsLearnedAndTagsJudged(t *testing.T) {
	root := classFoldersOnDisk(t)
	d, notes := mustLoad(t, root, "tags=user.txt", "truth=folders", "aliases=aliases.txt")
	equal(t, outline(d), "a=cat+sofa b=dog | d=cat e=")
	mentions(t, notes, "judging 2 words: cat, dog", "lacks them (aliases=FILE pairs words up): owl")
	equal(t, wordsOf(d, d.Judged), "cat+dog")

	d, notes = mustLoad(t, root, "truth=judge.csv")
	equal(t, outline(d), "a=cat b=cat+dog c=dog | d=dog")
	mentions(t, notes, "1 test image not in the truth")
	mentions(t, loadError(t, root, "truth=folders"), "tags=FILE")
}

func TestTagFileKeepsItsOrderAndFindsPhotosByAnyName(t *testing.T) {
	root := folderOf(t, map[string]string{
		"img/a.JPEG": "#1", "img/x/b.jpg": "#2", "img/y/b.jpg": "#3", "img/cafe\u0301.png": "#4", "img/spare.jpg": "#5",
		"tags.csv": "image,tags,split\nCafé,sky,train\nC:\\mine\\img\\y\\b.jpg,sea,test\n" +
			"./x/b,sea,Train\na.jpg,sky,train\n",
		"vague.csv": "a,sky\nb.jpg,sea\n", "train.txt": "a sky\nspare sky\n", "test.txt": "x/b sky\nspare sky\n",
	})
	d, notes := mustLoad(t, filepath.Join(root, "tags.csv"))
	equal(t, outline(d), "img/cafe\u0301=sky img/x/b=sea img/a=sky | img/y/b=sea")
	equal(t, d.Test, "[1]")
	mentions(t, notes, "1 image untagged", "spare.jpg")
	mentions(t, loadError(t, root, "tags=vague.csv"), `line 2: "b.jpg" could be img/x/b.jpg or img/y/b.jpg`)

	d, notes = mustLoad(t, root, "tags=[train.txt,test.txt]")
	equal(t, outline(d), "img/a=sky | img/spare=sky img/x/b=sky")
	mentions(t, notes, "listed in two splits")
}

func TestBadPhotosAreNamedOrSkipped(t *testing.T) {
	root := folderOf(t, map[string]string{
		"a.jpg": "#1", "cut.png": picture(2)[:200], "empty.jpg": "", "d.jpg": "#4", "e.jpg": "#5",
		"tags.csv": "image,tag,split\na,sky,train\ncut,x,train\nempty,y,train\ngone.jpg,z,test\n" +
			"d,sea,train\ne,sea,test\n",
	})
	mentions(t, loadError(t, root), "tags=tags.csv")
	mentions(t, loadError(t, root, "tags=tags.csv"), "cut.png", "3 images of 6", "skip_bad=true")
	store := cache.NewStore("", 1<<20, 0)
	for range 2 { // The second time, the verdicts come from the cache.
		ctx, notes := listen(t)
		d, err := Load(cache.With(ctx, store), root, parse(t, Settings, "tags=tags.csv", "skip_bad=true"))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, outline(d), "a=sky d=sea | e=sea")
		mentions(t, notes, "cut.png", "empty.jpg", `line 5: there is no image named "gone.jpg"`)
	}
}

func TestIgnoredSettingsAreRefused(t *testing.T) {
	root := classFoldersOnDisk(t)
	for _, pair := range []string{"seed=2", "words=300", "x=a", "tag_column=a", "encoding=latin1", "strict=true",
		"images=20"} {
		mentions(t, loadError(t, root, pair), pair+" has no effect")
	}
	mentions(t, loadError(t, "demo", "images=10", "skip_bad=true"), "has no effect")
}

func TestCancelledLoad(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{classFoldersOnDisk(t), "synthetic"} {
		if _, err := Load(ctx, name, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func idsOf(images []dataset.Image) (ids []string) {
	for _, image := range images {
		ids = append(ids, image.ID)
	}
	return ids
}

func TestPhotos(t *testing.T) {
	root := folderOf(t, map[string]string{"b.jpg": "#1", "a/c.png": "#2", ".hidden/d.jpg": "#3",
		"film.mov": "not a photo"})
	if err := os.Symlink(root, filepath.Join(root, "a", "loop")); err != nil {
		t.Skip(err)
	}
	for path, want := range map[string]string{root: "[a/c.png b.jpg]", filepath.Join(root, "b.jpg"): "[b.jpg]"} {
		images, _, err := Photos(t.Context(), path)
		if equal(t, idsOf(images), want); err != nil {
			t.Error(err)
		}
	}
	_, _, err := Photos(t.Context(), filepath.Join(root, "film.mov"))
	mentions(t, err, "film.mov", "not a JPEG")
}

func TestAdd(t *testing.T) {
	base, _ := mustLoad(t, classFoldersOnDisk(t))
	more := folderOf(t, map[string]string{"fox/a.jpg": "#10", "dog/a.jpg": "#10", "cat/test.jpg": "#4",
		"cat/held.jpg": "#1", "one.txt": "test.jpg cat"})
	ctx, notes := listen(t)
	grown, err := Add(ctx, base, more, nil)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []any{idsOf(grown.Images[grown.Loaded():]), grown.Tags[grown.Loaded():], grown.Words},
		"[[a-2] [[1 2]] [cat dog fox]]")
	equal(t, []any{base.Words, base.Additions}, "[[cat dog] []]")
	mentions(t, notes, "test split, left out: cat/test.jpg", "cat/held.jpg")

	one := filepath.Join(more, "fox", "a.jpg")
	again, err := Add(ctx, grown, one, parse(t, AddSettings, "words=[Red Fox,fox]"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, wordsOf(again, again.Tags[again.Additions[1]]), "fox+red fox")
	_, err = Add(ctx, base, one, nil)
	mentions(t, err, "words=")
	_, err = Add(ctx, base, more, parse(t, AddSettings, "tags=one.txt"))
	mentions(t, err, "its own neighbour")
}

func TestSplit(t *testing.T) {
	d, _ := mustLoad(t, "demo", "images=100")
	for _, stratified := range []string{"stratified=true", "stratified=false"} {
		split, err := Split(d, parse(t, SplitSettings, "test_share=0.3", stratified))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, []int{len(split.Train), len(split.TrainingSplit()), len(split.Test), len(d.Test)}, "[70 70 30 20]")
		equal(t, dataset.PhotosKey(split.Images), string(dataset.PhotosKey(d.Images)))
	}
}
