package goeval

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"egsh/engine/work"
	"egsh/shell/goeval/symbols"
)

// runtimePath is the package that only translated code uses.
const runtimePath = "egsh/internal/runtime"

// A console stands in for os.Stdout or os.Stderr.
type console struct{ io.Writer }

func (c console) WriteString(text string) (int, error) { return io.WriteString(c.Writer, text) }

// A wrapped value is yaegi's stand-in for a script's value that has a String or Error method.
type wrapped struct{ wrapper, value any }

// Format gives verbs such as %d the value itself.
func (w wrapped) Format(state fmt.State, verb rune) {
	if strings.ContainsRune("vsqxX", verb) {
		w.value = w.wrapper
	}
	fmt.Fprintf(state, fmt.FormatString(state, verb), w.value)
}

func sprintf(format string, args ...any) string {
	args = slices.Clone(args)
	for i, arg := range args {
		if v := reflect.ValueOf(arg); v.Kind() == reflect.Struct && v.FieldByName("IValue").IsValid() {
			args[i] = wrapped{arg, v.Field(0).Interface()}
		}
	}
	return fmt.Sprintf(format, args...)
}

func functions(all map[string]any) Symbols {
	table := Symbols{}
	for name, function := range all {
		table[name] = reflect.ValueOf(function)
	}
	return table
}

// library returns the generated packages, changed so that they print to out and cannot end or hang the shell.
func (in *Interpreter) library(out, stderr io.Writer) map[string]Symbols {
	all := symbols.All()
	line := func(text string) { fmt.Fprintln(out, strings.TrimSuffix(text, "\n")) }
	fatal := func(text string) { in.Halt(errors.New(strings.TrimSpace(text))) }
	all["log"] = functions(map[string]any{
		"Print":   func(a ...any) { line(fmt.Sprint(a...)) },
		"Printf":  func(format string, a ...any) { line(fmt.Sprintf(format, a...)) },
		"Println": func(a ...any) { line(fmt.Sprintln(a...)) },
		"Fatal":   func(a ...any) { fatal(fmt.Sprint(a...)) },
		"Fatalf":  func(format string, a ...any) { fatal(fmt.Sprintf(format, a...)) },
		"Fatalln": func(a ...any) { fatal(fmt.Sprintln(a...)) },
	})
	all["fmt"]["Print"] = reflect.ValueOf(func(a ...any) (int, error) { return fmt.Fprint(out, a...) })
	all["fmt"]["Printf"] = reflect.ValueOf(func(format string, a ...any) (int, error) {
		return io.WriteString(out, sprintf(format, a...))
	})
	all["fmt"]["Fprintf"] = reflect.ValueOf(func(w io.Writer, format string, a ...any) (int, error) {
		return io.WriteString(w, sprintf(format, a...))
	})
	all["fmt"]["Sprintf"] = reflect.ValueOf(sprintf)
	all["fmt"]["Println"] = reflect.ValueOf(func(a ...any) (int, error) { return fmt.Fprintln(out, a...) })
	all["os"]["Stdout"] = reflect.ValueOf(&console{out}).Elem()
	if _, isFile := stderr.(*os.File); !isFile {
		all["os"]["Stderr"] = reflect.ValueOf(&console{stderr}).Elem()
	}
	all["os"]["Exit"] = reflect.ValueOf(func(status int) {
		in.Halt(fmt.Errorf("the script called os.Exit(%d)", status))
	})
	all["time"]["Sleep"] = reflect.ValueOf(func(d time.Duration) {
		select {
		case <-time.After(d):
		case <-in.Context().Done():
			in.poll()
		}
	})
	all["gonum.org/v1/gonum/mat"]["NewDense"] = reflect.ValueOf(func(rows, cols int, data []float64) *mat.Dense {
		in.reserve(8 * float64(rows) * float64(cols))
		return mat.NewDense(rows, cols, data)
	})
	// The rest of reflect would describe yaegi's stand-ins for a script's types.
	all["reflect"] = functions(map[string]any{"DeepEqual": reflect.DeepEqual})
	in.tieToInterrupts(all)
	all[runtimePath] = in.runtime()
	return all
}

// reserve halts a script before it asks for more memory than there is, which would end the process.
func (in *Interpreter) reserve(bytes float64) {
	if bytes < 1<<26 {
		return
	}
	if err := work.Reserve(bytes, "this", "ask for less"); err != nil {
		in.Halt(err)
	}
}

func (in *Interpreter) runtime() Symbols {
	table := functions(map[string]any{
		"Enter": in.enter, "Leave": in.leave, "Poll": in.poll, "Show": in.showResults, "Skip": in.skip,
		"Forgive": func() { in.turn.blamed = 0 },
		"Clear":   func(container any) { reflect.ValueOf(container).Clear() },
		"Room":    func(n, size int) int { in.reserve(float64(n) * float64(size)); return n },
		"Define":  func(definition int) { in.definitions[definition]() },
		"Pass": func(recipe int, captured func() []any) {
			in.turn.callback = &Callback{in.recipes[recipe], captured}
		},
	})
	addInstances[int](table)
	addInstances[int32](table)
	addInstances[float32](table)
	addInstances[float64](table)
	addInstances[string](table)
	return table
}

// showResults shows an expression's values. A last one of type error is not shown, and halts unless it is nil.
func (in *Interpreter) showResults(endsInError bool, values ...any) {
	if last := len(values) - 1; endsInError {
		if err, failed := values[last].(error); failed {
			in.Halt(err)
		}
		values = values[:last]
	}
	in.poll()
	in.show(values...)
}
