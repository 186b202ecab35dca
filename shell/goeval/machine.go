package goeval

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/traefik/yaegi/interp"

	"egsh/engine/work"
)

const (
	// maxDepth keeps endless recursion far from the stack limit, which would end the process.
	maxDepth = 10000
	// maxUnwound bounds the calls that a panic passes up through, since each takes yaegi longer than the last.
	maxUnwound = 200
	// patience is how long Ctrl-C waits for compiled code that a script has called.
	patience = 300 * time.Millisecond
)

// A Fault is a compile error or a panic, at a line of a script.
type Fault struct {
	File string // empty at a prompt
	Line int
	Err  error
}

func (f *Fault) Error() string {
	if f.File == "" {
		return fmt.Sprintf("line %d: %v", f.Line, f.Err)
	}
	return fmt.Sprintf("%s:%d: %v", f.File, f.Line, f.Err)
}

func (f *Fault) Unwrap() error { return f.Err }

type place struct {
	file string
	line int
}

func (p place) fault(err error) error {
	if p.line == 0 {
		return err
	}
	return &Fault{p.file, p.line, err}
}

// A machine gives script code its turns, and holds what that code reports as it runs.
type machine struct {
	lock   chan struct{} // full during a turn
	stop   chan struct{} // full when loops should call poll
	turn   *turn
	places []place
	at     *int // the running statement, in places
	span   *atomic.Pointer[span]
}

// A turn is one call from compiled code into a script.
type turn struct {
	ctx     context.Context
	outside atomic.Bool
	err     error // why it was halted

	callers []int // the statement that made each call in progress
	left    int   // the last statement of the last function to end
	// blamed is the statement that began a panic, which has since unwound some calls, to blamedDepth.
	blamed, unwound, blamedDepth int
	callback                     *Callback // about to be passed to compiled code
	script                       *Script   // being run, unless this is a callback
	lean                         *leanRun  // nil unless experiments are passed over
}

// newMachine declares in yaegi the variables that translated code shares with it. They are far quicker than calls.
func newMachine(yaegi *interp.Interpreter) machine {
	m := machine{
		lock: make(chan struct{}, 1), stop: make(chan struct{}, 1), places: []place{{}},
		span: new(atomic.Pointer[span]),
	}
	m.span.Store(newSpan())
	declare(yaegi, "var _at int; var _stop chan struct{}; func _share(stop chan struct{}) *int { _stop = stop; "+
		"return &_at }")
	m.at = declare(yaegi, "_share").Interface().(func(chan struct{}) *int)(m.stop)
	return m
}

// declare evaluates Go that no script has a part in.
func declare(yaegi *interp.Interpreter, text string) reflect.Value {
	value, err := yaegi.Eval(text)
	if err != nil {
		panic(err)
	}
	return value
}

func (m *machine) tryLock() bool { return offer(m.lock) }

func (m *machine) unlock() { <-m.lock }

func offer(c chan struct{}) bool {
	select {
	case c <- struct{}{}:
		return true
	default:
		return false
	}
}

// Call runs do, which may call a script's functions. Unless it returns nil, do did not finish.
func (m *machine) Call(ctx context.Context, do func()) error {
	select {
	case m.lock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	t, done := &turn{ctx: ctx}, make(chan struct{})
	m.turn, *m.at = t, 0
	// A goroutine of its own can be ended by Goexit, which no script can recover from.
	go func() {
		defer close(done)
		defer m.unlock()
		defer func() {
			if cause := recover(); cause != nil && t.err == nil {
				t.err = m.places[t.blamed].fault(panicError(cause))
			}
		}()
		m.poll()
		do()
	}()
	select {
	case <-done:
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return t.err
	case <-ctx.Done():
		m.interrupt(t, done)
		return ctx.Err()
	}
}

// interrupt waits for a turn to end, or leaves it behind, with the lock, if it is deep in compiled code.
func (m *machine) interrupt(t *turn, done <-chan struct{}) {
	offer(m.stop)
	m.span.Swap(newSpan()).end()
	for {
		offer(m.stop)
		select {
		case <-done:
			return
		case <-time.After(patience):
			if offer(m.stop); !t.outside.Load() {
				work.Note(t.ctx, "a compiled function that the script called is still running; further Go waits for it")
				return
			}
		}
	}
}

// Context returns that of the running turn.
func (m *machine) Context() context.Context { return m.turn.ctx }

// Outside is for compiled functions that scripts call. It gives up the turn while
// do runs, so that do can use the shell and its callbacks, and halts on an error.
func (m *machine) Outside(do func(ctx context.Context) error) {
	t, at := m.turn, *m.at
	err := func() error {
		t.outside.Store(true)
		defer t.outside.Store(false)
		if t.ctx.Err() != nil {
			return t.ctx.Err()
		}
		m.unlock()
		defer func() {
			t.outside.Store(false)
			m.lock <- struct{}{}
			m.turn, *m.at = t, at
		}()
		return do(t.ctx)
	}()
	if m.poll(); err != nil {
		m.Halt(err)
	}
}

// Halt ends the running turn with an error at the current line. It does not return.
func (m *machine) Halt(err error) {
	if m.turn.err == nil {
		m.turn.err = m.places[*m.at].fault(err)
	}
	runtime.Goexit()
}

func (m *machine) poll() {
	select {
	case <-m.stop: // It may have been meant for an earlier turn.
	default:
	}
	if err := m.turn.ctx.Err(); err != nil {
		offer(m.stop)
		m.Halt(err)
	}
}

func (m *machine) enter() {
	t := m.turn
	// Deferred functions still run after a halt.
	if len(m.stop) > 0 && t.err == nil {
		m.poll()
	}
	if len(t.callers) >= maxDepth {
		m.Halt(fmt.Errorf("calls are nested %d deep; does a function call itself without end?", maxDepth))
	}
	t.callers = append(t.callers, *m.at)
}

func (m *machine) leave() {
	t := m.turn
	last := len(t.callers) - 1
	t.left, *m.at, t.callers = *m.at, t.callers[last], t.callers[:last]
}

// unwinding takes yaegi's trace, which has a line for each function that a panic ends.
type unwinding struct{ *machine }

func (u unwinding) Write(line []byte) (int, error) {
	t := u.turn
	if t.blamed == 0 || len(t.callers) > t.blamedDepth {
		t.blamed, t.unwound = t.left, 0
	}
	t.blamedDepth = len(t.callers)
	if t.unwound++; t.unwound > maxUnwound {
		*u.at = t.blamed
		u.Halt(fmt.Errorf("panic, in calls nested %d deep", t.blamedDepth+t.unwound))
	}
	return len(line), nil
}

// plainly rewords the panics of reflect, on which yaegi runs.
var plainly = strings.NewReplacer(
	"reflect: slice index", "index", "reflect: array index", "index", "reflect: string index", "index",
	"reflect.Value.Slice: slice index out of bounds", "slice bounds out of range",
	"reflect.MakeSlice:", "make:", "reflect.Value.Call: ", "", "runtime error: ", "",
)

func panicError(cause any) error {
	text := fmt.Sprint(cause)
	if strings.HasSuffix(text, "on zero Value") {
		text = "nil pointer dereference"
	}
	return fmt.Errorf("panic: %s", plainly.Replace(text))
}
