// Each line that this prints must be the same compiled and interpreted.
package main

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

type point struct{ X, Y float64 }

func (p point) norm() float64    { return math.Hypot(p.X, p.Y) }
func (p *point) scale(k float64) { p.X *= k; p.Y *= k }

type labelled struct {
	point
	Name string
}

type shape interface{ norm() float64 }

type colour int

const (
	red colour = iota
	green
)

func (c colour) String() string { return [...]string{red: "red", green: "green"}[c] }

type failure struct{ Code int }

func (f failure) Error() string { return fmt.Sprint("failure ", f.Code) }

type queue []int

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i] < q[j] }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(int)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

var later = earlier + 1
var earlier = fib(10)
var origin point

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func swapped(x, y int) (a, b int) {
	a, b = x, y
	return b, a
}

func sum(values ...float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return
}

func call(all []func() int) (values []int) {
	for _, f := range all {
		values = append(values, f())
	}
	return values
}

func closuresInLoops() {
	var all []func() int
	for i := 0; i < 3; i++ {
		all = append(all, func() int { return i })
	}
	for i := range 3 {
		all = append(all, func() int { i += 10; return i })
	}
	for k, v := range []int{5, 6} {
		var w int
		w += k
		a, b := swapped(k, v)
		all = append(all, func() int { return k*v + w + a*100 + b*1000 })
	}
	for i := 0; i < 6; i++ {
		all = append(all, func() int { return i })
		if i++; i == 3 {
			continue
		}
	}
	fmt.Println(call(all), call(all))
}

func pointersInLoops() {
	var all []*int
	var points []*point
	for i := 0; i < 3; i++ {
		p := point{float64(i), 0}
		var z int
		z += i
		all, points = append(all, &i, &z), append(points, &p, &point{1, float64(i)})
	}
	for i := range all {
		fmt.Println(*all[i], *points[i])
	}
}

func freshInLoops() {
	var rows [][]int
	var tables []map[int]int
	for i := range 3 {
		row, table := []int{0, 0}, map[int]int{}
		var fixed [2]int
		fixed[i%2]++
		row[0] += i
		table[i]++
		rows, tables = append(rows, row, fixed[:]), append(tables, table)
	}
	fmt.Println(rows, tables)
}

func loops() {
	n := 0
	goto outer
outer:
	for i := range 5 {
		for j := 0; ; j++ {
			if j > i {
				continue outer
			}
			if i == 3 {
				break outer
			}
			n++
		}
	}
	for range uint8(3) {
		n += 10
	}
	var last int
	for last = range 4 {
	}
	for i, r := range "aé!" {
		n += i * int(r)
	}
	for n > 1000 {
		n /= 2
	}
	for i, j := 0, 5; i < j; i, j = i+1, j-1 {
		n += i * j
	}
	values := []int{1, 2, 3}
	for i, v := range values {
		values = append(values, v)
		values[2] += i
		i++
	}
skipping:
	for i := 0; i < 9; i++ {
		for range 2 {
			i += 2
			n += i
			continue skipping
		}
	}
	for i := 0; false; i++ {
		n = -1
	}
	for i := uint8(250); i > 3; i++ {
		i := i / 2
		n += int(i)
	}
	bound := 3
	for i := range bound {
		bound += i
	}
	for range -1 {
		n = -1
	}
	k := bound - 6
again:
	if k++; k < 3 {
		goto again
	}
	fmt.Println(n, last, values, k)
}

func builtins() {
	x, n, len := 2.5, 3, 7
	table, row := map[string]int{"a": 1}, []int{1, 2}
	clear(table)
	clear(row)
	fmt.Println(min(x, 1), max(n, 2, len), min("b", "a"), max(x, math.NaN()), max(1, 2.5),
		max(time.Duration(n), time.Second), table, row)
}

func constants() {
	const third, big = 1.0 / 3, 1 << 40
	var small float32 = third
	var shift uint = 3
	n := 7
	var x float64 = 7 / 2
	fmt.Println(small, big>>38, 1<<shift, x, 7/2.0, n/2, float64(n)/2, -n%3, 'a', 1e3, math.MaxInt64, math.Pi*x,
		n - -1, uint8(n)<<6, 2*time.Millisecond)
}

func assignments() {
	a, b := 1, 2
	a, b = b, a+b
	a, b = fib(b+3), fib(a+3)
	row := []int{1, 2, 3}
	i := 0
	i, row[i] = 1, 9
	row[0], row[2] = row[2], row[0]
	c, d := a, b
	c, e := d, c
	fmt.Println(a, b, i, row, c, d, e)
	fmt.Println(swapped(1, 2))
}

func structs() {
	p := point{1, 2}
	at, read := &p, func() point { return p }
	p = point{p.Y, p.X}
	q := p
	q.scale(2)
	fmt.Println(p, *at, read(), q)
	home := &origin
	origin = point{3, 4}
	l := labelled{point{3, 4}, "l"}
	l.scale(2)
	var s shape = l
	_, isPoint := s.(point)
	fmt.Println(*home, l.point.X, l.norm(), s.norm(), isPoint, p == point{2, 1})
	grid := [2][2]int{{1, 2}, {3, 4}}
	copied := grid
	copied[0][0] = 9
	fmt.Println(grid, copied)
}

func results() {
	x, row := 1.0, []int{1}
	at, read := &x, func() float64 { return x + float64(len(row)) }
	x = math.Sqrt(16)
	row = append(row, 2)
	fmt.Println(*at, read())
	x = sum(x, x, 1)
	row = make([]int, 5)
	fmt.Println(*at, read(), sum(), sum([]float64{1, 2}...))
	row = []int{1, 2, 3}
	x = -x
	fmt.Println(*at, read())
}

func maps() {
	counts, lists := map[string]int{}, map[int][]int{}
	for i, word := range strings.Fields("a b a c a") {
		counts[word]++
		counts["all"] += 2
		lists[i%2] = append(lists[i%2], i)
	}
	for _, word := range []string{"a", "z", "b"} {
		n, ok := counts[word]
		fmt.Println(n, ok, counts[word])
	}
	counts["a"], counts["b"] = counts["b"], counts["a"]
	delete(counts, "c")
	fmt.Println(counts, lists)
}

func switches() {
	for i := range 5 {
		switch {
		default:
			fmt.Print("other ")
		case i == 0, i == 3:
			fmt.Print("either ")
		case i == 1 || i > 7 && i < 9:
			fmt.Print("one ")
			fallthrough
		case i == 9:
			fmt.Print("nine ")
		}
		switch j := i * 2; j {
		case 2, i + 2:
			continue
		case 6:
			break
		default:
			fmt.Print(j, " ")
		}
	}
	for _, v := range []any{1, "s", 2.5, nil, []int{1}} {
		switch v := v.(type) {
		case int:
			fmt.Print(v+1, " ")
		case string, float64:
			fmt.Print(v, " ")
		case nil:
			fmt.Print("nil ")
		default:
			fmt.Print("? ")
		}
	}
	fmt.Println()
}

func logic() {
	for i := range 4 {
		both, either := i > 0 && i < 3, i == 0 || i == 3
		var neither bool
		neither = !both && !(either && i > 0)
		fmt.Println(both, either, neither, i > 1 == both)
	}
}

func defers() (err error) {
	report := func() { fmt.Println("closure") }
	defer report()
	defer func() { report() }()
	for i := range 2 {
		defer fmt.Println("deferred", i)
	}
	x := 1
	defer func(y int) { fmt.Println(x, y) }(x)
	x = 2
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("recovered: %v", cause)
		}
	}()
	panic("oops")
}

func check(code int) error {
	if code > 0 {
		return failure{code}
	}
	return nil
}

func interfaces() {
	fmt.Println(green, check(0) == nil, check(2), errors.Is(fmt.Errorf("%w", errors.ErrUnsupported),
		errors.ErrUnsupported))
	fmt.Printf("%v %d %s\n", red, green, failure{3})
	q := &queue{5, 2, 8}
	heap.Init(q)
	heap.Push(q, 1)
	fmt.Println(heap.Pop(q), heap.Pop(q), q.Len())
}

func libraries() {
	values, points := []float64{3, 1, 2}, []point{{2, 0}, {1, 0}}
	order := []int{0, 1, 2}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	sort.Slice(points, func(i, j int) bool { return points[i].X < points[j].X })
	m := mat.NewDense(2, 2, []float64{1, 2, 3, 4})
	var product mat.Dense
	product.Mul(m, m.T())
	product.Apply(func(_, j int, v float64) float64 { return v + float64(j) }, &product)
	var text strings.Builder
	fmt.Fprint(&text, slices.Max(values), slices.Contains(order, 2))
	fmt.Println(order, points, floats.Sum(values), stat.Mean(values, nil), product.RawMatrix().Data, text.String())
}

func main() {
	fmt.Println(earlier, later)
	closuresInLoops()
	pointersInLoops()
	freshInLoops()
	loops()
	builtins()
	constants()
	assignments()
	structs()
	results()
	maps()
	switches()
	logic()
	fmt.Println(defers())
	interfaces()
	libraries()
}
