package goeval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"egsh/commands/session"
)

// A bench is an interpreter whose host keeps one callback, and can cancel or block a script.
type bench struct {
	*Interpreter
	t        *testing.T
	out      strings.Builder
	cancel   context.CancelFunc
	release  chan struct{}
	callback *Callback
	function func(int) int
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, release: make(chan struct{})}
	b.Interpreter = New(&b.out, os.Stderr, func(values ...any) {
		fmt.Fprintln(&b.out, values...)
	}, map[string]Symbols{HostPath: {
		"Keep":   reflect.ValueOf(func(f func(int) int) { b.callback, b.function = b.Claim(), f }),
		"Cancel": reflect.ValueOf(func() { b.cancel() }),
		"Block":  reflect.ValueOf(func() { b.cancel(); <-b.release }),
	}})
	return b
}

func (b *bench) try(text string) (string, error) {
	ctx, cancel := context.WithCancel(b.t.Context())
	defer cancel()
	b.cancel = cancel
	b.out.Reset()
	err := b.Run(ctx, session.Snippet{File: "s", Line: 1, Text: text})
	return strings.TrimSpace(b.out.String()), err
}

// must runs each text as a command of its own, and returns what the last printed.
func (b *bench) must(texts ...string) (out string) {
	b.t.Helper()
	for _, text := range texts {
		var err error
		if out, err = b.try(text); err != nil {
			b.t.Fatalf("%s: %v", text, err)
		}
	}
	return out
}

func TestCommandsBuildOnEachOther(t *testing.T) {
	for _, c := range [][]string{
		{"3", "1 + 2"},
		{"<nil>", "var err error", "err"},
		{"12", "x := 3", "x *= 4", "x"},
		{"aa", "x := 3", `x := "a"`, "x + x"},
		{"4", "x := 3", "x := x + 1", "x"},
		{"0", "var x = 3", "var x int", "x"},
		{"3 true", `m := map[int]int{1: 3}`, "v, ok := m[1]", "fmt.Println(v, ok)"},
		{"12", `strconv.Atoi("12")`},
		{"2 3", "m := mat.NewDense(2, 3, nil)", "m.Dims()"},
		{"3", "raw := mat.NewDense(2, 3, nil).RawMatrix()", "raw.Stride"},
		{"20", "func f() int { return 1 }", "func g() int { return 10 * f() }", "func f() int { return 2 }", "g()"},
		{"10", "k := 1", "f := func() int { return 2 * k }", "k = 5", "f()"},
		{"6", "x := 2\nfunc triple() int { return 3 * x }\ntriple()"},
		{
			"5", "type P struct{ X, Y float64 }\nfunc (p P) Norm() float64 { return math.Hypot(p.X, p.Y) }",
			"p := P{3, 4}", "type P int", "p.Norm()",
		},
		{"2", "type A struct{ N int }", "type B struct{ A }", "b := B{A{2}}", "b.A.N"},
		{
			"1.5 b", "type pair struct{ score float64; word string }", "all := []*pair{{3, `a`}, {1, `b`}}",
			"fmt.Println(all[0].score/2, pair{0, all[1].word}.word)",
		},
		{"2", "type in struct{ n int }; type out struct{ in; N int }; out{in{2}, 3}.n"},
		{"[1]", "type V []int; func (V) M() {}", "V{1}"},
		{"1.5", "const half = 0.5", "half * 3"},
		{"2", `import m "math"`, "m.Sqrt(4)"},
		{"true", `import "math/rand/v2"`, "rand.IntN(1) == 0"},
		{"7", "mat := 7", "mat"},
		{"1", "func() int { return 1 }()"},
		{"3", "total := 0; for i := 0; i < 3; i++ { total += i }; total"},
		{"1", "x := 1 // a comment", "x // another"},
		{"2", "x := 1\r\nx++\r\ns := `a\r\nb`\r\nx"},
		{"once", "package main\nfunc main() { println(`once`) }"},
		{"4", "package main\nfunc main() { println(`once`) }\nfunc square(x int) int { return x * x }", "square(2)"},
		{"1", "package main\nvar k = 1\nfunc first() int { return k }", "package main\nvar k = 2", "first()"},
		{
			"[0 1]", "var all []func() int", "for i := range 2 { all = append(all, func() int { return i }) }",
			"[]int{all[0](), all[1]()}",
		},
	} {
		if got := newBench(t).must(c[1:]...); got != c[0] {
			t.Errorf("%q printed %q, want %q", c[1:], got, c[0])
		}
	}
}

func TestEveryPackageImports(t *testing.T) {
	b := newBench(t)
	for _, path := range b.packages.paths() {
		b.must(fmt.Sprintf("import %q", path))
		if pkg, err := b.packages.Import(path); err != nil || pkg.Scope().Len() == 0 {
			t.Errorf("%s is empty: %v", path, err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	b := newBench(t)
	b.must("kept := 1", "func at(i int) int {\n\trow := []int{1}\n\treturn row[i]\n}")
	for text, want := range map[string]string{
		"\nx := )":                              "s:2: expected operand",
		"var x int\n\nx = `a`":                  "s:3: cannot use",
		"type p struct{ n int }\np{`a`}":        "s:2: cannot use",
		"kep + 1":                               "s:1: undefined: kep; did you mean kept?",
		"math.Sqr(2)":                           "did you mean math.Sqrt?",
		"func f() int {\n}":                     "s:2: missing return",
		"if true {\n1 + 1\n}":                   "s:2: 1 + 1 (untyped int constant 2) is not used",
		"kept = 2\nat(3)":                       "s:3: panic: index out of range",
		"\nvar row []int\n\n_ = at(0) + row[1]": "s:4: panic: index out of range",
		"var p *struct{ X int }\np.X = 1":       "s:2: panic: nil pointer",
		"var m map[int]int\nm[0] = 1":           "s:2: panic: assignment to entry in nil map",
		"var f func()\nf()":                     "s:2: panic: ",
		"zero := 0\n1 / zero":                   "s:2: panic: integer divide by zero",
		"\nmat.NewDense(1, 1, nil).At(2, 2)":    "s:2: panic: mat: row index",
		"func() {\ndefer func() { recover() }()\nat(3)\n}()\npanic(`late`)": "s:5: panic: late",
		"strconv.Atoi(`x`)":                           "s:1: strconv.Atoi: parsing",
		"func r(n int) int { return r(n + 1) }\nr(0)": "s:1: calls are nested",
		"type T int\nfunc (t T) String() string { return fmt.Sprint(t) }\nT(1).String()": "s:2: calls are nested",
		"\nos.Exit(3)":                                   "s:2: the script called os.Exit(3)",
		"log.Fatal(`no`)":                                "s:1: no",
		"make([]float64, 1<<45)":                         "of memory",
		"mat.NewDense(1<<22, 1<<22, nil)":                "of memory",
		"\ngo func() { panic(1) }()":                     "s:2: scripts have no goroutines",
		"c := make(chan int); <-c":                       "no goroutines or channels",
		"func id[T any](x T) T { return x }":             "generic functions",
		"type V []int; func (V) M() {}; x := []any{V{}}": "an any cannot hold a V",
		"func d(n int) int {\nif n == 0 { panic(0) }\nreturn d(n-1) }; d(9000)": "s:2: panic, in calls nested",
		"slices.Reverse([]bool{})":       "use sort.Slice or a loop",
		"for range strings.Lines(``) {}": "scripts are go1.22",
		"import `unsafe`":                "scripts have archive/tar",
		"var mu sync.Mutex":              "need no locks",
		"import `sync`":                  "need no locks",
		"<-context.Background().Done()":  "no goroutines or channels",
		"defer println()\nvar x int":     "after the last declaration",
	} {
		if _, err := b.try(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if got := b.must("kept + at(0)"); got != "2" {
		t.Errorf("after the faults, kept + at(0) is %s", got)
	}
	if _, err := b.try("zero"); err == nil {
		t.Error("a script that failed left a name behind")
	}
}

func TestCancelStopsLoopsAndSparesCallbacks(t *testing.T) {
	b := newBench(t)
	b.must("k := 2", "egsh.Keep(func(n int) int { return k * n })",
		"func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }")
	for _, endless := range []string{
		"for {}", "for range 1 << 60 {}", "again: goto again", "fib(90)", "time.Sleep(time.Hour)",
		"for { func() { defer func() { recover() }(); for {} }() }",
		"sort.Slice([]int{1, 2}, func(i, j int) bool { for {} })",
	} {
		if _, err := b.try("k = 9; egsh.Cancel(); " + endless); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", endless, err)
		}
		var got int
		if err := b.Call(t.Context(), func() { got = b.function(21) }); err != nil || got != 42 {
			t.Errorf("after %s, the callback gave %d, %v", endless, got, err)
		}
	}
}

func TestCancelLeavesCompiledCodeBehind(t *testing.T) {
	b := newBench(t)
	b.must("k := 2", "egsh.Keep(func(n int) int { return k })")
	before, _ := b.Version(b.callback)
	if _, err := b.try("egsh.Block(); k = 3"); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if during, unknown := b.Version(b.callback); during == before || unknown == "" {
		t.Error("a version was trusted while a script could still change it")
	}
	close(b.release)
	if got := b.must("k"); got != "2" {
		t.Errorf("k is %s", got)
	}
}

func TestCallbacksTakeTurns(t *testing.T) {
	b := newBench(t)
	b.must("counts := map[int]int{}", "egsh.Keep(func(n int) int { for range 50 { counts[n%2]++ }; return 0 })")
	var workers sync.WaitGroup
	for n := range 20 {
		workers.Go(func() {
			if err := b.Call(t.Context(), func() { b.function(n) }); err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	if got := b.must("counts"); got != "map[0:500 1:500]" {
		t.Error(got)
	}
}

var methodSetUp = []string{
	"const c = 1", "type T struct{ N int }; func (t T) Get() int { return t.N }", "t := &T{1}",
	"table := map[string][]int{`a`: {1}, `b`: nil}",
	"alias := table[`a`]", "func inner() int { return 1 }", "outer := func() int { return inner() + c }",
	"var local *int",
	"func install() { n := 1; local = &n; egsh.Keep(func(int) int { return n + 10*outer() + 100*t.Get() + " +
		"1000*table[`a`][0] }) }", "install()",
}

// Equal versions must mean equal answers, whatever is edited, and in whichever process.
func TestVersionFollowsBehaviour(t *testing.T) {
	answers := map[string]int{}
	rapid.Check(t, func(r *rapid.T) {
		b := newBench(t)
		b.must(methodSetUp...)
		for range 3 {
			edit := rapid.SampledFrom([]string{
				"t.N = %d", "t := &T{%d}", "alias[0] = %d", "*local = %d", "func inner() int { return %d }",
				"const c = %d; outer := func() int { return inner() + c }",
				"outer = func() int { return %d }", "func inner() int { return %d }; panic(0)",
				"k := %d; inner := func() int { return k }",
			}).Draw(r, "edit")
			_, _ = b.try(fmt.Sprintf(edit, rapid.IntRange(1, 3).Draw(r, "value"))) // One edit fails on purpose.
			version, _ := b.Version(b.callback)
			var answer int
			if err := b.Call(t.Context(), func() { answer = b.function(0) }); err != nil {
				r.Fatal(err)
			}
			if old, met := answers[version]; met && old != answer {
				r.Fatalf("version %s gave %d and %d", version, old, answer)
			}
			answers[version] = answer
		}
	})
}

func TestVersionIgnoresWhatIsUnrelated(t *testing.T) {
	a, b := newBench(t), newBench(t)
	a.must(methodSetUp...)
	b.must(slices.Concat([]string{"other := 1"}, methodSetUp, []string{"t.N = 5", "t.N = 1", "other++"})...)
	first, unknown := a.Version(a.callback)
	if second, _ := b.Version(b.callback); first != second || unknown != "" {
		t.Errorf("versions %s and %s, unknown %q", first, second, unknown)
	}
}

func TestVersionIsNewWhereUnknown(t *testing.T) {
	for _, text := range []string{
		"egsh.Keep(func(n int) int { return rand.Intn(n) })",
		"egsh.Keep(func(int) int { text, _ := exec.Command(`date`).Output(); return len(text) })",
		"egsh.Keep(func(int) int { r, _ := new(http.Client).Get(``); return r.StatusCode })",
		"egsh.Keep(func(int) int { z, _ := zip.OpenReader(`f`); return len(z.File) })",
		"egsh.Keep(func(int) int { text, _ := ioutil.ReadFile(`f`); return len(text) })",
		"egsh.Keep(func(int) int { t, _ := template.New(``).ParseGlob(`*`); return len(t.Templates()) })",
		"func size() int { text, _ := os.ReadFile(`f`); return len(text) }; egsh.Keep(func(int) int { return size() })",
		"func adder(k int) func(int) int { return func(n int) int { return n + k } }; egsh.Keep(adder(1))",
		"all := []func() int{func() int { return 1 }}; egsh.Keep(func(int) int { return all[0]() })",
	} {
		b := newBench(t)
		b.must(text)
		first, unknown := b.Version(b.callback)
		if second, _ := b.Version(b.callback); first == second || unknown == "" {
			t.Errorf("%s: its version is trusted", text)
		}
	}
}

func TestNeededKeepsOnlyWhatACallbackRestsOn(t *testing.T) {
	b := newBench(t)
	b.must("k := 1", "other := 2", "func set(n int) { k = n }", "func f(int) int { return k }", "egsh.Keep(f)",
		"other++", "set(3)")
	if _, err := b.try("k = 4; panic(0)"); err == nil {
		t.Fatal("no panic")
	}
	sources, _ := b.Needed([]*Script{b.callback.Script()})
	again := newBench(t)
	for _, source := range sources {
		again.must(source.Text)
	}
	want, _ := b.Version(b.callback)
	if got, _ := again.Version(again.callback); len(sources) != 5 || got != want {
		t.Errorf("replaying %v gave version %s, want %s", sources, got, want)
	}
}
