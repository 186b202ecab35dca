package archive

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"egsh/commands/session"
	"egsh/engine/format"
	"egsh/engine/format/atomicfile"
	"egsh/engine/linalg"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// Options say how a session is saved.
type Options struct {
	// Release is the version of egsh, for the error that an older one gives.
	Release string
	// RecipesOnly computes nothing, and leaves out extracted features and fits.
	// Datasets, imported matrices, results and tables are always kept.
	RecipesOnly bool
}

// Save writes a session to path, or leaves that file as it was.
func Save(ctx context.Context, path string, s *session.Session, o Options) (err error) {
	// The defaults in use become objects, so that a release with other defaults still has these.
	s = s.Clone()
	current, _ := s.Current(ctx, pipeline.Tagger) // A session with no working pipeline is saved all the same.
	var v values
	if !o.RecipesOnly {
		if v, err = gather(ctx, s); err != nil {
			return err
		}
	}
	e := &encoder{session: s, names: map[*linalg.Matrix]arrayName{}}
	in := e.index(o.Release, current, v)
	return atomicfile.Write(path, func(w io.Writer) error { return e.write(ctx, w, in) })
}

// memberTime is the same for every member, so that the same session gives the same bytes.
var memberTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (e *encoder) write(ctx context.Context, to io.Writer, in index) error {
	archive := zip.NewWriter(work.Writer(ctx, to))
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	add := func(name string, method uint16, fill func(io.Writer) error) error {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: memberTime})
		if err != nil {
			return err
		}
		return fill(member)
	}
	if err := add(indexName, zip.Deflate,
		func(w io.Writer) error { return json.NewEncoder(w).Encode(in) }); err != nil {
		return err
	}
	advance := work.Track(ctx, "saving", len(e.matrices))
	for _, m := range e.matrices {
		fill := func(w io.Writer) error { return format.WriteNPY(w, format.MatrixVariable("", m)) }
		if err := add(e.names[m], compression(m), fill); err != nil {
			return err
		}
		advance(1)
	}
	return archive.Close()
}

// compression deflates a matrix only if a sample of its rows has many zeros.
// Other floats shrink by a tenth, and take ten times as long to open.
func compression(m *linalg.Matrix) uint16 {
	zeros, seen := 0, 0
	for i := 0; i < m.Rows; i += 1 + m.Rows/64 {
		for _, value := range m.Row(i) {
			if seen++; value == 0 {
				zeros++
			}
		}
	}
	if 3*zeros < seen {
		return zip.Store
	}
	return zip.Deflate
}
