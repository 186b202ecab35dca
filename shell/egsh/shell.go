package egsh

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
)

// A Row is one row of a command's table, with the keys that it has in JSON.
type Row map[string]any

func (r Row) cell(key string) any {
	value, ok := r[key]
	if !ok {
		panic(setting.Unknown("column", key, slices.Sorted(maps.Keys(r))))
	}
	return value
}

// Float returns a cell that holds a number.
func (r Row) Float(key string) float64 {
	number, ok := result.Number(r.cell(key))
	if !ok {
		panic(fmt.Sprintf("%s is %v, not a number", key, r[key]))
	}
	return number
}

// Text returns any cell as text.
func (r Row) Text(key string) string { return fmt.Sprint(r.cell(key)) }

// inMethod marks the context of a callback, which runs in the middle of a command.
type inMethod struct{}

// shell runs do with the use of the session, as the script's commands have left it.
func (f Functions) shell(do func(ctx context.Context, s *session.Session) error) {
	f.r.in.NeedExperiments()
	f.outside(do)
}

func (f Functions) outside(do func(ctx context.Context, s *session.Session) error) {
	if f.r.in.Context().Value(inMethod{}) != nil {
		f.r.in.Halt(errors.New("a method cannot use the shell while it runs; get what it needs beforehand, " +
			"into a variable"))
	}
	f.r.in.Outside(func(ctx context.Context) error { return do(ctx, f.r.session) })
}

func (r *Runner) rowsOf(table *result.Table) []Row {
	r.columns = table.Names()
	rows := make([]Row, len(table.Rows))
	for i, cells := range table.Rows {
		rows[i] = Row{}
		for j, name := range r.columns {
			rows[i][name] = cell(cells[j])
		}
	}
	return rows
}

// Run runs shell commands without showing their tables, and returns the rows of the last.
// With arguments, commands is a format, as for fmt.Sprintf.
func (f Functions) Run(commands string, args ...any) (rows []Row) {
	if len(args) > 0 {
		commands = fmt.Sprintf(commands, args...)
	}
	f.shell(func(ctx context.Context, _ *session.Session) error {
		results, err := f.r.host.Capture(ctx, commands)
		for _, r := range results {
			if rows = nil; len(r.Tables) > 0 {
				rows = f.r.rowsOf(r.Tables[0])
			}
			if r.Text != "" {
				fmt.Fprintln(&f.r.out, strings.TrimSuffix(r.Text, "\n"))
			}
		}
		return err
	})
	return rows
}

// Rows returns a named table, the last table that a verb gave, or a result's metrics.
func (f Functions) Rows(name string) (rows []Row) {
	f.shell(func(_ context.Context, s *session.Session) error {
		if r := s.Result(name); r != nil {
			table := &result.Table{Columns: session.MetricColumns(*r)}
			rows = f.r.rowsOf(table.Add(r.MetricCells(table.Columns)...))
		} else if kept := s.Table(name); kept != nil {
			rows = f.r.rowsOf(kept.Table)
		} else {
			return setting.Unknown("table or result", name, s.Names())
		}
		return nil
	})
	return rows
}
