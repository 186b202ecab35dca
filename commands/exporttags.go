package commands

import (
	"context"
	"errors"
	"os"

	"egsh/commands/result"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
)

func annotateSpecs() setting.Specs {
	command, _ := Builtins.Find("annotate")
	return command.Settings
}

// tagsTable is annotate's table, or with byImage a row for each image that holds lists.
func (c *Call) tagsTable(ctx context.Context, of []string, byImage bool) (*result.Table, error) {
	if len(of) == 0 {
		return nil, errors.New("say what to tag, as in export tags ./photos tags.csv")
	}
	settings, err := annotateSpecs().Parse(c.rest())
	if err != nil {
		return nil, err
	}
	// A dataset is named after its folder, and here the folder is meant.
	if _, err := os.Stat(of[0]); err == nil && c.Session.Object(of[0]) != nil {
		of = append([]string{"./" + of[0]}, of[1:]...)
	}
	ask := &Call{Session: c.Session, Host: c.Host, Args: of, Options: c.Rest, Settings: settings}
	r, err := annotate(ctx, ask)
	if err != nil {
		return nil, err
	}
	t := r.Tables[0].Visible()
	if c.Given("min") {
		if err := ask.addUntagged(ctx, t); err != nil {
			return nil, err
		}
	}
	if byImage {
		t = tagLists(t)
	}
	return t, nil
}

// addUntagged gives an empty row to each image that has no tag likely enough, so that none goes missing.
func (c *Call) addUntagged(ctx context.Context, t *result.Table) error {
	chain, args, err := c.pipelineAndArgs(ctx, pipeline.Tagger, false)
	if err != nil {
		return err
	}
	tagged := map[any]bool{}
	for _, row := range t.Rows {
		tagged[row[t.Index("image")]] = true
	}
	for _, arg := range args {
		subjects, err := findImages(ctx, chain.Data, arg)
		if err != nil {
			return err
		}
		for _, s := range subjects {
			if !tagged[s.ID] {
				t.Add(s.ID)
			}
		}
	}
	return nil
}

func tagLists(long *result.Table) *result.Table {
	t := result.NewTable("image", "tags", "scores", "p")
	for _, row := range long.Rows {
		if rank := row[long.Index("rank")]; rank == 1 || rank == nil {
			t.Add(row[long.Index("image")], []string{}, []float64{}, []float64{})
		}
		word, tagged := row[long.Index("word")].(string)
		if !tagged {
			continue
		}
		lists := t.Rows[len(t.Rows)-1]
		lists[1] = append(lists[1].([]string), word)
		for i, name := range []string{"score", "p"} {
			if column := long.Index(name); column >= 0 {
				x, _ := result.Number(row[column])
				lists[2+i] = append(lists[2+i].([]float64), x)
			}
		}
	}
	return t
}
