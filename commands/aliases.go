package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/encoder/hub"
	"egsh/engine/encoder/meaning"
	"egsh/engine/format"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

// meaningModelSpec belongs to every command that compares words by their meaning.
var meaningModelSpec = setting.Text("model", hub.MiniLM,
	"the sentence encoder that compares meanings, by name or folder; it is downloaded on first use")

func init() {
	Builtins.Add(Command{
		Info: about("aliases", "propose words to merge, such as car, cars and automobile",
			setting.Float("min", meaning.Alike, 0.5, 1.25, "the least evidence for a pair; a lower one proposes more"),
			meaningModelSpec, replaceSpec),
		Group: Data,
		Usage: "[FILE]", MaxArgs: 1, TakesPaths: true,
		Help: "Evidence is the cosine of two words' meanings, " +
			"raised if they share training images or are spelt alike. " +
			"Nothing is merged: edit FILE, and then load the data again with aliases=FILE. " +
			"Only the loaded words are compared, so load with min_count=1 to reach the rare ones.",
		Examples: []string{"aliases", "aliases aliases.txt min=0.8"},
		Run:      proposeAliases,
	})
}

func proposeAliases(ctx context.Context, c *Call) (*result.Output, error) {
	d, err := c.Session.Data()
	if err != nil {
		return nil, err
	}
	if len(d.Words) == 0 {
		return nil, errors.New(d.Name + " has no words to tidy")
	}
	model, err := meaning.Open(ctx, c.Settings.Text("model"))
	if err != nil {
		return nil, err
	}
	embeddings, err := meaning.Embed(ctx, model, d.Words)
	if err != nil {
		return nil, err
	}
	tags := d.TrainTags()
	aliases := meaning.Aliases(ctx, d.Words, embeddings, tags, float32(c.Settings.Float("min")))
	counts := dataset.WordCounts(tags, len(d.Words))
	t := result.NewTable("word", "images", "alias", "its images", "shared", "meaning:%.2f", "evidence:%.2f")
	var groups [][]string
	for _, a := range aliases {
		word, alias := d.Words[a.Of], d.Words[a.Word]
		if !readsBack(word, alias) {
			work.Note(ctx, "%q and %q are alike, but an aliases file cannot hold their punctuation", word, alias)
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1][0] != word {
			groups = append(groups, []string{word})
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], alias)
		t.Add(word, counts[a.Of], alias, counts[a.Word], a.Shared, a.Cosine, a.Evidence)
	}
	t.Caption = "Nothing is merged. aliases FILE writes these groups for you to edit."
	if len(c.Args) > 0 {
		if err := c.writeAliases(ctx, c.Args[0], groups); err != nil {
			return nil, err
		}
		t.Caption = fmt.Sprintf("Nothing is merged. Edit %s, and then load the data again with aliases=%s.",
			c.Args[0], setting.Quote(c.Args[0]))
	}
	if len(groups) == 0 {
		t.Caption = "No words are that alike. A lower min proposes more."
	}
	return result.Of(t), nil
}

// readsBack reports whether load would read two words from a line as they are.
func readsBack(word, alias string) bool {
	read, err := format.ParseAliases(word + ", " + alias)
	return err == nil && len(read) == 1 && read[alias] == word
}

func (c *Call) writeAliases(ctx context.Context, path string, groups [][]string) error {
	for _, o := range c.Session.Lineage(c.Session.Chosen[pipeline.Dataset]) {
		if earlier := o.Step.Settings["aliases"]; earlier != "" {
			work.Note(ctx, "the words that %s has already merged are not among these; keep its lines too", earlier)
		}
	}
	return c.writeFile(ctx, path, func(w io.Writer) error {
		for _, group := range groups {
			if _, err := fmt.Fprintln(w, strings.Join(group, ", ")); err != nil {
				return err
			}
		}
		return nil
	})
}
