package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/loader"
	"egsh/engine/tagger"
)

// imageForms is the help for an argument that stands for images.
const imageForms = "An image is a row of the test split, train:7, id:NAME, or the path of a photo or folder. " +
	"test, train and untagged are all the images of that role, and 0:10 or train:0:10 the first ten. "

// A subject is an image that a question is about.
type subject struct {
	dataset.Image
	row       int // in the dataset, or -1
	reference int // among the training images, or -1
}

// truth returns the tags that the image is judged by, and whether they are known.
func (s subject) truth(d *dataset.Dataset) ([]int32, bool) {
	if s.row < 0 || d.RoleOf(s.row) == dataset.Untagged {
		return nil, false
	}
	return d.TruthOf(s.row), true
}

// state returns what the truth says of one word in the image.
func (s subject) state(d *dataset.Dataset, word int32) dataset.State {
	if s.row < 0 {
		return dataset.Unknown
	}
	return d.TrueState(s.row, word)
}

// query asks about a training image as if it had been left out, and about any other as a new one.
func (s subject) query() tagger.Query { return queryOf([]subject{s}) }

// queryOf makes one query of subjects of one kind, as one argument gives them.
func queryOf(subjects []subject) tagger.Query {
	var rows, references []int
	var photos []dataset.Image
	for _, s := range subjects {
		rows, references, photos = append(rows, s.row), append(references, s.reference), append(photos, s.Image)
	}
	switch {
	case references[0] >= 0:
		return tagger.Query{LeftOut: references}
	case rows[0] >= 0:
		return tagger.Query{Batch: dataset.Rows(rows)}
	}
	return tagger.Query{Batch: dataset.Photos(photos)}
}

func rowSubject(d *dataset.Dataset, row int) subject {
	reference, trained := slices.BinarySearch(d.Train, row)
	if !trained {
		reference = -1
	}
	return subject{d.Images[row], row, reference}
}

var (
	roleNames = []string{dataset.Training.String(), dataset.Test.String(), dataset.Untagged.String()}
	rowRange  = regexp.MustCompile(`^(\d*):(\d*)$`)
)

// namesRow reports whether an argument can only be images of the dataset. A bare role can also be a word or a path.
func namesRow(arg string) bool {
	kind, _, _ := strings.Cut(arg, ":")
	_, err := strconv.Atoi(arg)
	return err == nil || errors.Is(err, strconv.ErrRange) || rowRange.MatchString(arg) ||
		kind != arg && (kind == "id" || slices.Contains(roleNames, kind))
}

// findImages reads an argument of imageForms. Every photo that it names must be sound.
func findImages(ctx context.Context, d *dataset.Dataset, arg string) ([]subject, error) {
	subjects, bad, err := selectImages(ctx, d, arg)
	if err == nil && len(bad) > 0 {
		return nil, bad[0]
	}
	return subjects, err
}

// selectImages is findImages that sets aside the photos of a folder that cannot be read.
func selectImages(ctx context.Context, d *dataset.Dataset, arg string) (subjects []subject, bad []error, err error) {
	if !namesRow(arg) && exists(arg) {
		photos, bad, err := loader.Photos(ctx, arg)
		for _, photo := range photos {
			subjects = append(subjects, subject{photo, -1, -1})
		}
		return subjects, bad, err
	}
	rows, err := selectRows(d, arg)
	for _, row := range rows {
		subjects = append(subjects, rowSubject(d, row))
	}
	return subjects, nil, err
}

// selectRows reads 42, 0:10, train, train:7, train:0:10 or id:108027, and returns at least one row.
func selectRows(d *dataset.Dataset, arg string) ([]int, error) {
	role, places, _ := strings.Cut(arg, ":")
	switch {
	case role == "id" && role != arg:
		if row := slices.IndexFunc(d.Images, func(im dataset.Image) bool { return im.ID == places }); row >= 0 {
			return []int{row}, nil
		}
		return nil, fmt.Errorf("no image has the id %q; ids look like %s", places, d.Images[0].ID)
	case slices.Contains(roleNames, role):
	case namesRow(arg):
		role, places = "test", arg
	default:
		return nil, withIDHint(d, arg,
			fmt.Errorf("%q is not an image: give a test row such as 42, train:7, id:NAME, "+
				"untagged, or a path that exists", arg))
	}
	rows := map[string][]int{"train": d.Train, "test": d.Test, "untagged": d.Untagged}[role]
	if from, to, ok := placeRange(places, len(rows)); ok {
		return rows[from:to], nil
	}
	if len(rows) == 0 {
		return nil, withIDHint(d, places,
			fmt.Errorf("%s has no %s images; try train:7, untagged:0 or id:NAME", d.Name, role))
	}
	return nil, withIDHint(d, places,
		fmt.Errorf("there is no %s image %s: the %[1]s split has %[3]d, counted from 0", role, places, len(rows)))
}

// placeRange reads 7, 0:10, :10, 7: or nothing as the places [from, to) among so many, of which there must be some.
func placeRange(text string, count int) (from, to int, ok bool) {
	ends := rowRange.FindStringSubmatch(cmp.Or(text, ":"))
	if ends == nil {
		place, err := strconv.Atoi(text)
		return place, place + 1, err == nil && place >= 0 && place < count
	}
	// A number too large to read comes back as the largest, which is past the end as it should be.
	from, _ = strconv.Atoi(cmp.Or(ends[1], "0"))
	to, _ = strconv.Atoi(cmp.Or(ends[2], strconv.Itoa(count)))
	return from, min(to, count), from < min(to, count)
}

// withIDHint helps a user who typed an id as the output shows it.
func withIDHint(d *dataset.Dataset, text string, err error) error {
	if slices.ContainsFunc(d.Images, func(im dataset.Image) bool { return im.ID == text }) {
		return fmt.Errorf("%w; did you mean id:%s?", err, text)
	}
	return err
}

// findImage is findImages for exactly one.
func findImage(ctx context.Context, d *dataset.Dataset, arg string) (subject, error) {
	subjects, err := findImages(ctx, d, arg)
	if err != nil {
		return subject{}, err
	}
	if len(subjects) != 1 {
		return subject{}, fmt.Errorf("%s holds %d photos; give one", arg, len(subjects))
	}
	return subjects[0], nil
}

// looksLikeImages reports whether an argument that is no word was meant for images.
func looksLikeImages(arg string) bool {
	return exists(arg) || slices.Contains(roleNames, arg) ||
		strings.ContainsAny(arg, `/\.`) && !strings.HasPrefix(arg, "word:")
}
