package feature

import (
	"context"
	"fmt"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/linalg"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// valuesField names the matrix in a view's record.
const valuesField = "values"

// A share is one of several consecutive runs of the images, counted from 0.
type share struct{ part, parts int }

var wholeShare = share{0, 1}

func (sh share) of(images []dataset.Image) []dataset.Image {
	return images[sh.part*len(images)/sh.parts : (sh.part+1)*len(images)/sh.parts]
}

func (sh share) key(src source) cache.Key {
	if sh == wholeShare {
		return src.key
	}
	return cache.NewKey("share", src.key, sh.part, sh.parts)
}

// find returns the cached matrices of a share, and which of the sources have none.
func (sh share) find(ctx context.Context, sources []source) (matrices []*linalg.Matrix, missing []int) {
	matrices = make([]*linalg.Matrix, len(sources))
	for i, src := range sources {
		if record, ok := cache.Find(ctx, sh.key(src)); ok {
			matrices[i] = record[valuesField]
		} else {
			missing = append(missing, i)
		}
	}
	return matrices, missing
}

func (sh share) keep(ctx context.Context, src source, m *linalg.Matrix) {
	cache.Keep(ctx, sh.key(src), cache.Record{valuesField: m})
	if src.width == 0 && sh == wholeShare {
		cache.Keep(ctx, src.shapeKey(), cache.Record{valuesField: linalg.NewMatrix(0, m.Cols)})
	}
}

// stored returns a share of each source's view, computing together those that are not cached.
func (s *Set) stored(ctx context.Context, sources []source, sh share) ([]*linalg.Matrix, error) {
	matrices, missing := sh.find(ctx, sources)
	if len(missing) == 0 {
		return matrices, nil
	}
	computed, err := s.extract(ctx, dataset.Pick(sources, missing), sh.of(s.images))
	if err != nil {
		return nil, err
	}
	for j, i := range missing {
		matrices[i] = computed[j]
		sh.keep(ctx, sources[i], computed[j])
	}
	return matrices, ctx.Err()
}

// Warm computes into the cache one of several consecutive shares of the images,
// counted from 0. Each job of an array takes one, and Join puts them together.
func (s *Set) Warm(ctx context.Context, part, parts int) error {
	if err := s.checkParts(parts); err != nil {
		return err
	}
	if part < 0 || part >= parts {
		return fmt.Errorf("there is no such share: there are %d", parts)
	}
	_, err := s.stored(ctx, s.absent(ctx), share{part, parts})
	return err
}

// absent returns the sources whose whole view is not in the cache.
func (s *Set) absent(ctx context.Context) []source {
	_, missing := wholeShare.find(ctx, s.sources)
	return dataset.Pick(s.sources, missing)
}

// Cold lists the shares that Warm would have work to do for.
func (s *Set) Cold(ctx context.Context, parts int) (cold []int) {
	sources := s.absent(ctx)
	for part := range parts {
		if _, missing := (share{part, parts}).find(ctx, sources); len(missing) > 0 {
			cold = append(cold, part)
		}
	}
	return cold
}

// Join makes the shares that Warm computed into the records that All finds.
// It computes any share that is missing, with a note.
func (s *Set) Join(ctx context.Context, parts int) error {
	if err := s.checkParts(parts); err != nil {
		return err
	}
	sources := s.absent(ctx)
	pieces := make([][]*linalg.Matrix, len(sources))
	var bytes int64
	for part := range parts {
		sh := share{part, parts}
		matrices, absent := sh.find(ctx, sources)
		if len(absent) > 0 {
			work.Note(ctx, "share %d of %d is not in the cache, so it is computed here", part+1, parts)
			var err error
			if matrices, err = s.stored(ctx, sources, sh); err != nil {
				return err
			}
		}
		for i, m := range matrices {
			pieces[i], bytes = append(pieces[i], m), bytes+m.Bytes()
		}
		if err := work.Reserve(2*float64(bytes)/float64(part+1)*float64(parts), "joining the shares", "extract fewer features at a time"); err != nil {
			return err
		}
	}
	for i, src := range sources {
		if slices.ContainsFunc(pieces[i], func(m *linalg.Matrix) bool { return m.Cols != pieces[i][0].Cols }) {
			return fmt.Errorf("feature %s has more values in some shares than in others; every photo needs as many", src.name)
		}
		wholeShare.keep(ctx, src, linalg.Stack(pieces[i]...))
	}
	return ctx.Err()
}

func (s *Set) checkParts(parts int) error {
	if parts < 1 || parts > len(s.images) {
		return fmt.Errorf("%d images cannot be cut into %d shares; ask for 1 to %[1]d", len(s.images), parts)
	}
	return nil
}
