package goeval

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// assignment writes = or :=. Yaegi may compute a value straight into its target, or replace the
// target under a pointer's feet, so all but the simplest values go by way of temporaries.
func (t *translator) assignment(a *ast.AssignStmt) string {
	if a.Tok == token.ASSIGN {
		t.assigned(a.Lhs...)
	}
	if len(a.Lhs) == 1 {
		switch a.Rhs[0].(type) {
		case *ast.CallExpr, *ast.CompositeLit:
			text, names := t.temporaries(a.Rhs)
			return text + t.store(a, 0, names[0])
		}
		return t.store(a, 0, t.write(a.Rhs[0]))
	}
	text, values := t.temporaries(a.Rhs)
	if a.Tok == token.DEFINE {
		for i, value := range values {
			text += t.store(a, i, value) + ";"
		}
		return strings.TrimSuffix(text, ";")
	}
	for i, target := range a.Lhs {
		if values[i] == "nil" {
			values[i] = t.fresh()
			text += "var " + values[i] + " " + t.typeName(t.info.TypeOf(target)) + ";"
		}
	}
	return text + strings.Join(t.each(a.Lhs), ", ") + " = " + strings.Join(values, ", ")
}

// store writes the assignment of one of a statement's targets.
func (t *translator) store(a *ast.AssignStmt, i int, value string) string {
	target := t.write(a.Lhs[i])
	name, _ := a.Lhs[i].(*ast.Ident)
	switch {
	case a.Tok == token.ASSIGN || target == "_":
	case t.globals[t.info.ObjectOf(name)] != nil:
		var code ast.Node
		if literal, ok := a.Rhs[min(i, len(a.Rhs)-1)].(*ast.FuncLit); ok {
			code = literal
		}
		return target + " = " + value + ";" + strings.TrimSuffix(t.define(name, code), ";")
	case t.info.Defs[name] != nil:
		return target + " := " + value
	}
	return target + " = " + value
}

// declaration writes one that is inside a function, a variable at a time.
func (t *translator) declaration(d *ast.GenDecl) string {
	switch d.Tok {
	case token.CONST:
		return "{}" // Each use has become its value.
	case token.TYPE:
		return t.splice(d)
	}
	text := "{}"
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		evaluation, values := t.temporaries(spec.Values)
		text += ";" + evaluation
		for i, name := range spec.Names {
			if name.Name != "_" {
				text += fmt.Sprintf("var %s %s;", t.write(name), t.typeName(t.info.TypeOf(name)))
			}
			if values != nil && values[i] != "nil" {
				text += t.write(name) + " = " + values[i] + ";"
			}
		}
	}
	return strings.TrimSuffix(text, ";")
}

// assigned notes that some globals may come to hold any function.
func (t *translator) assigned(targets ...ast.Expr) {
	for _, target := range targets {
		if name, ok := ast.Unparen(target).(*ast.Ident); ok && t.globals[t.info.Uses[name]] != nil {
			t.globals[t.info.Uses[name]].varies = true
		}
	}
}

func (t *translator) zero(name *ast.Ident, of ast.Expr) string {
	return fmt.Sprintf("{ var _zero %s; %s = _zero };", t.write(of), t.write(name))
}

func (t *translator) fresh() string {
	t.temporary++
	return fmt.Sprintf("_value%d", t.temporary)
}

// temporaries evaluates expressions into new variables. It returns the statements, and what stands for each value.
func (t *translator) temporaries(values []ast.Expr) (text string, names []string) {
	for _, value := range values {
		if known := t.info.Types[value]; known.IsNil() || known.Value != nil {
			names = append(names, t.write(value))
			continue
		}
		tuple, several := t.info.TypeOf(value).(*types.Tuple)
		own, assign := []string{t.fresh()}, " := "
		for len(own) < tuple.Len() {
			own = append(own, t.fresh())
		}
		// After v, ok := finds nothing, yaegi leaves v as it was the last time.
		if _, isCall := ast.Unparen(value).(*ast.CallExpr); several && !isCall {
			text += fmt.Sprintf("var %s %s; var %s bool;", own[0], t.typeName(tuple.At(0).Type()), own[1])
			assign = " = "
		}
		text, names = text+strings.Join(own, ", ")+assign+t.write(value)+";", append(names, own...)
	}
	return text, names
}
