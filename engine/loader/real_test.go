package loader

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"egsh/engine/dataset"
	"egsh/engine/loader/realdata"
)

// Each case gives the training images, test images, words and own columns, or else part of the refusal.
func TestRealDataLoadsOrSaysWhy(t *testing.T) {
	for command, want := range map[string]string{
		"corel5k":           "4500 499 260 0",
		"corel5k words=371": "4500 499 371 0",
		"corel5k-lear":      "4500 499 260 9292",
		"mirflickr-100":     "50 50 25 0",
		"nuswide-1800":      "1463 300 30 0",
		"nuswide-1800 tags=[train_text_tags.txt,test_text_tags.txt]":                 "line 60 is not UTF-8",
		"nuswide-1800 tags=[train_text_tags.txt,test_text_tags.txt] encoding=latin1": "6 images of 1775 cannot be used",
		"mulan":                                         "several ARFF datasets",
		"mulan/Corel5k-train-sparse.arff":               "4500 500 374 499",
		"mulan/Corel5k-test.arff":                       "4500 500 374 499",
		"mulan/flags-train.arff":                        "129 65 7 43",
		"mulan/genbase-train.arff":                      "463 199 27 1847",
		"mulan/medical-train.arff":                      "333 645 45 1449",
		"mulan/flags.xml":                               "is not a dataset",
		"mat":                                           "name that file",
		"mat/corel5k.mat":                               "4000 1000 374 499",
		"mat/tagprop_corel5k.mat":                       "NN (100×4500), Y (260×4500); name the features with x=",
		"mat/tagprop_corel5k.mat x=NN y=Y":              "3600 900 260 100",
		"mat/iaprtc12_semantic_hierarchy_structure.mat": "(a struct)",
	} {
		t.Run(command, func(t *testing.T) {
			args := strings.Fields(command)
			d, err := Load(t.Context(), realdata.Path(t, args[0]), parse(t, Settings, args[1:]...))
			if err != nil {
				mentions(t, err, want)
				return
			}
			columns := 0
			for _, f := range d.Features {
				columns += f.Values.Cols
			}
			equal(t, fmt.Sprint(len(d.Train), len(d.Test), len(d.Words), columns), want)
		})
	}
}

func TestCorel5kAndItsLEARReleaseAgree(t *testing.T) {
	photos, _ := mustLoad(t, realdata.Path(t, "corel5k"))
	lear, _ := mustLoad(t, realdata.Path(t, "corel5k-lear"))
	tags := map[string]string{}
	for row, image := range photos.Images {
		tags[image.ID] = wordsOf(photos, photos.Tags[row])
	}
	for row, image := range lear.Images {
		equal(t, wordsOf(lear, lear.Tags[row]), tags[path.Base(image.ID)])
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, name := range []string{"corel5k", "corel5k-lear", "nuswide-1800"} {
		b.Run(name, func(b *testing.B) {
			for path := realdata.Path(b, name); b.Loop(); {
				mustLoad(b, path)
			}
		})
	}
}

func TestTheKnownReleaseOfCorel5kHasNoCopies(t *testing.T) {
	d, err := Load(t.Context(), realdata.Path(t, "corel5k"), nil)
	if err != nil {
		t.Fatal(err)
	}
	if key := dataset.PhotosKey(d.Images); key != corel5kPhotos {
		t.Fatalf("the photos have the key %s", key)
	}
	if groups, problems := samePhotos(t.Context(), d.Images); len(groups)+len(problems) > 0 {
		t.Errorf("it has the copies %v, and the problems %v", groups, problems)
	}
}
