package goeval

import (
	"go/ast"
	"go/types"
)

// refuseBoxing stops a value whose methods are interpreted from being kept in an any, which yaegi garbles.
// As the argument of a compiled function it is safe.
func (t *translator) refuseBoxing(n ast.Node) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		for i, value := range n.Rhs {
			t.flows(value, t.info.TypeOf(n.Lhs[i]))
		}
	case *ast.ValueSpec:
		for i, value := range n.Values {
			t.flows(value, t.info.TypeOf(n.Names[i]))
		}
	case *ast.FuncDecl:
		t.returns(n.Body, t.info.TypeOf(n.Name))
	case *ast.FuncLit:
		t.returns(n.Body, t.info.TypeOf(n))
	case *ast.CompositeLit:
		for i, element := range n.Elts {
			t.element(t.info.TypeOf(n), i, element)
		}
	case *ast.CallExpr:
		function := t.info.Types[n.Fun]
		if callee := t.callee(n); callee != nil && callee.Pkg() != nil && t.segments[callee.Pkg()] == nil {
			return
		}
		for i, arg := range n.Args {
			if signature, ok := function.Type.Underlying().(*types.Signature); ok && !function.IsType() {
				last := signature.Params().Len() - 1
				to := signature.Params().At(min(i, last)).Type()
				if list, ok := to.(*types.Slice); ok && signature.Variadic() && i >= last {
					to = list.Elem()
				}
				t.flows(arg, to)
			} else {
				t.flows(arg, function.Type)
			}
		}
	}
}

func (t *translator) returns(body *ast.BlockStmt, function types.Type) {
	signature, _ := function.(*types.Signature)
	ast.Inspect(body, func(n ast.Node) bool {
		if exit, ok := n.(*ast.ReturnStmt); ok && signature != nil {
			for i, value := range exit.Results {
				t.flows(value, signature.Results().At(i).Type())
			}
		}
		_, nested := n.(*ast.FuncLit)
		return !nested
	})
}

func (t *translator) element(container types.Type, i int, value ast.Expr) {
	pair, keyed := value.(*ast.KeyValueExpr)
	if keyed {
		value = pair.Value
	}
	switch container := container.Underlying().(type) {
	case *types.Struct:
		if keyed {
			t.flows(value, t.info.TypeOf(pair.Key))
		} else {
			t.flows(value, container.Field(i).Type())
		}
	case interface{ Elem() types.Type }:
		t.flows(value, container.Elem())
	}
}

func (t *translator) flows(value ast.Expr, to types.Type) {
	from := t.info.TypeOf(value)
	if pointer, ok := from.(*types.Pointer); ok {
		from = pointer.Elem()
	}
	named, ok := types.Unalias(from).(*types.Named)
	if !ok || to == nil || t.segments[named.Obj().Pkg()] == nil {
		return
	}
	hasMethods := types.NewMethodSet(named).Len()+named.NumMethods() > 0
	if box, ok := to.Underlying().(*types.Interface); ok && box.Empty() && hasMethods {
		t.fail(value, "in scripts, an any cannot hold a %s, which has methods; use that type, "+
			"or an interface with a method", named.Obj().Name())
	}
}
