// Package goeval runs Go typed at a prompt, with yaegi.
//
// Yaegi accepts wrong programs, runs some right ones wrongly, and does not
// recover from being cancelled. So it never sees a script as written. go/types
// checks each script, and a translator turns it into plainer Go that tracks its
// line, counts its calls, and stops by itself when asked.
package goeval

import (
	"context"
	"go/token"
	"go/types"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/traefik/yaegi/interp"

	"egsh/commands/session"
	"egsh/engine/work"
)

// Symbols are the exported names of a compiled package, in yaegi's form.
type Symbols = map[string]reflect.Value

// An Interpreter holds the variables, functions and types of the scripts run so far.
// Its methods may be called from any goroutine; one runs script code at a time.
type Interpreter struct {
	machine
	yaegi    *interp.Interpreter
	files    *token.FileSet
	packages *importer
	show     func(values ...any)

	names    map[string]types.Object // what each global name means now
	globals  map[types.Object]*global
	segments map[*types.Package]*segment
	history  []*Script
	helpers  map[string]bool // those declared so far

	// Translated code refers to these by number.
	definitions []func()
	recipes     []*recipe
}

// New returns an interpreter whose scripts print to out and stderr, and can also import the given packages.
// show receives the value of an expression that ends a script.
func New(out, stderr io.Writer, show func(values ...any), packages map[string]Symbols) *Interpreter {
	in := &Interpreter{
		files: token.NewFileSet(), show: show,
		names: map[string]types.Object{}, globals: map[types.Object]*global{},
		segments: map[*types.Package]*segment{}, helpers: map[string]bool{},
	}
	in.yaegi = interp.New(interp.Options{Stdout: out, Stderr: unwinding{&in.machine}})
	in.machine = newMachine(in.yaegi)
	in.packages = newImporter(in.yaegi, in.library(out, stderr), packages)
	return in
}

// A global is a variable, function, type, constant or import that outlives its script.
type global struct {
	name    string     // in yaegi
	address func() any // of a variable or function
	code    *recipe    // of a type, or of a function whose source is known
	varies  bool       // it is assigned to somewhere, so code may not be what it holds
	called  bool       // some function uses it
}

func (g *global) value() reflect.Value { return reflect.ValueOf(g.address()).Elem() }

// A Script is one piece of Go that has been run.
type Script struct {
	session.Snippet
	touched map[*global]bool
}

// Run checks a script and runs it. If it fails, every global has the meaning
// and the value that it had, though the elements of slices and maps may not.
func (in *Interpreter) Run(ctx context.Context, source session.Snippet) error {
	return in.runScript(ctx, source, nil)
}

func (in *Interpreter) runScript(ctx context.Context, source session.Snippet, lean *leanRun) error {
	script := &Script{source, map[*global]bool{}}
	var failure error
	err := in.Call(ctx, func() {
		undo, finished := in.checkpoint(), false
		defer func() {
			if !finished {
				undo()
			}
		}()
		in.history, in.turn.script, in.turn.lean = append(in.history, script), script, lean
		failure = in.run(script)
		finished = failure == nil && ctx.Err() == nil
	})
	if err != nil {
		return err
	}
	return failure
}

func (in *Interpreter) run(script *Script) error {
	segments := split(script.Snippet)
	for _, s := range segments {
		if err := in.check(s, script); err != nil {
			return err
		}
	}
	var runs []func()
	for _, s := range segments {
		run, err := in.compile(s)
		if err != nil {
			return err
		}
		runs = append(runs, run)
		for _, name := range s.outdated {
			work.Note(in.Context(), "%s is a new one, so earlier functions keep the old; define them again to use it",
				name)
		}
	}
	for _, run := range runs {
		run()
	}
	return nil
}

func (in *Interpreter) checkpoint() (undo func()) {
	names, history := maps.Clone(in.names), slices.Clone(in.history)
	values, code := map[*global]reflect.Value{}, map[*global]*recipe{}
	for _, object := range names {
		if g := in.globals[object]; g.address != nil {
			values[g], code[g] = reflect.New(g.value().Type()).Elem(), g.code
			values[g].Set(g.value())
		}
	}
	return func() {
		in.names, in.history = names, history
		for g, value := range values {
			g.value().Set(value)
			g.code = code[g]
		}
	}
}

// Needed returns, in order, the given scripts and all that share a global with
// them, however indirectly. It reports false if interrupted code is still running.
func (in *Interpreter) Needed(roots []*Script) (sources []session.Snippet, ok bool) {
	if !in.tryLock() {
		return nil, false
	}
	defer in.unlock()
	needed := map[*Script]bool{}
	var need func(*Script)
	need = func(script *Script) {
		needed[script] = true
		for _, other := range in.history {
			for g := range other.touched {
				if script.touched[g] && !needed[other] {
					need(other)
				}
			}
		}
	}
	for _, root := range roots {
		need(root)
	}
	for _, script := range in.history {
		if needed[script] {
			sources = append(sources, script.Snippet)
		}
	}
	return sources, true
}
