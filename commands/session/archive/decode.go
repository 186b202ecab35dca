package archive

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/graph"
	"egsh/engine/linalg"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/work/cache"
)

// A decoder turns an index into a session, and remembers the first thing in it that makes no sense.
type decoder struct {
	arrays  map[arrayName]*linalg.Matrix
	keys    map[*linalg.Matrix]cache.Key
	session *session.Session
	err     error
}

func (d *decoder) require(holds bool, problem string, args ...any) bool {
	if !holds && d.err == nil {
		d.err = fmt.Errorf(problem, args...)
	}
	return d.err == nil
}

func (d *decoder) array(name arrayName) *linalg.Matrix {
	if !d.require(d.arrays[name] != nil, "it lacks %q", name) {
		return linalg.NewMatrix(0, 0)
	}
	return d.arrays[name]
}

// key hashes an array once, however many datasets share it.
func (d *decoder) key(m *linalg.Matrix) cache.Key {
	if d.keys[m] == "" {
		d.keys[m] = cache.MatrixKey(m)
	}
	return d.keys[m]
}

// hashLargestArray need not wait for the index to say that it is a dataset's features, as it usually is.
func (d *decoder) hashLargestArray() {
	if all := slices.Collect(maps.Values(d.arrays)); len(all) > 0 {
		d.key(slices.MaxFunc(all, func(a, b *linalg.Matrix) int { return cmp.Compare(a.Bytes(), b.Bytes()) }))
	}
}

func (d *decoder) record(names map[string]arrayName) cache.Record {
	r := cache.Record{}
	for part, name := range names {
		r[part] = d.array(name)
	}
	return r
}

func (d *decoder) index(in index) (v values) {
	s := d.session
	s.Objects, s.Results, s.Tables = convert(in.Objects, d.object), convert(in.Results, d.result),
		convert(in.Tables, d.table)
	s.Versions = in.Versions
	s.Code = convert(in.Code, func(c code) session.Snippet {
		return session.Snippet{File: c.File, Line: c.Line, Text: c.Text}
	})
	s.DefaultProjection = in.DefaultProjection
	for i, o := range s.Objects {
		input := s.ByID(o.Input)
		d.require(o.ID > 0 && (i == 0 || o.ID > s.Objects[i-1].ID), "its objects are out of order")
		d.require(o.Stage == pipeline.Dataset && o.Input == 0 ||
			input != nil && (input.Stage < o.Stage || input.Stage == pipeline.Dataset && input.ID < o.ID),
			"%s lacks its input", o.Name)
		s.Objects[i].Step.Imported = d.imports(o.Stage, in.Objects[i].Imported)
		s.Objects[i].Step.Weights = decodeWeights(in.Objects[i].Weights)
	}
	for stage := range pipeline.Stages {
		s.Chosen[stage] = in.Chosen[stage.String()]
		for _, id := range []int{s.Chosen[stage], in.Current[stage.String()]} {
			d.require(id == 0 || s.ByID(id) != nil && s.ByID(id).Stage == stage, "it lacks its current %s", stage)
		}
	}
	d.checkEdits()
	for _, f := range in.Features {
		d.require(d.dataset(f.Dataset) != nil, "some features lack their dataset")
		step := pipeline.Step{
			Method: "extract", Args: f.Args, Settings: f.Settings, Imported: d.imports(pipeline.Features, f.Imported),
		}
		step.Weights = decodeWeights(f.Weights)
		v.features = append(v.features, features{f.Dataset, step, f.Versions, d.record(f.Arrays)})
	}
	v.records = map[cache.Key]cache.Record{}
	for key, names := range in.Cache {
		v.records[cache.Key(key)] = d.record(names)
	}
	return v
}

func (d *decoder) dataset(id int) *dataset.Dataset {
	if o := d.session.ByID(id); o != nil {
		return o.Data
	}
	return nil
}

func (d *decoder) object(saved object) session.Object {
	stage, known := pipeline.ParseStage(saved.Kind)
	d.require(known && (stage == pipeline.Dataset) == (saved.Data != nil), "%s is of no known kind", saved.Name)
	o := session.Object{
		ID: saved.ID, Name: saved.Name, Stage: stage, Input: saved.Input, Named: saved.Named,
		Defaulted: saved.Defaulted,
		Step: pipeline.Step{Method: saved.Method, Args: saved.Args, Settings: saved.Settings,
			Edits: convert(saved.Links, func(l link) graph.Edit {
				return graph.Edit{
					A: graph.End{Word: l.A.Word, Image: l.A.Image}, B: graph.End{Word: l.B.Word, Image: l.B.Image},
					Weight: l.Weight,
				}
			})},
	}
	if saved.Data != nil {
		o.Data = d.data(*saved.Data)
	}
	if saved.Unedited != nil {
		o.Unedited = d.data(*saved.Unedited)
	}
	o.Edits, o.Inherited = session.Appended(nil, convert(saved.Edits, d.edit)...), saved.Inherited
	return o
}

// ascending reports whether each list rises, from 0 or more to below limit.
func ascending[T int | int32](limit int, lists ...[]T) bool {
	return !slices.ContainsFunc(lists, func(list []T) bool {
		return len(list) > 0 && (!slices.IsSorted(list) || list[0] < 0 || int(list[len(list)-1]) >= limit)
	})
}

func (d *decoder) data(saved data) *dataset.Dataset {
	images, words := len(saved.Images), len(saved.Words)
	sound := images > 0 && len(saved.Tags) == images &&
		noneOr(images, saved.Truth) && noneOr(images, saved.Coverage) &&
		ascending(images, saved.Train, saved.Test, saved.Unjudged, saved.Additions) &&
		ascending(images, saved.Copies...) &&
		ascending(words, saved.Tags...) && ascending(words, saved.Truth...) && ascending(words, saved.Judged)
	for _, c := range saved.Coverage {
		sound = sound && ascending(words, c.Absent, c.Unknown, c.User, c.Model, c.Confirmed)
	}
	table := &dataset.Dataset{
		Name: saved.Name, Description: saved.Description, Words: saved.Words,
		Images: convert(saved.Images, decodeImage),
		Tags:   saved.Tags, Coverage: convert(saved.Coverage, d.coverage), Features: convert(saved.Features, d.matrix),
		Truth: saved.Truth, Judged: saved.Judged, Unjudged: saved.Unjudged,
		Train: saved.Train, Test: saved.Test, Copies: saved.Copies, Published: saved.Published,
		Additions: saved.Additions,
	}
	if !d.require(sound, "the images, tags and splits of %s disagree", saved.Name) {
		return table
	}
	return table.WithRoles(table.Roles())
}

func decodeImage(im image) dataset.Image {
	return dataset.Image{
		ID: cmp.Or(string(im.IDBytes), im.ID), Path: cmp.Or(string(im.PathBytes), im.Path),
		Scene: im.Scene, Hash: cache.Key(im.Hash),
	}
}

func (d *decoder) matrix(saved matrix) dataset.Feature {
	m := d.array(saved.Values)
	d.require(saved.Copies == nil || ascending(m.Rows, saved.Copies...),
		"%s has copies of rows that it lacks", saved.Name)
	return dataset.Feature{
		Name: saved.Name, Key: d.key(m), Values: m, Standardise: saved.Standardise, Copies: saved.Copies,
	}
}

func (d *decoder) imports(stage pipeline.Stage, all []imported) []pipeline.Imported {
	return convert(all, func(saved imported) pipeline.Imported {
		f := pipeline.Imported{Feature: d.matrix(saved.matrix), Path: saved.Path, Settings: saved.Settings}
		if data := d.dataset(saved.Dataset); data != nil {
			f.Images = rowsKey(stage, data)
			d.require(stage != pipeline.Tagger || f.Values.Rows == len(data.Test) && f.Values.Cols == len(data.Words),
				"the scores from %s are of the wrong shape", f.Path)
		}
		return f
	})
}

func (d *decoder) result(saved outcome) session.Result {
	d.require(len(saved.Parts) > 0, "%s has no scores", saved.Name)
	choice := metric.Choice{N: saved.N, Min: saved.Min, LearnedMin: saved.LearnedMin, FirstTies: !saved.RandomTies}
	return session.Result{
		Name: saved.Name, Millis: saved.Millis,
		Protocol: pipeline.Protocol{Split: saved.Split, Choice: choice, Folds: saved.Folds, Seed: saved.Seed},
		Setup: convert(saved.Setup, func(f field) session.Field {
			return session.Field{Name: f.Name, Value: f.Value}
		}),
		Metrics: convert(saved.Metrics, func(m measure) session.Measure {
			return session.Measure{Name: m.Name, Value: float64(m.Value), Extra: m.Extra}
		}),
		Tallies: convert(saved.Parts, func(p part) *metric.Tally { return d.tally(saved.Name, p, choice) }),
	}
}

func (d *decoder) tally(name string, saved part, choice metric.Choice) *metric.Tally {
	p := metric.Prediction{
		Words: saved.Words, Seeds: saved.Seeds, Scores: d.array(saved.Scores),
		Thresholds: saved.Thresholds, ByProbability: saved.ByProbability,
	}
	for place, id := range saved.IDs {
		saved.IDs[place] = cmp.Or(string(saved.IDBytes[place]), id)
	}
	if p.Seeds == nil {
		p.Seeds = saved.IDs
	}
	images, words := len(saved.IDs), len(saved.Words)
	fits := func(m *linalg.Matrix) bool { return m.Rows == images && m.Cols == words }
	sound := fits(p.Scores) && words > 0 && choice.N >= 0 && len(saved.Truth) == images && len(p.Seeds) == images &&
		noneOr(images, saved.Coverage) && noneOr(words, saved.Counts) && noneOr(words, saved.Thresholds) &&
		ascending(words, saved.Truth...) && ascending(words, saved.Judged)
	if saved.Probabilities != "" || saved.ByProbability {
		p.Probabilities = d.array(saved.Probabilities)
		sound = sound && fits(p.Probabilities)
	}
	if !d.require(sound && p.CanChoose(choice), "the scores and truth of %s disagree", name) {
		return nil
	}
	return metric.Outcome{
		Prediction: p, Choice: choice, IDs: saved.IDs, Truth: saved.Truth, Judged: saved.Judged,
		Coverage: convert(saved.Coverage, d.coverage), Counts: saved.Counts,
	}.Count()
}

// noneOr reports whether a list is absent or else of a length.
func noneOr[T any](length int, list []T) bool { return list == nil || len(list) == length }

func (d *decoder) table(saved table) session.Kept {
	return session.Kept{Name: saved.Name, Verb: saved.Verb, Table: &result.Table{
		Title: saved.Title, Caption: saved.Caption, Shown: saved.Shown,
		Columns: decodeColumns(saved),
		Rows: convert(saved.Rows, func(row []any) []any {
			d.require(len(row) == len(saved.Columns), "a row of the %s table is of the wrong length", saved.Verb)
			return convert(row, decodeCell)
		}),
	}}
}

// decodeColumns gives roles to a sweep saved by 0.1.0, which had its axes before "split" and rounded only its metrics.
func decodeColumns(saved table) []result.Column {
	split := slices.IndexFunc(saved.Columns, func(c column) bool { return c.Name == "split" && c.Role == "" })
	columns := convert(saved.Columns, func(c column) result.Column { return result.Column(c) })
	if split < 0 || saved.Verb != "sweep" && saved.Verb != "tune" {
		return columns
	}
	for j, c := range columns {
		switch {
		case j < split:
			columns[j].Role = result.Axis
		case c.Format == "":
			columns[j].Role = result.Context
		default:
			columns[j].Role = result.Metric
		}
	}
	return columns
}

// keepDigits leaves the numbers in a table's cells as they were written, which tells an int from a float.
var keepDigits = json.WithUnmarshalers(json.UnmarshalFromFunc(func(from *jsontext.Decoder, cell *any) error {
	if from.PeekKind() == jsontext.KindNumber {
		*cell = jsontext.Value{}
	}
	return errors.ErrUnsupported // The rest is as usual.
}))

func decodeCell(cell any) any {
	switch value := cell.(type) {
	case jsontext.Value:
		if n, err := strconv.Atoi(string(value)); err == nil {
			return n
		}
		x, _ := strconv.ParseFloat(string(value), 64) // The decoder has checked its form.
		return x
	case []any:
		texts, numbers := []string{}, []float64{}
		for _, item := range value {
			if text, isText := item.(string); isText {
				texts = append(texts, text)
			} else if x, isNumber := result.Number(decodeCell(item)); isNumber {
				numbers = append(numbers, x)
			} else {
				numbers = append(numbers, math.NaN())
			}
		}
		if len(numbers) > 0 {
			return numbers
		}
		return texts
	}
	return cell
}
