package commands

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"egsh/commands/chart"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// A plotKind is one thing that plot draws. It finds only its own arguments in the call.
type plotKind struct {
	name, usage      string
	minArgs, maxArgs int
	settings         string // those of plot's that it takes
	draw             func(ctx context.Context, c *Call) (*chart.Figure, *result.Table, error)
}

var plotKinds = []plotKind{
	{"spectrum", "[OBJECT…]", 0, chart.Hues, "", plotSpectrum},
	{"sweep", "[NAME]", 0, 1, "x y as", plotKept("sweep")},
	{"tune", "[NAME]", 0, 1, "x y as", plotKept("tune")},
	{"neighbourhood", "[OBJECT]", 0, 1, "k taggers in y split n folds seed", plotNeighbourhood},
	{"recall", "[OBJECT|RESULT…]", 0, chart.Hues, "split n folds seed", plotRecall},
	{"isomap", "WORD… [OBJECT]", 1, chart.Hues + 1, "k in images", plotIsomap},
	{"graph", "WORD [OBJECT]", 1, 2, "images", plotGraph},
}

func init() {
	Builtins.Add(Command{
		Info: about("plot", "draw a figure, inline or to a PNG, SVG or PDF file", slices.Concat(setting.Specs{
			setting.Text("x", "", "sweep: the setting along the bottom"),
			setting.Text("y", "", "sweep, neighbourhood: the metrics, a panel for each; F1 for a sweep, "+
				"and P,R for neighbourhood").List(),
			setting.Choice("as", []string{"auto", "lines", "heat", "best"},
				"sweep: lines, a heat map, or the best score at each value of each setting"),
			setting.Text("k", "",
				"neighbourhood: the sizes to try, as in sweep; isomap: the links from each image, 10 unless given"),
			setting.Text("taggers", "[vote,tagrel,tagprop]", "neighbourhood: the taggers to compare").List(),
			setting.Text("in", "",
				"neighbourhood, isomap: the spaces to compare; none and the current one unless given").List(),
			setting.Int("images", 1, 1, 600, "isomap, graph: the most images of a word").Or("auto").WithDefault("auto"),
			replaceSpec,
		}, labelSpecs, pipeline.ProtocolSpecs("test"))...),
		Group: Questions,
		Usage: "KIND [ARGUMENT…] [FILE]", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: "The kinds are:\n" +
			"spectrum [OBJECT…]: the correlation of each direction.\n" +
			"sweep, tune, or a table's NAME: its scores against its settings.\n" +
			"neighbourhood [OBJECT]: precision and recall against k (Figure 3 of the cross-media paper).\n" +
			"recall [OBJECT|RESULT…]: each word's recall against its frequency.\n" +
			"isomap WORD… [OBJECT]: the words' images before and after projection (Figure 2).\n" +
			"graph WORD [OBJECT]: the links around a word.\n" +
			"The result is the table of what was drawn.",
		Examples: []string{"plot spectrum", "sweep m=2,4 w=4:12:4; plot sweep sweep.pdf",
			"plot neighbourhood k=2,5,10 taggers=vote,tagrel",
			"plot recall", "plot isomap boats snow", "plot graph boats boats.svg"},
		Takes: func(c *Call) []string {
			if len(c.Args) == 0 {
				return plotNames(c)
			}
			return wordsAndNames(c)
		},
		Run: plot,
	})
}

// plotNames lists the kinds, and the sweeps that have names.
func plotNames(c *Call) (names []string) {
	for _, kind := range plotKinds {
		names = append(names, kind.name)
	}
	for _, kept := range c.Session.Tables {
		if kept.Name != "" && (kept.Verb == "sweep" || kept.Verb == "tune") {
			names = append(names, kept.Name)
		}
	}
	return names
}

func plot(ctx context.Context, c *Call) (*result.Output, error) {
	args, file, err := c.plotFile()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(plotKinds, func(kind plotKind) bool { return kind.name == args[0] })
	if at < 0 && slices.Contains(plotNames(c), args[0]) {
		at, args = 1, append([]string{"sweep"}, args...)
	} else if at < 0 {
		return nil, setting.Unknown("plot", args[0], plotNames(c))
	}
	kind, own := plotKinds[at], *c
	if own.Args = args[1:]; len(own.Args) < kind.minArgs || len(own.Args) > kind.maxArgs {
		return nil, fmt.Errorf("usage: plot %s %s [FILE], with at most %d before the file", kind.name, kind.usage,
			kind.maxArgs)
	}
	taken := slices.Concat(strings.Fields(kind.settings), labelSpecs.Names(), []string{replaceSpec.Name})
	for _, o := range c.Options {
		if !slices.Contains(taken, o.Key) {
			return nil, fmt.Errorf("plot %s does not take %s=; help plot says which plots do", kind.name, o.Key)
		}
	}
	figure, table, err := kind.draw(ctx, &own)
	if err != nil || ctx.Err() != nil {
		return nil, err
	}
	if err := c.relabel(figure); err != nil {
		return nil, err
	}
	noteMissingGlyphs(ctx, figure.MissingGlyphs(), formatOf(file))
	if file != "" {
		fill := func(w io.Writer) error { return figure.Write(w, formatOf(file)) }
		if err := c.writeFile(ctx, file, fill); err != nil {
			return nil, err
		}
		work.Note(ctx, "wrote %s", file)
	}
	return &result.Output{Tables: []*result.Table{table}, Figures: []result.Figure{figure}}, nil
}

func formatOf(file string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(file), "."))
}

// plotFile takes a last argument with an extension as the file, unless it is a word.
func (c *Call) plotFile() (args []string, file string, err error) {
	last := c.Args[len(c.Args)-1]
	if d, err := c.Session.Data(); err == nil {
		if _, notWord := findWord(d, last); notWord == nil {
			return c.Args, "", nil
		}
	}
	switch format := formatOf(last); {
	case format == "" || len(c.Args) == 1:
		return c.Args, "", nil
	case !slices.Contains(chart.Formats, format):
		return nil, "", fmt.Errorf("%s must end in .png, .svg or .pdf; export plot FILE saves the last plot's data",
			last)
	}
	return c.Args[:len(c.Args)-1], last, nil
}

// plottedViews returns the pipeline through each named object, or else the current one.
func (c *Call) plottedViews(ctx context.Context, last pipeline.Stage) (views []view, err error) {
	if len(c.Args) == 0 {
		chain, err := c.Session.Current(ctx, last)
		return []view{{chain.Objects[last].Name, chain}}, err
	}
	for _, name := range c.Args {
		if c.Session.Result(name) != nil {
			return nil, fmt.Errorf("%s is a result; name a projection or a tagger, which ls lists", name)
		}
		chain, err := c.Session.Through(ctx, name, last)
		if err != nil {
			return nil, err
		}
		views = append(views, view{name, chain})
	}
	return views, nil
}

// beforeAndAfter returns the spaces that in= names, or else no projection and the given one.
func (c *Call) beforeAndAfter(ctx context.Context, usual session.Chain) ([]view, error) {
	views, err := c.views(ctx, usual)
	if err == nil && c.Settings.Text("in") == "" && usual.Steps[pipeline.Projection].Method != "none" {
		usual.Pipeline = usual.With(pipeline.Projection, "none", nil)
		views = slices.Insert(views, 0, view{"none", usual})
	}
	return views, err
}

// dataNames names the datasets behind some views.
func dataNames(views []view) string {
	var names []string
	for _, v := range views {
		if !slices.Contains(names, v.chain.Data.Name) {
			names = append(names, v.chain.Data.Name)
		}
	}
	return strings.Join(names, ", ")
}
