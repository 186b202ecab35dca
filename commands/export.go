package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"egsh/commands/chart"
	"egsh/commands/export"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/format"
	"egsh/engine/method/setting"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
)

const exportFormats = "Tables go to .csv, .json, .jsonl, .xlsx, .md or .tex; " +
	"features, projections and scores to .npy, .npz or .mat; " +
	"a gallery to .png, .pdf or .svg; a graph to .graphml; and script to .egsh"

func init() {
	Builtins.Add(Command{
		Info: about("export", "write a table, a matrix, photos, the graph, a folder's tags or a script to a file",
			setting.Bool("p", false, "scores: give each word's probability too"), replaceSpec, guessesSpec,
			sidecarSpec),
		Group: Data,
		Usage: "WHAT [OF…] FILE", MinArgs: 2, MaxArgs: Any, TakesPaths: true,
		Help: "WHAT is results, a name, a command whose last table is wanted, features, projection, graph, " +
			"scores [OBJECT|RESULT], " +
			"tags FOLDER [OBJECT], which takes annotate's settings and means min=auto unless n is given, " +
			"labels, for the dataset's own tags as load reads them back, " +
			"gallery, for the last photos shown, or script. " + exportFormats + ". " +
			"xmp IMAGE… [OBJECT] takes no file: it adds each photo's tags, and the guesses of export tags, " +
			"to its sidecar.",
		Examples: []string{
			"eval; export results table.tex", "sweep m=2,4; export sweep s.csv", "export features f.npz",
			"export scores s.mat",
			"annotate 1 2; export gallery g.pdf", "export labels labels.csv",
			"export graph g.graphml", "export tags ./holiday tags.csv n=3", "export script again.egsh",
			"export xmp ./holiday",
		},
		Takes: func(c *Call) []string {
			all := append(c.Session.Names(),
				"results", "features", "projection", "graph", "scores", "tags", "labels", "xmp", "gallery", "script")
			for _, kept := range c.Session.Tables {
				all = append(all, kept.Verb)
			}
			return slices.Compact(slices.Sorted(slices.Values(all)))
		},
		More: func(*Call) setting.Specs { return annotateSpecs },
		Run:  exportFile,
	})
}

func exportFile(ctx context.Context, c *Call) (*result.Output, error) {
	if c.Args[0] == "xmp" && !slices.Contains(c.Session.Names(), "xmp") {
		return c.exportSidecars(ctx, c.Args[1:])
	}
	if c.Given(guessesSpec.Name) || c.Given(sidecarSpec.Name) {
		return nil, errors.New("only export xmp takes guesses and sidecar")
	}
	path := c.Args[len(c.Args)-1]
	if err := checkFolder(path); err != nil {
		return nil, err
	}
	fill, err := c.exported(ctx, c.Args[0], c.Args[1:len(c.Args)-1], strings.ToLower(filepath.Ext(path)))
	if err != nil && !errors.Is(err, errBadPhotos) {
		return nil, err
	}
	if err := c.writeFile(ctx, path, fill); err != nil {
		return nil, err
	}
	r, unwritten := wrote(path, c.Args[0])
	return r, errors.Join(unwritten, err)
}

// exported computes what is asked for, and returns the function that writes it.
func (c *Call) exported(
	ctx context.Context, what string, of []string, extension string,
) (func(io.Writer) error, error) {
	writeTable, writeArrays := export.TableWriters[extension], export.ArrayWriters[extension]
	isTags := what == "tags" && (len(of) > 0 || c.Session.Table(what) == nil)
	isScores := what == "scores" && (len(of) > 0 || !slices.Contains(c.Session.Names(), what))
	switch {
	case c.Settings.Bool("p") && !isScores:
		return nil, errors.New("only export scores takes p")
	case isTags && writeTable != nil:
		t, err := c.tagsTable(ctx, of, strings.HasPrefix(extension, ".json"))
		return func(w io.Writer) error { return writeTable(w, t) }, err
	case isTags || isScores && writeArrays == nil:
		return nil, wrongFormat(what)
	case len(c.Rest) > 0:
		return nil, fmt.Errorf("only export tags takes settings, such as %s", c.Rest[0].Key)
	case len(of) > 1 || len(of) == 1 && !isScores:
		return nil, fmt.Errorf("export %s does not expect %q; the file comes last", what, of[len(of)-1])
	case what == "labels" && c.Session.Table(what) == nil:
		return c.exportedLabels(extension)
	case writeTable != nil:
		t, err := c.exportedTable(what)
		return func(w io.Writer) error { return writeTable(w, t) }, err
	case writeArrays != nil:
		if isScores {
			what = append(of, pipeline.Tagger.String())[0]
		}
		variables, err := c.exportedArrays(ctx, what, isScores)
		if err == nil && c.Settings.Bool("p") && extension == ".npy" {
			variables = variables[1:] // It holds only the first, and p comes after the scores.
		}
		return func(w io.Writer) error { return writeArrays(w, variables...) }, err
	case slices.Contains(chart.Formats, formatOf(extension)):
		return c.exportedGallery(ctx, what, formatOf(extension))
	case extension == ".graphml":
		return c.exportedGraph(ctx, what)
	case extension == ".egsh" && what == "script":
		text, err := export.Script(ctx, c.Session)
		return func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "# Written by egsh %s.\n%s", c.Host.Version(), text)
			return err
		}, err
	}
	return nil, wrongFormat(what)
}

func wrongFormat(what string) error {
	return fmt.Errorf("%s cannot go to a file with that extension. %s", what, exportFormats)
}

func (c *Call) exportedTable(what string) (*result.Table, error) {
	s := c.Session
	_, isStage := pipeline.ParseStage(what)
	kept := s.Table(what)
	switch {
	case kept != nil && kept.Name == what:
		return kept.Table, nil
	case isStage || s.Object(what) != nil || what == "script":
		return nil, wrongFormat(what)
	case s.Result(what) != nil:
		return session.ResultsTable([]session.Result{*s.Result(what)}), nil
	case what == "results" && len(s.Results) == 0:
		return nil, errors.New("there are no results yet; eval makes one")
	case what == "results":
		return session.ResultsTable(s.Results), nil
	case kept != nil:
		return kept.Table, nil
	}
	if _, err := c.Host.Commands().Find(what); err == nil {
		return nil, fmt.Errorf("%s has given no table yet; run it first", what)
	}
	return nil, setting.Unknown("table", what, append(s.Names(), "results"))
}

func (c *Call) exportedArrays(ctx context.Context, what string, scores bool) ([]format.Variable, error) {
	s, withP := c.Session, c.Settings.Bool("p")
	if r := s.Result(what); r != nil {
		var outcomes []metric.Outcome
		for _, t := range r.Tallies {
			outcomes = append(outcomes, t.Outcome)
		}
		return export.Scores(withP, outcomes...)
	}
	stage, err := c.stageOf(what)
	if err != nil {
		return nil, err
	}
	if scores {
		stage = pipeline.Tagger
	}
	chain, err := s.Through(ctx, what, stage)
	switch {
	case err != nil:
		return nil, err
	case stage == pipeline.Features:
		return export.Features(ctx, chain.Pipeline)
	case stage == pipeline.Projection:
		return export.Projection(ctx, chain.Pipeline)
	case stage != pipeline.Tagger:
		return nil, wrongFormat(what)
	case len(chain.Data.Test) == 0:
		return nil, errors.New("there is no test split to score; make one with split")
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return nil, err
	}
	prediction, err := model.Predict(ctx, tagger.Query{Batch: model.Input.Test}, metric.Choice{}, withP)
	if err != nil {
		return nil, err
	}
	return export.Scores(withP, metric.NewOutcome(chain.Data, prediction, metric.Choice{}))
}

// stageOf returns the kind of a named object, or the kind that is named.
func (c *Call) stageOf(name string) (pipeline.Stage, error) {
	if o := c.Session.Object(name); o != nil {
		return o.Stage, nil
	}
	if stage, ok := pipeline.ParseStage(name); ok {
		return stage, nil
	}
	if name == "results" || name == "script" || c.Session.Table(name) != nil || c.Session.Result(name) != nil {
		return 0, wrongFormat(name)
	}
	return 0, setting.Unknown("object or result", name, namesAndStages(c))
}

func (c *Call) exportedGraph(ctx context.Context, what string) (func(io.Writer) error, error) {
	stage, err := c.stageOf(what)
	if err != nil {
		return nil, err
	}
	if stage != pipeline.Graph {
		return nil, wrongFormat(what)
	}
	chain, err := c.Session.Through(ctx, what, stage)
	if err != nil {
		return nil, err
	}
	g, err := chain.Graph(ctx)
	return func(w io.Writer) error { return export.GraphML(w, g.Graph, chain.Data) }, err
}
