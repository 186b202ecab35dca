// Each line that this prints must be the same compiled and interpreted.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand"
	"os"
	"sort"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

type vector []float64

func (v vector) sum() (total float64) {
	for _, x := range v {
		total += x
	}
	return total
}

type pair struct {
	word  string
	score float64
}

type byScore []pair

func (b byScore) Len() int           { return len(b) }
func (b byScore) Less(i, j int) bool { return b[i].score > b[j].score }
func (b byScore) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }

type node struct {
	value int
	next  *node
}

type model struct {
	Weights []float64 `json:"weights"`
	Name    string
	apply   func(float64) float64
}

type scorer interface{ score() float64 }
type constant float64
type double struct{ inner scorer }

func (c constant) score() float64 { return float64(c) }
func (d *double) score() float64  { return 2 * d.inner.score() }

var calls int

func next() int { calls++; return calls }

func counter() func() int {
	n := 0
	return func() int { n++; return n }
}

func divide(a, b int) (int, error) {
	if b == 0 {
		return 0, errors.New("by zero")
	}
	return a / b, nil
}

func forwarded(a, b int) (int, error) { return divide(a, b) }

func find(list *node, value int) *node {
	for n := list; n != nil; n = n.next {
		if n.value == value {
			return n
		}
	}
	return nil
}

func total(all ...scorer) (sum float64) {
	for _, s := range all {
		sum += s.score()
	}
	return sum
}

func describe(v any) string { return fmt.Sprint(v) }

func change(row [2]int, p pair, shared []int) {
	row[0], p.score, shared[0] = 9, 9, 9
}

func doubled() (n int) {
	defer func() { n *= 2 }()
	return 3 + n
}

func closures() {
	a, b := counter(), counter()
	fmt.Println(a(), a(), b())
	var walk func(n int) int
	walk = func(n int) int {
		if n == 0 {
			return 0
		}
		return n + walk(n-1)
	}
	table := map[string]func(float64) float64{"sqrt": math.Sqrt, "half": func(x float64) float64 { return x / 2 }}
	m := model{apply: table["half"]}
	before := m.apply(4)
	m.apply = table["sqrt"]
	v := vector{1, 2}
	sum := v.sum
	v = nil
	last := func() { fmt.Println("first", v) }
	defer last()
	last = func() { fmt.Println("second") }
	var none func()
	second := func(_ string, n int, _ bool) int { return n }
	fmt.Println(second("", 2, true), func(int) bool { return none == nil }(3))
	fmt.Println(walk(4), before, m.apply(9), sum(), none == nil, doubled(), func(x int) int { return x + 1 }(1))
}

func copies() {
	row, p, shared := [2]int{1, 2}, pair{"a", 1}, []int{1}
	change(row, p, shared)
	pairs := []pair{p, p}
	for _, q := range pairs {
		q.score = 5
	}
	first := pairs[0]
	pairs[0].score += 2
	pairs[1] = pair{score: pairs[0].score * 2}
	for i, v := range row {
		row[1] = 10
		shared = append(shared, i, v)
	}
	var boxed any = p
	p.score = 7
	fmt.Println(row, p, shared, pairs, first, boxed)
}

func lists() {
	var list *node
	for i := range 3 {
		list = &node{i, list}
	}
	var reversed *node
	for list != nil {
		list, list.next, reversed = list.next, reversed, list
	}
	fmt.Println(reversed.value, reversed.next.value, find(reversed, 2).value, find(reversed, 7) == nil)
}

func grids() {
	grid := make([][]float64, 2)
	for i := range grid {
		grid[i] = make([]float64, 2, 4)
		for j := range grid[i] {
			grid[i][j] = float64(i*2+j) * 0.5
			grid[i][j] *= -grid[i][j]
		}
	}
	nested, seen := map[string]map[int]float64{}, map[[2]int]bool{}
	for i, word := range []string{"a", "b", "a"} {
		if nested[word] == nil {
			nested[word] = map[int]float64{}
		}
		nested[word][i%2] += 1.5
		nested[word][i%2] = nested[word][i%2] * 2
		seen[[2]int{i % 2, 0}] = !seen[[2]int{i % 2, 0}]
	}
	row := append([]float64(nil), grid[1][:1:1]...)
	n := copy(grid[0], grid[1][1:])
	fmt.Println(grid, nested, seen, row, n, cap(grid[0]), []int{2: 1}, [][]int{{1}, nil})
}

func numbers() {
	var small uint8 = 250
	var single float32 = 0.1
	n, zero := -7, 0.0
	small += 10
	single *= 3
	n >>= 1
	x := 2.9
	x++
	fmt.Println(small, ^small, single, float64(single), n, n&^2, int(x), int(-x), 1/zero, -x, +x, x-1 > 2, uint32(n),
		complex(x, 1)*2i)
	r := rand.New(rand.NewSource(1))
	fmt.Println(r.Intn(100), r.Perm(3), math.Inf(-1) < -math.MaxFloat64, zero/zero == zero/zero, !(zero/zero < 1))
}

func order() {
	row := []int{0, 0, 0, 0}
	row[next()] += 5
	row[next()]++
	fmt.Println(row, calls)
	fmt.Println(next() > 9 && next() > 0, next() > 0 || next() > 0, next()-next())
	for i := range 3 {
		if q, err := forwarded(6, i); err != nil {
			fmt.Println(err)
		} else if half := q / 2; half > 2 {
			fmt.Println("large", half)
		} else {
			fmt.Println("small", q)
		}
	}
	x := 1
	{
		x := x + 1
		x++
	}
	if true {
		x += 10
	}
	if false || x < 0 {
		x = 0
	}
	var y, z = x, "z"
	var err error
	_, err = strconv.Atoi(z)
	fmt.Println(x, y, z, err != nil)
	err = nil
	fmt.Println(err)
}

func texts() {
	text := ""
	for i := 0; i < 3; i++ {
		text += string(rune('a'+i)) + strconv.Itoa(i)
	}
	letters := []byte(text)
	letters[0] = 'Z'
	fmt.Fprintln(os.Stdout, text[1:3], text[0], string(letters), len([]rune("é")), text < "b", "tab\t\"q\"", `raw\n`,
		"\xff" > "a")
	lines := bufio.NewScanner(strings.NewReader("x\ny"))
	for lines.Scan() {
		fmt.Print(lines.Text())
	}
	type record struct {
		Name  string `json:"name"`
		Score float64
	}
	encoded, _ := json.Marshal([]record{{"a", 1}})
	var decoded []record
	err := json.Unmarshal(encoded, &decoded)
	fmt.Println(string(encoded), decoded, err)
}

func interfaces() {
	pairs := []pair{{"a", 1}, {"b", 3}, {"c", 2}}
	sort.Sort(byScore(pairs))
	all := []scorer{constant(1), &double{constant(2)}}
	all = append(all, &double{all[1]})
	var none scorer
	fmt.Println(pairs, total(all...), total(all[0], constant(4)), none == nil, describe(2), describe(nil),
		describe(pairs[0]))
	for _, s := range all {
		c, ok := s.(constant)
		fmt.Print(float64(c), ok, " ")
		switch s := s.(type) {
		case *double:
			fmt.Println(s.inner.score())
		case constant:
			fmt.Println(float64(s) + 1)
		}
	}
	values := map[string]any{"n": 1.5, "list": []int{1}}
	fmt.Println(len(append([]any{}, []any{1, 2})))
	n, isNumber := values["n"].(float64)
	_, isText := values["n"].(string)
	fmt.Println(n, isNumber, isText, values["none"] == nil, values["n"] == 1.5, values)
}

func matrices() {
	var m mat.Matrix = mat.NewDense(2, 2, []float64{2, 0, 0, 1})
	var svd mat.SVD
	var all []*mat.Dense
	for i := range 2 {
		var scaled mat.Dense
		scaled.Scale(float64(i+1), m)
		all = append(all, &scaled)
	}
	v := new(mat.VecDense)
	v.MulVec(all[1], mat.NewVecDense(2, []float64{1, 1}))
	fmt.Println(svd.Factorize(m, mat.SVDThin), svd.Values(nil), all[0].At(0, 0), m.(*mat.Dense).RawRowView(1),
		mat.Dot(v, v))
}

func main() {
	closures()
	copies()
	lists()
	grids()
	numbers()
	order()
	texts()
	interfaces()
	matrices()
}
