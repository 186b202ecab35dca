package shell

import (
	"context"
	"errors"
	"io"

	"egsh/commands"
	"egsh/shell/page"
)

// WriteReport implements commands.Host.
func (sh *Shell) WriteReport(ctx context.Context, w io.Writer, name, title string, closing []commands.Section) error {
	report := page.Report{Title: title, Name: name, Failure: sh.failure}
	var cell page.Cell
	for _, e := range sh.Transcript {
		switch {
		case e.Result == nil:
			cell.Prose += e.Comment + "\n"
		case e.Verb != "run" && e.Verb != "report": // A script's own commands stand for run.
			cell.Source, cell.Notes, cell.Result = e.Source, e.Notes, e.Result
			report.Cells, cell = append(report.Cells, cell), page.Cell{}
		}
	}
	report.Cells = append(report.Cells, cell)
	for _, section := range closing {
		report.Cells = append(report.Cells, page.Cell{
			Prose: "# " + section.Heading + "\n" + section.Prose, Result: section.Result,
		})
	}
	return report.Write(ctx, w)
}

// Reporting runs a script and then writes its report, unless path is empty. If
// the script fails part way, the report holds what it did, under the error.
func (sh *Shell) Reporting(ctx context.Context, path string, script func() error) error {
	if path == "" {
		return script()
	}
	if err := commands.CheckReport(path); err != nil {
		return err
	}
	err := script()
	if err != nil {
		if errors.Is(err, errInterrupted) || len(sh.Transcript) == 0 {
			return err
		}
		sh.failure = err.Error()
	}
	report, _ := commands.Builtins.Find("report")
	call := &commands.Call{Session: sh.Session, Host: sh, Args: []string{path}}
	_, unwritten := report.Execute(sh.engineContext(ctx, &noteList{}), call)
	return errors.Join(err, unwritten)
}
