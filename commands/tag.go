package commands

import (
	"context"
	"fmt"
	"slices"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/work"
)

func init() {
	others := []string{string(dataset.OthersAuto), string(dataset.OthersAbsent), string(dataset.OthersKept)}
	Builtins.Add(Command{
		Info: about("tag", "say that images have some words",
			setting.Choice("others", others,
				"the words not named: absent says that the images lack those still unknown, "+
					"keep leaves them, and auto is absent for an image's first tags"),
			setting.Choice("origin", []string{"user", "model"},
				"who says so; what a model says never counts as truth")),
		Group: Labelling, Usage: "IMAGE… WORD… [id:NAME… WORD…]…", MinArgs: 1, MaxArgs: Any, TakesPaths: true,
		Help: imageForms + "A word may be new. not:WORD says that it is absent, " +
			"maybe:WORD makes it unknown again, and " +
			"word:42 settles what could be an image. An untagged image starts to train.",
		Examples: []string{"tag train:7 beach dog", "tag 0:3 boats not:snow", "tag train:1 sky others=keep"},
		Takes:    vocabulary,
		Run:      func(ctx context.Context, c *Call) (*result.Output, error) { return c.tag(ctx, dataset.Present) },
	})
	Builtins.Add(Command{
		Info: about("untag", "say that images lack some words"), Group: Labelling,
		Usage: "IMAGE… WORD…", MinArgs: 2, MaxArgs: Any, TakesPaths: true,
		Help: "This is a checked absence: it is learned from, " +
			"and neither accept nor audit proposes the word again.",
		Examples: []string{"untag train:7 sky"},
		Takes:    vocabulary,
		Run: func(ctx context.Context, c *Call) (*result.Output, error) {
			c.Settings = setting.Values{"others": string(dataset.OthersAuto), "origin": dataset.FromUser.String()}
			return c.tag(ctx, dataset.Absent)
		},
	})
}

func vocabulary(c *Call) []string {
	if d, err := c.Session.Data(); err == nil {
		return slices.Clone(d.Words)
	}
	return nil
}

// tag states the words of a call, the bare ones as given.
func (c *Call) tag(ctx context.Context, bare dataset.State) (*result.Output, error) {
	d, err := c.Session.Data()
	if err != nil {
		return nil, err
	}
	edit := dataset.Edit{Others: dataset.Others(c.Settings.Text("others"))}
	edit.Origin, _ = dataset.ParseOrigin(c.Settings.Text("origin"))
	reader := newStatementReader(d, bare)
	if edit.Statements, err = reader.read(ctx, c.Args); err != nil {
		return nil, err
	}
	for _, s := range edit.Statements {
		if len(s.Present)+len(s.Absent)+len(s.Unknown) == 0 && edit.Others != dataset.OthersAbsent {
			return nil, fmt.Errorf("give the words for %s too; word:42 is a word, and others=absent alone says "+
				"that an image has no more tags", s.Image)
		}
	}
	for _, word := range reader.fresh {
		work.Note(ctx, "%q is a new word%s", word, setting.Suggest(word, d.Words))
	}
	return c.edit(ctx, edit)
}

// shownEdits is how many of the edited images a terminal lists.
const shownEdits = 20

// edit changes the tags of some images, and shows them as they now are.
func (c *Call) edit(ctx context.Context, edit dataset.Edit) (*result.Output, error) {
	before, _ := c.Session.Data()
	if err := c.Session.Edit(edit); err != nil {
		return nil, err
	}
	c.Effect = session.EditCommand(edit)
	d, _ := c.Session.Data()
	if joined := len(d.Test) - len(before.Test); joined > 0 {
		work.Note(ctx, "copies of test photos join the test split, so that none is learned from: %d here", joined)
	}
	return result.Of(editedTable(d, edit)), nil
}

func editedTable(d *dataset.Dataset, edits ...dataset.Edit) *result.Table {
	t, rows := result.NewTable("image", "split", "tags", "guessed", "not", "others"), d.RowsByID()
	for _, edit := range edits {
		for _, s := range edit.Statements {
			row, pending := rows[s.Image]
			if !pending {
				continue
			}
			delete(rows, s.Image)
			var given, guessed []string
			for _, word := range d.Tags[row] {
				if d.Origin(row, word) == dataset.FromModel {
					guessed = append(guessed, d.Words[word])
				} else {
					given = append(given, d.Words[word])
				}
			}
			known, others := d.CoverageOf(row), dataset.Absent
			if known.Partial {
				others = dataset.Unknown
			}
			t.Add(s.Image, d.RoleOf(row).String(), given, guessed, wordsOf(d, known.Absent), others.String())
		}
	}
	for _, name := range []string{"guessed", "not"} {
		column := t.Index(name)
		t.Columns[column].Hidden = !slices.ContainsFunc(t.Rows, func(row []any) bool {
			return len(row[column].([]string)) > 0
		})
	}
	t.Shown = shownEdits
	return t
}
