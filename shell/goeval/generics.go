package goeval

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

const ordered = "type Ordered interface{ ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | " +
	"~uint32 | ~uint64 | ~float32 | ~float64 | ~string }\n"

// genericPackages declare the generic functions that scripts can call. Reflection cannot
// reach a generic function, so each is compiled for a few types by addInstances.
var genericPackages = map[string]string{
	"cmp": ordered + "func Compare[E Ordered](x, y E) int {}",
	"maps": `
		func Clone[K comparable, V any](m map[K]V) map[K]V {}
		func Copy[K comparable, V any](dst, src map[K]V) {}
		func Equal[K, V comparable](a, b map[K]V) bool {}
		func Keys[K comparable, V any](m map[K]V) func(func(K) bool) {}
		func Values[K comparable, V any](m map[K]V) func(func(V) bool) {}`,
	"slices": ordered + `
		func BinarySearch[E Ordered](s []E, target E) (int, bool) {}
		func Clone[E any](s []E) []E {}
		func Collect[E any](seq func(func(E) bool)) []E {}
		func Compact[E comparable](s []E) []E {}
		func Contains[E comparable](s []E, v E) bool {}
		func Delete[E any](s []E, i, j int) []E {}
		func Equal[E comparable](a, b []E) bool {}
		func Index[E comparable](s []E, v E) int {}
		func IndexFunc[E any](s []E, f func(E) bool) int {}
		func Max[E Ordered](s []E) E {}
		func Min[E Ordered](s []E) E {}
		func Repeat[E any](s []E, count int) []E {}
		func Reverse[E any](s []E) {}
		func Sort[E Ordered](s []E) {}
		func Sorted[E Ordered](seq func(func(E) bool)) []E {}
		func SortFunc[E any](s []E, compare func(a, b E) int) {}
		func SortStableFunc[E any](s []E, compare func(a, b E) int) {}`,
}

// mapFunctions are written out for each key and value type, of which there are too many pairs to compile.
var mapFunctions = map[string]string{
	"Clone": `func(m map[$K]$V) map[$K]$V {
		if m == nil { return m }; c := map[$K]$V{}; for k, v := range m { c[k] = v }; return c }`,
	"Copy": "func(dst, src map[$K]$V) { for k, v := range src { dst[k] = v } }",
	"Equal": `func(a, b map[$K]$V) bool {
		for k, v := range a { w, ok := b[k]; if !ok || v != w { return false } }; return len(a) == len(b) }`,
	"Keys": `func(m map[$K]$V) func(func($K) bool) {
		return func(yield func($K) bool) { for k := range m { if !yield(k) { return } } } }`,
	"Values": `func(m map[$K]$V) func(func($V) bool) {
		return func(yield func($V) bool) { for _, v := range m { if !yield(v) { return } } } }`,
}

// instance writes a generic function for the types that it is used with.
func (t *translator) instance(n *ast.SelectorExpr, with *types.TypeList) string {
	if t.info.Uses[n.Sel].Pkg().Path() == "maps" {
		fill := strings.NewReplacer("$K", t.typeName(with.At(0)), "$V", t.typeName(with.At(1)))
		return "(" + fill.Replace(mapFunctions[n.Sel.Name]) + ")"
	}
	name := instanceName(n.Sel.Name, with.At(0))
	if !t.packages.offered[runtimePath][name].IsValid() {
		return t.fail(n, "in scripts, %s takes only int, int32, float32, float64 and string; use sort.Slice or a loop",
			t.source(n))
	}
	return t.rt + "." + name
}

func addInstances[E cmp.Ordered](table Symbols) {
	for name, function := range functions(map[string]any{
		"Compare": cmp.Compare[E], "BinarySearch": slices.BinarySearch[[]E], "Clone": slices.Clone[[]E],
		"Compact": slices.Compact[[]E], "Contains": slices.Contains[[]E], "Delete": slices.Delete[[]E],
		"Equal": slices.Equal[[]E], "Index": slices.Index[[]E], "IndexFunc": slices.IndexFunc[[]E],
		"Max": slices.Max[[]E], "Min": slices.Min[[]E], "Repeat": slices.Repeat[[]E], "Reverse": slices.Reverse[[]E],
		"Sort": slices.Sort[[]E], "SortFunc": slices.SortFunc[[]E], "SortStableFunc": slices.SortStableFunc[[]E],
		"Collect": func(seq func(func(E) bool)) []E { return slices.Collect(seq) },
		"Sorted":  func(seq func(func(E) bool)) []E { return slices.Sorted(seq) },
	}) {
		table[instanceName(name, reflect.TypeFor[E]())] = function
	}
}

func instanceName(function string, element fmt.Stringer) string {
	return function + "_" + element.String()
}
