// Package egsh is what scripts import to reach the shell. Each method of
// [Functions] is a function of the package there: egsh.Run, egsh.Tagger and so on.
//
// Whatever a script is given is its own copy, and whatever it gives is copied.
// A function that fails ends the script, with the line and the reason.
package egsh

import (
	"context"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/work"
	"egsh/shell/goeval"
)

// A Host is the shell, as scripts see it.
type Host interface {
	commands.Host
	// Capture runs commands without showing them, and returns their results.
	Capture(ctx context.Context, text string) ([]*result.Output, error)
	// Stderr is what scripts know as os.Stderr.
	Stderr() io.Writer
}

// A Runner runs one shell's Go. It starts no interpreter until there is some.
type Runner struct {
	host    Host
	session *session.Session
	in      *goeval.Interpreter
	out     output

	ctx     context.Context // of the running command, for callbacks that are given none
	methods []*registration
	depth   int      // of scripts that run commands that run scripts
	columns []string // of the last rows that a script got
}

// Functions holds the functions that scripts call.
type Functions struct{ r *Runner }

const maxDepth = 32

// NewRunner returns a runner for a shell and its session.
func NewRunner(host Host, s *session.Session) *Runner {
	return &Runner{host: host, session: s}
}

func (r *Runner) symbols() goeval.Symbols {
	table := goeval.Symbols{}
	for method, function := range reflect.ValueOf(Functions{r}).Methods() {
		table[method.Name] = function
	}
	for _, value := range []any{
		(*Row)(nil), (*Dataset)(nil), (*Edges)(nil), (*Setting)(nil), (*Settings)(nil),
		(*Photo)(nil), (*Links)(nil), (*Query)(nil), (*Neighbour)(nil), (*Outcome)(nil),
	} {
		table[reflect.TypeOf(value).Elem().Name()] = reflect.ValueOf(value)
	}
	return table
}

// Begin comes before every command. The function that it returns adds to the
// command's result, which may be nil, whatever scripts have printed meanwhile.
func (r *Runner) Begin(ctx context.Context) (end func(*result.Output) *result.Output) {
	outer, printed := r.ctx, r.out.divert()
	r.ctx = ctx
	r.install(ctx)
	return func(own *result.Output) *result.Output {
		r.ctx = outer
		return printed(own)
	}
}

// Run runs a script. If it fails, the session and its methods are as they were.
func (r *Runner) Run(ctx context.Context, source session.Snippet) error {
	return r.atomically(ctx, func() error { return r.interpreter().Run(ctx, source) })
}

func (r *Runner) interpreter() *goeval.Interpreter {
	if r.in == nil {
		r.in = goeval.New(&r.out, r.host.Stderr(), r.show, map[string]goeval.Symbols{goeval.HostPath: r.symbols()})
	}
	return r.in
}

// Replay runs scripts only for the methods that they register.
func (r *Runner) Replay(ctx context.Context, code []session.Snippet) error {
	defer r.out.divert()(nil)
	saved := r.session.Versions
	err := r.atomically(ctx, func() error {
		before := r.session.Clone()
		defer func() { *r.session = *before }()
		for _, source := range code {
			if err := r.atomically(ctx, func() error { return r.interpreter().Replay(ctx, source) }); err != nil {
				return err
			}
		}
		return nil
	})
	for _, title := range slices.Sorted(maps.Keys(saved)) {
		if r.session.Versions[title] != saved[title] {
			work.Note(ctx, "the %s is not as it was saved, since a variable that it uses now has another value; "+
				"its results may differ", title)
		}
	}
	return err
}

func (r *Runner) atomically(ctx context.Context, do func() error) error {
	if r.depth == maxDepth {
		return fmt.Errorf("scripts are running commands that run scripts %d deep; does a command run itself?", maxDepth)
	}
	before, methods, verbs := r.session.Clone(), slices.Clone(r.methods), *r.host.Commands()
	r.depth++
	defer func() { r.depth-- }()
	if err := do(); err != nil {
		*r.session, r.methods, *r.host.Commands() = *before, methods, verbs
		return err
	}
	r.install(ctx)
	return nil
}
