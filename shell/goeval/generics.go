package goeval

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

const ordered = "type Ordered interface{ ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64 | ~string }\n"

// genericPackages declare the generic functions that scripts can call. Reflection cannot
// reach a generic function, so each is compiled for a few types by addInstances.
var genericPackages = map[string]string{
	"cmp": ordered + "func Compare[E Ordered](x, y E) int {}",
	"slices": ordered + `
		func BinarySearch[E Ordered](s []E, target E) (int, bool) {}
		func Clone[E any](s []E) []E {}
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
		func SortFunc[E any](s []E, compare func(a, b E) int) {}
		func SortStableFunc[E any](s []E, compare func(a, b E) int) {}`,
}

func addInstances[E cmp.Ordered](table Symbols) {
	for name, function := range functions(map[string]any{
		"Compare": cmp.Compare[E], "BinarySearch": slices.BinarySearch[[]E], "Clone": slices.Clone[[]E],
		"Compact": slices.Compact[[]E], "Contains": slices.Contains[[]E], "Delete": slices.Delete[[]E],
		"Equal": slices.Equal[[]E], "Index": slices.Index[[]E], "IndexFunc": slices.IndexFunc[[]E],
		"Max": slices.Max[[]E], "Min": slices.Min[[]E], "Repeat": slices.Repeat[[]E], "Reverse": slices.Reverse[[]E],
		"Sort": slices.Sort[[]E], "SortFunc": slices.SortFunc[[]E], "SortStableFunc": slices.SortStableFunc[[]E],
	}) {
		table[instanceName(name, reflect.TypeFor[E]())] = function
	}
}

func instanceName(function string, element fmt.Stringer) string {
	return function + "_" + element.String()
}
