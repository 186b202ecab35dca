package goeval

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// A Callback is what is known of a function that a script gave to the host.
type Callback struct {
	*recipe
	captured func() []any
}

// Claim returns the callback that the running call to the host was given.
func (in *Interpreter) Claim() *Callback {
	callback := in.turn.callback
	if in.turn.callback = nil; callback == nil {
		in.Halt(fmt.Errorf("call this function of %s by its name, in a statement of its own", HostPath))
	}
	// The script that is running may not be the one that the call is written in.
	claimed := *callback.recipe
	claimed.script = in.turn.script
	if claimed.script == nil {
		claimed.script = callback.script
	}
	return &Callback{&claimed, callback.captured}
}

// Script returns the script that passed the callback.
func (c *Callback) Script() *Script { return c.script }

// Busy is why no version is known while interrupted code is still running.
const Busy = "busy"

// Version hashes a callback's source, the source of what it calls, and the present value of every variable
// that they use. Where that is not all it depends on, the version is new each time, and unknown says why.
func (in *Interpreter) Version(c *Callback) (version, unknown string) {
	if !in.tryLock() {
		return rand.Text(), Busy
	}
	defer in.unlock()
	h := hasher{Hasher: xxh3.New(), globals: map[*global]int{}, pointers: map[pointer]int{}}
	h.recipe(c.recipe)
	for _, address := range c.captured() {
		h.value(reflect.ValueOf(address), 0)
	}
	if h.unknown != "" {
		return rand.Text(), h.unknown
	}
	return fmt.Sprintf("%x", h.Sum128().Bytes()), ""
}

type hasher struct {
	*xxh3.Hasher
	// What was met before is hashed as its number, which keeps cycles finite and sharing visible.
	globals  map[*global]int
	pointers map[pointer]int
	unknown  string
}

type pointer struct {
	address unsafe.Pointer
	length  int
	to      reflect.Type
}

func seen[K comparable](h *hasher, met map[K]int, key K) bool {
	number, ok := met[key]
	if !ok {
		number = len(met)
		met[key] = number
	}
	fmt.Fprint(h, "#", number, ";")
	return ok
}

func (h *hasher) recipe(r *recipe) {
	fmt.Fprintf(h, "%q", r.text)
	h.unknown = cmp.Or(h.unknown, r.unknown)
	for _, g := range r.globals {
		switch {
		case seen(h, h.globals, g):
		case g.code != nil && !g.varies:
			h.recipe(g.code)
		case g.address != nil:
			h.value(g.value(), 0)
		}
	}
}

func (h *hasher) value(v reflect.Value, depth int) {
	fmt.Fprint(h, v.Kind(), ";")
	if !v.IsValid() || v.Kind() >= reflect.Chan && v.Kind() <= reflect.Slice && v.IsNil() {
		fmt.Fprint(h, "nil;")
		return
	}
	if home := v.Type().PkgPath(); home == "os" || home == "reflect" || strings.Contains(home, "yaegi") ||
		depth > maxDepth {
		h.unknown = "it uses a variable that holds a file, an interface or a long chain"
		return
	}
	switch v.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		h.unknown = "it uses a variable that holds a function"
	case reflect.Pointer:
		if !seen(h, h.pointers, pointer{v.UnsafePointer(), 0, v.Type()}) {
			h.value(v.Elem(), depth+1)
		}
	case reflect.Interface:
		fmt.Fprint(h, yaegiPrefix.ReplaceAllString(v.Elem().Type().String(), ""), ";")
		h.value(v.Elem(), depth+1)
	case reflect.Struct:
		for i := range v.NumField() {
			h.value(v.Field(i), depth+1)
		}
	case reflect.Slice, reflect.Array:
		h.elements(v, depth)
	case reflect.Map:
		if !seen(h, h.pointers, pointer{v.UnsafePointer(), 0, v.Type()}) {
			h.entries(v, depth)
		}
	default:
		fmt.Fprintf(h, "%#v;", v)
	}
}

func (h *hasher) elements(v reflect.Value, depth int) {
	fmt.Fprint(h, v.Len(), ";")
	if v.Kind() == reflect.Slice {
		if element := v.Type().Elem(); element.Kind() <= reflect.Complex128 {
			_, _ = h.Write(unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(element.Size()))) // A hash never fails.
			return
		}
		if seen(h, h.pointers, pointer{v.UnsafePointer(), v.Len(), v.Type()}) {
			return
		}
	}
	for i := range v.Len() {
		h.value(v.Index(i), depth+1)
	}
}

// entries hashes a map in the order of its keys' hashes.
func (h *hasher) entries(v reflect.Value, depth int) {
	type entry struct {
		hash       []byte
		key, value reflect.Value
	}
	var entries []entry
	alone := hasher{Hasher: xxh3.New(), pointers: map[pointer]int{}}
	for key, value := range v.Seq2() {
		alone.Reset()
		clear(alone.pointers)
		alone.value(key, depth+1)
		entries = append(entries, entry{alone.Sum(nil), key, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.hash, b.hash) })
	fmt.Fprint(h, len(entries), ";")
	for _, e := range entries {
		h.value(e.key, depth+1)
		h.value(e.value, depth+1)
	}
}
