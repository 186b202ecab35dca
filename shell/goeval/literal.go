package goeval

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
)

// keyLiterals names the fields in a segment's literals of earlier segments' structs, and reports whether
// there were any. The checker takes those for another package's, whose lower-case fields need their names.
func (in *Interpreter) keyLiterals(s *segment) bool {
	keys := map[int]string{}
	for n := range ast.Preorder(s.file) {
		literal, ok := n.(*ast.CompositeLit)
		if !ok || s.info.TypeOf(literal) == nil {
			continue
		}
		of := s.info.TypeOf(literal)
		if pointer, elided := of.Underlying().(*types.Pointer); elided {
			of = pointer.Elem()
		}
		fields, ok := of.Underlying().(*types.Struct)
		if !ok || fields.NumFields() != len(literal.Elts) {
			continue
		}
		for i, element := range literal.Elts {
			_, keyed := element.(*ast.KeyValueExpr)
			if field := fields.Field(i); !keyed && field.Pkg() != s.pkg && in.segments[field.Pkg()] != nil {
				keys[in.files.Position(element.Pos()).Offset] = field.Name() + ": "
			}
		}
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(keys))) {
		s.text = s.text[:at] + keys[at] + s.text[at:]
	}
	return len(keys) > 0
}
