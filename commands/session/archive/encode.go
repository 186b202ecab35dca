package archive

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/graph"
	"egsh/engine/linalg"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/work/cache"
)

// An encoder turns a session into an index, and names each of its matrices once.
type encoder struct {
	session  *session.Session
	matrices []*linalg.Matrix
	names    map[*linalg.Matrix]arrayName
}

func (e *encoder) array(m *linalg.Matrix) arrayName {
	if _, named := e.names[m]; !named {
		e.matrices = append(e.matrices, m)
		e.names[m] = fmt.Sprintf("arrays/%d.npy", len(e.matrices))
	}
	return e.names[m]
}

func (e *encoder) record(r cache.Record) map[string]arrayName {
	names := map[string]arrayName{}
	for _, part := range slices.Sorted(maps.Keys(r)) {
		names[part] = e.array(r[part])
	}
	return names
}

func (e *encoder) index(release string, current session.Chain, v values) index {
	s := e.session
	in := index{
		header:  header{formatName, Version, release},
		Objects: convert(s.Objects, e.object), Results: convert(s.Results, e.result),
		Tables:   convert(s.Tables, encodeTable),
		Code:     convert(s.Code, func(c session.Snippet) code { return code{c.File, c.Line, c.Text} }),
		Versions: s.Versions,
		Chosen:   map[string]int{}, Current: map[string]int{}, DefaultProjection: s.DefaultProjection,
		Cache: map[string]map[string]arrayName{},
	}
	for stage := range pipeline.Stages {
		in.Chosen[stage.String()], in.Current[stage.String()] = s.Chosen[stage], current.Objects[stage].ID
	}
	for _, f := range v.features {
		in.Features = append(in.Features, extracted{
			f.dataset, f.step.Args, f.step.Settings, e.imports(pipeline.Features, f.step), f.versions,
			e.record(f.arrays),
			encodeWeights(f.step.Weights),
		})
	}
	for _, key := range slices.Sorted(maps.Keys(v.records)) {
		in.Cache[string(key)] = e.record(v.records[key])
	}
	return in
}

func (e *encoder) object(o session.Object) object {
	saved := object{
		ID: o.ID, Name: o.Name, Kind: o.Stage.String(), Input: o.Input, Named: o.Named, Defaulted: o.Defaulted,
		Method: o.Step.Method, Args: o.Step.Args, Settings: o.Step.Settings, Imported: e.imports(o.Stage, o.Step),
		Weights: encodeWeights(o.Step.Weights),
		Links: convert(o.Step.Edits, func(edit graph.Edit) link {
			return link{end{edit.A.Word, edit.A.Image}, end{edit.B.Word, edit.B.Image}, edit.Weight}
		}),
	}
	saved.Data, saved.Unedited = e.data(o.Data), e.data(o.Unedited)
	saved.Edits, saved.Inherited = convert(o.Edits, encodeEdit), o.Inherited
	return saved
}

func (e *encoder) data(d *dataset.Dataset) *data {
	if d == nil {
		return nil
	}
	return &data{
		Name: d.Name, Description: d.Description, Words: d.Words, Images: convert(d.Images, encodeImage),
		Tags: lists(d.Tags), Truth: lists(d.Truth), Judged: d.Judged, Train: d.Train, Test: d.Test,
		Coverage: convert(d.Coverage, encodeCoverage), Unjudged: d.Unjudged, Copies: d.Copies,
		Published: d.Published,
		Additions: d.Additions, Features: convert(d.Features, e.matrix),
	}
}

// lists writes an image with no tags as [], not as null.
func lists(tags [][]int32) [][]int32 {
	return convert(tags, func(list []int32) []int32 { return append([]int32{}, list...) })
}

func encodeImage(im dataset.Image) image {
	return image{im.ID, im.Path, im.Scene, string(im.Hash), unlessUTF8(im.ID), unlessUTF8(im.Path)}
}

func unlessUTF8(text string) []byte {
	if utf8.ValidString(text) {
		return nil
	}
	return []byte(text)
}

func (e *encoder) matrix(f dataset.Feature) matrix {
	return matrix{f.Name, e.array(f.Values), f.Standardise, f.Copies}
}

// rowsKey is what ties a step's imported matrices to a dataset.
func rowsKey(stage pipeline.Stage, d *dataset.Dataset) string {
	if stage == pipeline.Tagger {
		return pipeline.ScoresKey(d)
	}
	return pipeline.ImagesKey(d)
}

func (e *encoder) imports(stage pipeline.Stage, step pipeline.Step) []imported {
	return convert(step.Imported, func(f pipeline.Imported) imported {
		saved := imported{matrix: e.matrix(f.Feature), Path: f.Path, Settings: f.Settings}
		for _, o := range e.session.Objects {
			if o.Data != nil && rowsKey(stage, o.Data) == f.Images {
				saved.Dataset = o.ID
			}
		}
		return saved
	})
}

func (e *encoder) result(r session.Result) outcome {
	return outcome{
		Name: r.Name, Split: r.Protocol.Split, N: r.Protocol.N, Folds: r.Protocol.Folds, Seed: r.Protocol.Seed,
		Millis: r.Millis,
		Setup:  convert(r.Setup, func(f session.Field) field { return field{f.Name, f.Value} }),
		Metrics: convert(r.Metrics, func(m session.Measure) measure {
			return measure{m.Name, number(m.Value), m.Extra}
		}),
		Parts: convert(r.Tallies, e.part),
		Min:   r.Protocol.Min, LearnedMin: r.Protocol.LearnedMin, RandomTies: !r.Protocol.FirstTies,
	}
}

func (e *encoder) part(t *metric.Tally) part {
	saved := part{
		IDs: t.IDs, Words: t.Words, Scores: e.array(t.Scores), Truth: lists(t.Truth), Judged: t.Judged,
		Seeds: t.Seeds, Coverage: convert(t.Coverage, encodeCoverage), Counts: t.Counts,
		Thresholds: t.Thresholds, ByProbability: t.ByProbability,
	}
	saved.IDBytes = map[int][]byte{}
	for place, id := range t.IDs {
		if raw := unlessUTF8(id); raw != nil {
			saved.IDBytes[place] = raw
		}
	}
	if t.Probabilities != nil {
		saved.Probabilities = e.array(t.Probabilities)
	}
	return saved
}

func encodeTable(k session.Kept) table {
	t := k.Table
	return table{
		Name: k.Name, Verb: k.Verb, Title: t.Title, Caption: t.Caption, Shown: t.Shown,
		Columns: convert(t.Columns, func(c result.Column) column { return column{c.Name, c.Format, c.Hidden, c.Role} }),
		Rows:    convert(t.Rows, func(row []any) []any { return convert(row, encodeCell) }),
	}
}

func encodeCell(cell any) any {
	switch value := cell.(type) {
	case nil, bool, int, string, []string:
		return cell
	case float64:
		return number(value)
	case []float64:
		return append([]number{}, convert(value, func(x float64) number { return number(x) })...)
	}
	return fmt.Sprint(cell)
}
