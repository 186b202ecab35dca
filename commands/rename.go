package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/format"
	"egsh/engine/method/setting"
)

var errEmptyWord = errors.New("a word cannot be empty")

func init() {
	Builtins.Add(Command{
		Info: about("rename", "respell a word, or merge words into one"), Group: Labelling, Alias: "merge",
		Usage: "WORD… NEW", MinArgs: 2, MaxArgs: Any,
		Help:     "The last word may exist already. It is then present wherever any of them was.",
		Examples: []string{"rename boats ships", "rename hills mountains uplands"},
		Takes:    vocabulary, Run: rename,
	})
	Builtins.Add(Command{
		Info: about("undo", "take back the last tag, untag, accept or rename",
			setting.Int("n", 1, 1, 1e9, "edits to take back")),
		Group:    Labelling,
		Help:     "A saved session keeps its edits, so this works after open too. Results stay as they are.",
		Examples: []string{"tag train:7 dog; undo"},
		Run:      undo,
	})
}

func rename(_ context.Context, c *Call) (*result.Output, error) {
	d, err := c.Session.Data()
	if err != nil {
		return nil, err
	}
	last := len(c.Args) - 1
	to := strings.TrimPrefix(c.Args[last], session.PresentPrefix)
	edit := dataset.Edit{Origin: dataset.FromUser, To: format.Word(to)}
	if word, err := findWord(d, c.Args[last]); err == nil {
		edit.To = d.Words[word]
	}
	for _, arg := range c.Args[:last] {
		word, err := findWord(d, arg)
		if err != nil {
			return nil, err
		}
		if from := d.Words[word]; from != edit.To && !slices.Contains(edit.From, from) {
			edit.From = append(edit.From, from)
		}
	}
	switch {
	case edit.To == "":
		return nil, errEmptyWord
	case edit.From == nil:
		return nil, fmt.Errorf("%q is spelt so already; words are kept in lower case", edit.To)
	}
	if err := c.Session.Edit(edit); err != nil {
		return nil, err
	}
	d, _ = c.Session.Data()
	images := dataset.WordCounts(d.Tags, len(d.Words))[slices.Index(d.Words, edit.To)]
	t := result.NewTable("word", "was", "images", "words")
	return result.Of(t.Add(edit.To, edit.From, images, len(d.Words))), nil
}

// undoneWidth is how much is shown of a command that has been taken back.
const undoneWidth = 70

func undo(ctx context.Context, c *Call) (*result.Output, error) {
	undone, err := c.Session.Undo(ctx, c.Settings.Int("n"))
	if err != nil {
		return nil, err
	}
	t := result.NewTable("undone", "images")
	for _, edit := range slices.Backward(undone) {
		var images any
		if edit.From == nil {
			images = len(edit.Statements)
		}
		t.Add(ansi.Truncate(session.EditCommand(edit.Edit), undoneWidth, "…"), images)
	}
	t.Shown = shownEdits
	return result.Of(t), nil
}
