package goeval

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A recipe is all that some code's behaviour depends on, as far as its text tells.
type recipe struct {
	script   *Script
	text     string
	globals  []*global
	captured []*types.Var // of enclosing functions
	unknown  string       // what else it depends on, if anything
}

// recipeOf reads the recipe of a function, or of a type and its methods.
func (t *translator) recipeOf(nodes ...ast.Node) *recipe {
	r := &recipe{script: t.script}
	use := func(g *global) {
		if !slices.Contains(r.globals, g) {
			r.globals = append(r.globals, g)
		}
	}
	// A value's methods may be called without being named, so the types of all values count.
	typesOf := func(pkg *types.Package) string {
		if home := t.segments[pkg]; home != nil {
			for _, g := range home.types {
				use(g)
			}
		}
		return pkg.Path()
	}
	for _, root := range nodes {
		r.text += t.source(root)
		for n := range ast.Preorder(root) {
			name, ok := n.(*ast.Ident)
			if !ok || t.info.Uses[name] == nil {
				continue
			}
			object := t.info.Uses[name]
			r.text += "\n" + types.ObjectString(object, typesOf)
			variable, _ := object.(*types.Var)
			switch outside := object.Pos() < root.Pos() || object.Pos() >= root.End(); {
			case t.globals[object] != nil:
				use(t.globals[object])
			case variable != nil && !variable.IsField() && variable.Pkg() == t.pkg && outside &&
				!slices.Contains(r.captured, variable):
				r.captured = append(r.captured, variable)
			case readsWorld(object):
				r.unknown = "it uses " + object.Pkg().Name() + "." + object.Name()
			}
			if c, ok := object.(*types.Const); ok {
				r.text += c.Val().ExactString()
			}
		}
	}
	return r
}

// HostPath is the package whose functions may keep a callback, and then Claim it.
const HostPath = "egsh"

// passCallback writes a call that gives the host a function, with that function's recipe sent ahead of it.
func (t *translator) passCallback(call *ast.CallExpr) (text string, ok bool) {
	function := t.callee(call)
	if function == nil || function.Pkg() == nil || function.Pkg().Path() != HostPath {
		return "", false
	}
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool {
		_, ok := t.info.TypeOf(arg).(*types.Signature)
		return ok
	})
	if i < 0 {
		return "", false
	}
	args, r := t.each(call.Args), t.recipeOf(call.Args[i])
	name, _ := call.Args[i].(*ast.Ident)
	if g := t.globals[t.info.Uses[name]]; g != nil {
		g.called, args[i] = true, t.forward(g.name, t.info.TypeOf(name).(*types.Signature))
	} else if _, literal := call.Args[i].(*ast.FuncLit); !literal {
		r.unknown = "its function is neither written in place nor a global one"
	}
	var captured []string
	for _, variable := range r.captured {
		captured = append(captured, "&"+localName(variable.Name()))
	}
	t.recipes = append(t.recipes, r)
	return fmt.Sprintf("%s.Pass(%d, func() []interface{} { return []interface{}{%s} }); %s",
		t.rt, len(t.recipes)-1, strings.Join(captured, ", "), t.call(call, args)), true
}

// forward writes a function that calls whichever function a global holds at the time.
func (t *translator) forward(name string, signature *types.Signature) string {
	var parameters, args []string
	for parameter := range signature.Params().Variables() {
		args = append(args, fmt.Sprintf("_arg%d", len(args)))
		parameters = append(parameters, args[len(args)-1]+" "+t.typeName(parameter.Type()))
	}
	head, call := "func("+strings.Join(parameters, ", ")+") ", name+"("+strings.Join(args, ", ")+")"
	if signature.Results().Len() == 0 {
		return head + "{ " + call + " }"
	}
	return head + t.typeName(signature.Results()) + " { return " + call + " }"
}
