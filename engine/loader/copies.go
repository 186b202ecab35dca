package loader

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/dataset/copies"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// findCopies gives one family to the items that are copies of each other, by
// their pixels or by their rows. It decodes the photos, so it also finds those
// whose header is sound but whose pixels are not.
func (d *draft) findCopies(ctx context.Context) {
	if d.generated || d.distinct {
		return
	}
	images := d.images()
	for row, it := range d.items {
		if it.problem != nil {
			images[row].Hash = ""
		}
	}
	byPixels, problems := samePhotos(ctx, images)
	for row, problem := range problems {
		d.items[row].problem = problem
	}
	var matrices []*linalg.Matrix
	for _, f := range d.own {
		matrices = append(matrices, f.Values)
	}
	for number, group := range copies.Merge(len(d.items), byPixels, copies.Rows(ctx, matrices...)) {
		for _, row := range group {
			d.items[row].family = number + 1
		}
	}
}

// copies returns the rows of each family that still has several.
func (d *draft) copies() [][]int {
	return copies.Equal(len(d.items), func(row int) (int, bool) { return d.items[row].family, d.items[row].family > 0 })
}

// samePhotos groups the images that are one picture, and says why any cannot be
// decoded. Once a set has been found sound, only its groups are read again.
func samePhotos(ctx context.Context, images []dataset.Image) (groups [][]int, problems map[int]error) {
	if !slices.ContainsFunc(images, func(image dataset.Image) bool { return image.Hash != "" }) {
		return nil, nil
	}
	key := cache.NewKey("copies", copies.Version, dataset.PhotosKey(images))
	if kept, ok := cache.Find(ctx, key); ok {
		families := kept["families"].Data
		return copies.Equal(len(images), func(row int) (float32, bool) { return families[row], families[row] > 0 }), nil
	}
	prints, problems := printPhotos(ctx, images)
	sameFiles := copies.Equal(len(images), func(row int) (cache.Key, bool) {
		return images[row].Hash, images[row].Hash != ""
	})
	groups = copies.Merge(len(images), sameFiles, copies.Pixels(ctx, prints))
	if len(problems) == 0 {
		families := linalg.NewMatrix(1, len(images))
		for number, group := range groups {
			for _, row := range group {
				families.Data[row] = float32(number + 1)
			}
		}
		cache.Keep(ctx, key, cache.Record{"families": families})
	}
	return groups, problems
}

// dropCopiesOfTestImages keeps the test split's pictures out of training, and says what copies there are.
func (d *draft) dropCopiesOfTestImages(ctx context.Context, keep bool) {
	tested := map[int]bool{}
	for _, it := range d.items {
		if it.side == testSide && it.family > 0 {
			tested[it.family] = true
		}
	}
	noun := "photo"
	if len(d.own) > 0 {
		noun = "image"
	}
	var leaks []string
	d.drop(func(it *item) bool {
		isLeak := it.role() == dataset.Training && tested[it.family]
		if isLeak {
			leaks = append(leaks, it.label())
		}
		return isLeak && !keep && !d.hasPublishedSplit()
	})
	noteCopies(ctx, noun, d.copies(), leaks, d.hasPublishedSplit(), keep)
}

func (d *draft) hasPublishedSplit() bool { return (d.published || d.publishedSplit) && !d.wantsTest }

// noteCopies says what groups there are, and what became of the training copies of test images.
func noteCopies(ctx context.Context, noun string, groups [][]int, leaks []string, published, keep bool) {
	fate := "left out of training (keep_leaks=true keeps them)"
	if published {
		fate = "kept, as the published split has them"
	} else if keep {
		fate = "kept, which flatters every score"
	}
	if len(leaks) > 0 {
		work.Note(ctx, "%s in both splits, %s: %s", count(len(leaks), noun), fate, examples(leaks))
	}
	if len(groups) > 0 {
		work.Note(ctx, "%s of copies (%s), which validation keeps together; duplicates lists them",
			count(len(groups), "group"), count(len(slices.Concat(groups...)), noun))
	}
}

// importedCopies returns the groups of equal rows in a feature, or nil if the dataset knows them all.
func importedCopies(ctx context.Context, d *dataset.Dataset, values *linalg.Matrix, keepLeaks bool) [][]int {
	groups := copies.Rows(ctx, values)
	if slices.EqualFunc(copies.Merge(len(d.Images), d.Copies, groups), d.Copies, slices.Equal) {
		return nil
	}
	var leaks []string
	for _, row := range d.TrainingCopiesOfTest(groups) {
		leaks = append(leaks, d.Images[row].ID)
	}
	noteCopies(ctx, "image", groups, leaks, d.Published, keepLeaks)
	return groups
}

// findCopiesIn is findCopies for photos that are to join a dataset. It returns
// the family of each of the dataset's rows, numbered as the items' are.
func (d *draft) findCopiesIn(ctx context.Context, base *dataset.Dataset) (families []int) {
	images := slices.Concat(base.Images, d.images())
	groups, problems := samePhotos(ctx, images)
	families = make([]int, len(images))
	for number, group := range copies.Merge(len(images), base.Copies, groups) {
		for _, row := range group {
			families[row] = number + 1
		}
	}
	for i := range d.items {
		it := &d.items[i]
		if it.family = families[len(base.Images)+i]; it.problem == nil {
			it.problem = problems[len(base.Images)+i]
		}
	}
	return families[:len(base.Images)]
}

// copiesAfter returns the groups among a dataset's rows, given their families, followed by the items.
func (d *draft) copiesAfter(families []int) [][]int {
	for _, it := range d.items {
		families = append(families, it.family)
	}
	return copies.Equal(len(families), func(row int) (int, bool) { return families[row], families[row] > 0 })
}
