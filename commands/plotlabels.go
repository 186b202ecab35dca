package commands

import (
	"context"
	"strings"

	"egsh/commands/chart"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

// labelSpecs belong to every kind of plot.
var labelSpecs = setting.Specs{
	setting.Text("title", "", `the heading; title="" leaves it out`),
	setting.Text("subtitle", "",
		`the line under it, which otherwise names the data and the split; subtitle="" leaves it out`),
	setting.Text("legend", "", "a name for each entry of the legend, in order").List(),
	setting.Text("xlabel", "", "the name of the horizontal axis"),
	setting.Text("ylabel", "", "the name of the vertical axis"),
}

// relabel gives a figure the user's own words.
func (c *Call) relabel(f *chart.Figure) error {
	replace := func(text *string, name string) {
		if c.Given(name) {
			*text = c.Settings.Text(name)
		}
	}
	replace(&f.Heading, "title")
	replace(&f.Remark, "subtitle")
	for i := range f.Panels {
		replace(&f.Panels[i].X.Label, "xlabel")
		replace(&f.Panels[i].Y.Label, "ylabel")
	}
	if !c.Given("legend") {
		return nil
	}
	return f.RenameLegend(c.Settings.Texts("legend"))
}

func noteMissingGlyphs(ctx context.Context, texts []string, format string) {
	if len(texts) > 0 && format != "svg" {
		work.Note(ctx, "the plot's font lacks letters of %s, so PNG and PDF give their code points; SVG keeps them",
			strings.Join(texts, ", "))
	}
}
