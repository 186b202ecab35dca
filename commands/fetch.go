package commands

import (
	"cmp"
	"context"
	"errors"

	"egsh/commands/result"
	"egsh/engine/feature"
	"egsh/engine/loader/fetch"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

var downloads = []string{"corel5k", "dino", "clip"}

func init() {
	Builtins.Add(Command{
		Info: about("fetch", "download Corel5k, or a pretrained network ahead of its first use",
			setting.Path("from", "for corel5k: another address, or a local .tar.gz or .zip archive"),
			setting.Path("into", "for corel5k: the folder to make, by default in your data folder"),
			setting.Text("model", "", "for a network: its Hugging Face name, if not the default")),
		Group: Data, Usage: "corel5k|dino|clip", MinArgs: 1, MaxArgs: 1,
		Help: "A download is kept only if its hash is the expected one. Of Corel5k, only the photos and labels are " +
			"unpacked. Networks go to Hugging Face's cache folder, which HF_HOME moves.",
		Examples: []string{"fetch corel5k", "fetch corel5k from=corel-5k.zip", "fetch dino model=facebook/dinov2-base"},
		Takes:    func(*Call) []string { return downloads },
		Run:      download,
	})
}

func download(ctx context.Context, c *Call) (*result.Output, error) {
	if c.Args[0] == "corel5k" {
		return fetchCorel(ctx, c)
	}
	if m, err := feature.Builtins.Find(c.Args[0]); err == nil && m.Family != "" {
		return fetchNetwork(ctx, c, m)
	}
	return nil, setting.Unknown("download", c.Args[0], downloads)
}

func fetchCorel(ctx context.Context, c *Call) (*result.Output, error) {
	if c.Given("model") {
		return nil, errors.New("model is for fetch dino and fetch clip")
	}
	work.Note(ctx, "%s", fetch.Copyright)
	into := cmp.Or(c.Settings.Text("into"), corelFolder())
	if err := fetch.Corel5k(ctx, cmp.Or(c.Settings.Text("from"), fetch.Address), into); err != nil {
		return nil, err
	}
	return result.Of(result.NewTable("dataset", "folder").Add("corel5k", into)), nil
}

// fetchNetwork downloads the model of a feature that is a network.
func fetchNetwork(ctx context.Context, c *Call, m feature.Method) (*result.Output, error) {
	if c.Given("from") || c.Given("into") {
		return nil, errors.New("from and into are for corel5k; " +
			"HF_ENDPOINT and HF_HOME say where models come from and go")
	}
	model := cmp.Or(c.Settings.Text("model"), m.Settings.Defaults().Text("model"))
	folder, found, err := m.Download(ctx, model)
	if err != nil {
		return nil, err
	}
	return result.Of(result.NewTable("model", "folder", "-sha256").Add(model, folder, found.SHA256)), nil
}
