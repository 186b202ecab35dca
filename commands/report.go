package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"egsh/commands/export"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

func init() {
	Builtins.Add(Command{
		Info: about("report", "write the work so far as one web page",
			setting.Text("title", "", "the page's title; by default its first heading, or the file's name"),
			setting.Text("of", "", "the result whose best and worst annotations are shown; by default the last"),
			setting.Int("n", 6, 0, 120, "how many of the best, and of the worst"),
			replaceSpec,
		), Group: Experiments,
		Usage: "FILE.html", MinArgs: 1, MaxArgs: 1, TakesPaths: true,
		Help: "Comments become prose, and a comment that starts with ## a heading. The page holds its pictures, " +
			"and ends with the version, seeds and data hashes. " +
			" egsh FILE.egsh --report FILE.html does the same for a script.",
		Examples: []string{
			"eval; report work.html", `base = eval; set m=2; eval; report work.html of=base title="Fewer neighbours"`,
		},
		Run: report,
	})
}

// A Section is a part of a report that no command gave.
type Section struct {
	Heading, Prose string
	Result         *result.Output
}

// CheckReport refuses, before a script runs, a file that its report could not go in.
func CheckReport(path string) error {
	if err := checkReportPath(path); err != nil || !holdsData(path) {
		return err
	}
	if old, err := export.SignatureOf(path); err != nil || !ledger().Has(old) {
		return fmt.Errorf("%s %s; pick another name, or remove it", path, notOwnOutput)
	}
	return nil
}

// checkReportPath refuses a path that is unlikely to be meant for a page, or has no folder to go in.
func checkReportPath(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".html" && ext != ".htm" {
		return fmt.Errorf("a report is a web page, so its name must end in .html, and %q does not", path)
	}
	return checkFolder(path)
}

func report(ctx context.Context, c *Call) (*result.Output, error) {
	path, s := c.Args[0], c.Session
	if err := checkReportPath(path); err != nil {
		return nil, err
	}
	var shown *session.Result
	if name := c.Settings.Text("of"); name != "" {
		if shown = s.Result(name); shown == nil {
			return nil, fmt.Errorf("no result named %q; results lists them, and eval makes one", name)
		}
	} else if len(s.Results) > 0 {
		shown = &s.Results[len(s.Results)-1]
	}
	var closing []Section
	if n := c.Settings.Int("n"); shown != nil && n > 0 {
		if d, rows := scoredRows(s, *shown); d != nil {
			closing = append(closing, extremes(*shown, d, rows, n))
		} else {
			work.Note(ctx, "the data that %s scored is no longer loaded, so "+
				"its best and worst annotations are left out",
				shown.Name)
		}
	}
	closing = append(closing, provenance(s, c.Host.Version()))
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	fill := func(w io.Writer) error { return c.Host.WriteReport(ctx, w, name, c.Settings.Text("title"), closing) }
	if err := c.writeFile(ctx, path, fill); err != nil {
		return nil, err
	}
	work.Note(ctx, "wrote %s", path)
	return &result.Output{}, nil
}

// scoredRows finds the images of a result's first tally, in a dataset that agrees with it on every id and tag.
func scoredRows(s *session.Session, r session.Result) (*dataset.Dataset, []int) {
	if len(r.Tallies) == 0 {
		return nil, nil
	}
	tally := r.Tallies[0]
	for _, o := range slices.Backward(s.Objects) {
		d := o.Data
		if d == nil || d.Name != r.Field("data") || !slices.Equal(d.Words, tally.Words) {
			continue
		}
		rows := make(map[string]int, len(d.Images))
		for row, image := range d.Images {
			rows[image.ID] = row
		}
		var scored []int
		for i, id := range tally.IDs {
			if row, ok := rows[id]; ok && slices.Equal(d.TruthOf(row), tally.Truth[i]) {
				scored = append(scored, row)
			}
		}
		if len(scored) == len(tally.IDs) {
			return d, scored
		}
	}
	return nil, nil
}

// extremes shows the n best and n worst annotations of the images that have any true tag.
func extremes(r session.Result, d *dataset.Dataset, rows []int, n int) Section {
	t := r.Tallies[0]
	f1 := func(i int) float64 { return 200 * float64(t.ImageHits[i]) / float64(len(t.Chosen[i])+len(t.Truth[i])) }
	ranked := slices.DeleteFunc(dataset.Sequence(len(rows)), func(i int) bool { return len(t.Truth[i]) == 0 })
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(f1(b), f1(a)) })
	strip := func(label string, picked []int) result.Strip {
		row := result.Strip{Label: label}
		for _, i := range picked {
			tile := judgedTile(d, rowSubject(d, rows[i]), t.Chosen[i], result.Missed)
			tile.Caption += fmt.Sprintf(" · F1 %.0f", f1(i))
			row.Tiles = append(row.Tiles, tile)
		}
		return row
	}
	best := min(n, (len(ranked)+1)/2)
	worst := slices.Clone(ranked[max(best, len(ranked)-n):])
	slices.Reverse(worst)
	split := map[string]string{"test": "the test split", "val": "the first validation fold"}[r.Protocol.Split]
	return Section{
		Heading: "Best and worst annotations",
		Prose: fmt.Sprintf("From `%s`, on %s, by each image's own F1. %s is right, %s is wrong, and ○ was missed.",
			r.Name, split, result.Tick, result.Cross),
		Result: &result.Output{
			Galleries: []result.Gallery{{Strips: []result.Strip{strip("Best", ranked[:best]), strip("Worst", worst)}}},
		},
	}
}

// provenance lists what, beside the commands, decides the numbers.
func provenance(s *session.Session, version string) Section {
	hashes, seeds := result.NewTable("object", "part", "size", "hash"), result.NewTable("name", "of", "seed")
	hashes.Title, seeds.Title = "Data, with 128-bit XXH3 hashes of the contents", "Seeds"
	for _, o := range s.Objects {
		if d := o.Data; d != nil {
			for _, part := range d.Fingerprints() {
				hashes.Add(o.Name, part.Name, part.Size, string(part.Key))
			}
		}
		for _, f := range o.Step.Imported {
			hashes.Add(o.Name, f.Path, fmt.Sprintf("%d × %d", f.Values.Rows, f.Values.Cols), string(f.Key))
		}
		specs, _ := s.SpecsOf(o) // An object whose method has gone has no seed to show.
		if spec, ok := specs.Find("seed"); ok {
			seeds.Add(o.Name, o.Step.Label(), session.Native(cmp.Or(o.Step.Settings["seed"], spec.Default)))
		}
	}
	for _, r := range s.Results {
		if r.Protocol.Split == "val" {
			seeds.Add(r.Name, "validation folds", r.Protocol.Seed)
		}
	}
	return Section{
		Heading: "To repeat this",
		Prose: fmt.Sprintf("Run the commands above in egsh %s. This one was built with %s for %s/%s.", version,
			runtime.Version(), runtime.GOOS, runtime.GOARCH),
		Result: result.Of(slices.DeleteFunc([]*result.Table{hashes, seeds}, func(t *result.Table) bool {
			return len(t.Rows) == 0
		})...),
	}
}
