package commands

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

var reviewViews = []string{"suggest", "audit", "search", "all", "untagged", "stop"}

func init() {
	Builtins.Add(Command{
		Info: about("review", "tag photos by eye, in a page of the browser",
			setting.Int("n", 30, 1, 1e6,
				"photos in a batch of suggest; suspects of each kind in audit, 100 unless given"),
			setting.Int("port", 0, 0, 65535, "the port, on this machine only; 0 takes a free one"),
			setting.Bool("browser", true, "start the browser, as well as giving the address")),
		Group: Labelling, Usage: "[suggest|audit|all|untagged|WORD|search WORD…|TABLE|stop]", MaxArgs: Any,
		Help: "Each click or key in the page is a tag or undo command in this session, " +
			"and is journalled. The prompt stays " +
			"usable; a script waits until Finish is pressed. " +
			"TABLE is a name, or a command whose last table lists images. " +
			"From another machine, forward the port with ssh -L.",
		Examples: []string{"review", "review boats", "review audit n=20", "review port=8765 browser=false"},
		Takes:    func(c *Call) []string { return append(vocabulary(c), reviewViews...) },
		Run:      review,
	})
}

func review(ctx context.Context, c *Call) (*result.Output, error) {
	if slices.Equal(c.Args, []string{"stop"}) {
		c.Host.EndReview()
		return nil, nil
	}
	d, err := c.Session.Data()
	if err != nil {
		return nil, err
	}
	if !d.HasPhotos() {
		return nil, fmt.Errorf("%s has features but no photos to look at; tag and accept work without them", d.Name)
	}
	view, err := c.reviewView(d)
	if err != nil {
		return nil, err
	}
	if c.Given("n") {
		view.Set("n", c.Settings.Text("n"))
	}
	// Here an extraction shows its progress and can be stopped, as it could not behind the page.
	chain, err := c.Session.Current(ctx, pipeline.Tagger)
	if err != nil {
		return nil, err
	}
	if err := readyFeatures(ctx, chain); err != nil {
		return nil, err
	}
	address, err := c.Host.Review(ctx, view, c.Settings.Int("port"), c.Settings.Bool("browser"))
	if err != nil {
		return nil, err
	}
	// As text, the address is never folded to fit a column; nor is it kept for save, as a table would be.
	return &result.Output{Text: address + "\n"}, nil
}

// reviewView reads the arguments as a place in the page.
func (c *Call) reviewView(d *dataset.Dataset) (url.Values, error) {
	args := c.Args
	if len(args) == 0 {
		if args = []string{"suggest"}; len(d.Untagged) == 0 {
			args[0] = "all"
		}
	}
	word, notWord := findWord(d, args[0])
	switch first := args[0]; {
	case len(args) > 1 && first == "search":
		return url.Values{"view": {"search"}, "q": {strings.Join(args[1:], ", ")}}, nil
	case len(args) > 1:
		return nil, fmt.Errorf("review takes one word; for several, say review search %s", strings.Join(args, " "))
	case first == "suggest", first == "audit", first == "all":
		return url.Values{"view": {first}}, nil
	case first == "untagged":
		return url.Values{"view": {"all"}, "show": {first}}, nil
	case notWord == nil:
		return url.Values{"view": {"word"}, "q": {d.Words[word]}}, nil
	case c.Session.Table(first) == nil:
		return nil, notWord
	case c.Session.Table(first).Table.Index("image") < 0:
		return nil, fmt.Errorf("the table of %s lists no images", first)
	}
	return url.Values{"view": {"table"}, "q": {args[0]}}, nil
}

// readyFeatures extracts the features that a tagger reads.
func readyFeatures(ctx context.Context, chain session.Chain) error {
	step, reads := chain.FeaturesRead()
	if !reads {
		return nil
	}
	features, err := chain.Methods.Plan(step, chain.Data)
	if err == nil {
		_, err = features.All(ctx)
	}
	return err
}
