package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

func init() {
	Builtins.Add(Command{
		Info: about("accept", "keep the likely guesses, or an audit's findings, as tags",
			setting.Float("min", 0.9, 0.01, 1,
				"the least probability of a guess; an audit's findings are held to it only if it is given"),
			setting.Choice("kind", []string{"both", "wrong", "missing"}, "which of an audit's findings")),
		Group: Labelling, Usage: "[IMAGE…] [WORD…] | audit | TABLE", MaxArgs: Any, TakesPaths: true,
		Help: "With no argument, every unknown word of every image outside the test split is guessed. " +
			"Unless words are named, an image that gets a tag is also taken to lack the words " +
			"whose probability is at most 1 − min. " +
			"Accepted tags have the origin model: they are learned from, but never count as truth. " +
			"audit, or the name of an audit's table, removes its wrong tags and gives its missing ones.",
		Examples: []string{"accept min=0.95", "audit n=3; accept audit"},
		Takes:    func(c *Call) []string { return append(vocabulary(c), "audit", "untagged") },
		Run:      accept,
	})
}

func accept(ctx context.Context, c *Call) (*result.Output, error) {
	d, err := c.Session.Data()
	if err != nil {
		return nil, err
	}
	var edit dataset.Edit
	if len(c.Args) == 1 && (c.Args[0] == "audit" || c.namesTable(c.Args[0])) {
		edit, err = c.findings(d, c.Args[0])
	} else {
		edit, err = c.guesses(ctx, d)
	}
	if err != nil {
		return nil, err
	}
	if len(edit.Statements) == 0 {
		t := editedTable(d)
		t.Caption = "Nothing is accepted: no word that is still open is that likely."
		return result.Of(t), nil
	}
	edit.Origin = dataset.FromModel
	r, err := c.edit(ctx, edit)
	if err == nil {
		r.Tables[0].Caption = fmt.Sprintf("Images changed: %d. undo takes this back.", len(r.Tables[0].Rows))
	}
	return r, err
}

func (c *Call) namesTable(name string) bool {
	kept := c.Session.Table(name)
	return kept != nil && kept.Name == name
}

// guesses returns the edit that gives images their likely words. It never overrules what is known.
func (c *Call) guesses(ctx context.Context, d *dataset.Dataset) (dataset.Edit, error) {
	if c.Given("kind") {
		return dataset.Edit{}, errors.New("kind goes with accept audit")
	}
	rows, words, err := c.openRowsAndWords(ctx, d)
	if err != nil || len(rows) == 0 {
		return dataset.Edit{}, err
	}
	chain, err := c.Session.Current(ctx, pipeline.Tagger)
	if err != nil {
		return dataset.Edit{}, err
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return dataset.Edit{}, err
	}
	// A model that learned only from likely words would find everything likely, so the unlikely ones go with them.
	edit := dataset.Edit{Others: dataset.OthersAbsent}
	if words != nil || !slices.Equal(chain.Data.Words, d.Words) {
		edit.Others = dataset.OthersKept
	}
	least, guessed := float32(c.Settings.Float("min")), make([]dataset.Statement, len(d.Images))
	err = model.Chances(ctx, rows, func(row int, chances []float32) {
		s := &guessed[row]
		for word, chance := range chances {
			text := chain.Data.Words[word]
			switch {
			case chance < least && chance <= 1-least, chain.Data.State(row, int32(word)) != dataset.Unknown:
			case chance >= least && (words == nil || slices.Contains(words, text)):
				s.Image, s.Present = d.Images[row].ID, append(s.Present, text)
			case edit.Others == dataset.OthersAbsent:
				s.Unknown = append(s.Unknown, text)
			}
		}
	})
	edit.Statements = slices.DeleteFunc(guessed, func(s dataset.Statement) bool { return s.Present == nil })
	return edit, err
}

// openRowsAndWords reads accept's arguments. With no words among them, words is nil.
func (c *Call) openRowsAndWords(ctx context.Context, d *dataset.Dataset) (rows []int, words []string, err error) {
	reader, named := newStatementReader(d, dataset.Present), map[int]bool{}
	for _, arg := range c.Args {
		word, notWord := findWord(d, arg)
		switch {
		case notWord == nil && !namesRow(arg):
			words = append(words, d.Words[word])
		case namesRow(arg) || looksLikeImages(arg):
			found, err := reader.rowsOf(ctx, arg)
			if err != nil {
				return nil, nil, err
			}
			for _, row := range found {
				if named[row] = true; d.RoleOf(row) == dataset.Test {
					return nil, nil, fmt.Errorf("%s is a test image, whose tags judge the guesses; tag corrects it",
						d.Images[row].ID)
				}
			}
		default:
			return nil, nil, notWord
		}
	}
	return slices.DeleteFunc(d.Learnable(), func(row int) bool {
		return len(named) > 0 && !named[row] || d.CoverageOf(row).Complete()
	}), words, nil
}

// findings returns the edit that mends what an audit listed, but for what the user has ruled on since.
func (c *Call) findings(d *dataset.Dataset, name string) (dataset.Edit, error) {
	edit, kept := dataset.Edit{Others: dataset.OthersKept}, c.Session.Table(name)
	if kept == nil {
		return edit, errors.New("there are no findings to accept; run audit first")
	}
	t, rows := kept.Table, d.RowsByID()
	if slices.ContainsFunc([]string{"kind", "image", "word", "p"}, func(column string) bool {
		return t.Index(column) < 0
	}) {
		return edit, fmt.Errorf("the table of %s lists no suspect tags; run audit, without corrupt", name)
	}
	for _, cells := range t.Rows {
		kind := cells[t.Index("kind")]
		id, text := fmt.Sprint(cells[t.Index("image")]), fmt.Sprint(cells[t.Index("word")])
		row, held := rows[id]
		word := int32(slices.Index(d.Words, text))
		if !held || word < 0 || d.RoleOf(row) != dataset.Training {
			return edit, fmt.Errorf("%s in %s is not among the training tags any more; run audit again", text, id)
		}
		s := dataset.Statement{Image: id, Present: []string{text}}
		certainty, _ := result.Number(cells[t.Index("p")])
		if kind == "wrong" {
			s, certainty = dataset.Statement{Image: id, Absent: []string{text}}, 1-certainty
		}
		mended := (kind == "wrong") != (d.State(row, word) == dataset.Present)
		wanted := c.Settings.Text("kind") == "both" || c.Settings.Text("kind") == kind
		if wanted && !mended && !d.Settled(row, word) && (!c.Given("min") || certainty >= c.Settings.Float("min")) {
			edit.Statements = append(edit.Statements, s)
		}
	}
	return edit, nil
}
