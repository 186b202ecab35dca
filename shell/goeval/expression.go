package goeval

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// write translates any node.
func (t *translator) write(n ast.Node) string {
	if e, ok := n.(ast.Expr); ok && t.info.Types[e].Value != nil {
		return t.constant(t.info.Types[e])
	}
	switch n := n.(type) {
	case ast.Stmt:
		return t.statement(n, "")
	case *ast.Ident:
		return t.ident(n)
	case *ast.SelectorExpr:
		if instance, generic := t.info.Instances[n.Sel]; generic {
			return t.instance(n, instance.TypeArgs)
		}
		if t.copiesReceiver(n) {
			return fmt.Sprintf("func() %s { _copy := %s; return _copy.%s }()", t.typeName(t.info.TypeOf(n)),
				t.write(n.X), n.Sel.Name)
		}
	case *ast.IndexExpr:
		if _, instantiates := t.info.TypeOf(n.X).(*types.Signature); instantiates {
			return t.write(n.X)
		}
	case *ast.FuncLit:
		literal := "func" + t.signatureAndBody(n.Type, n.Body)
		if t.hasDefers {
			// Yaegi deadlocks if deferred code calls a closure of the same frame, so the closure gets another.
			return fmt.Sprintf("func() %s { return %s }()", t.typeName(t.info.TypeOf(n)), literal)
		}
		return literal
	case *ast.CompositeLit:
		t.plainIndices(n)
	case *ast.CallExpr:
		return t.call(n, t.each(n.Args))
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			t.assigned(n.X)
		}
	case *ast.BinaryExpr:
		if n.Op == token.SHL || n.Op == token.SHR {
			return "(" + t.convert(t.info.TypeOf(n), t.write(n.X)) + n.Op.String() + t.write(n.Y) + ")"
		}
	}
	return t.splice(n)
}

// copiesReceiver reports whether x.Method, as a value, must keep x as it is now. Yaegi reads x at each call.
func (t *translator) copiesReceiver(n *ast.SelectorExpr) bool {
	method, ok := t.info.Uses[n.Sel].(*types.Func)
	if !ok || t.segments[method.Pkg()] == nil || !t.info.Types[n.X].IsValue() {
		return false
	}
	_, wantsPointer := method.Signature().Recv().Type().(*types.Pointer)
	_, isPointer := t.info.TypeOf(n.X).(*types.Pointer)
	return isPointer || !wantsPointer
}

// plainIndices makes an int of each index in an array or slice literal, as yaegi needs.
func (t *translator) plainIndices(literal *ast.CompositeLit) {
	if _, isMap := t.info.TypeOf(literal).Underlying().(*types.Map); isMap {
		return
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && t.info.Types[pair.Key].Value != nil {
			index := t.info.Types[pair.Key]
			index.Type = types.Typ[types.Int]
			t.info.Types[pair.Key] = index
		}
	}
}

func (t *translator) between(from, to token.Pos) string {
	file := t.files.File(from)
	return t.text[file.Offset(from):file.Offset(to)]
}

func (t *translator) source(n ast.Node) string { return t.between(n.Pos(), n.End()) }

// splice copies a node's text with each of its children translated.
func (t *translator) splice(parent ast.Node) string {
	var text strings.Builder
	at := parent.Pos()
	ast.Inspect(parent, func(n ast.Node) bool {
		if n != nil && n != parent {
			text.WriteString(t.between(at, n.Pos()) + t.write(n))
			at = n.End()
		}
		return n == parent
	})
	return text.String() + t.between(at, parent.End())
}

func (t *translator) each(list []ast.Expr) []string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = t.write(e)
	}
	return texts
}

func (t *translator) ident(n *ast.Ident) string {
	object := t.info.ObjectOf(n)
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		embedded := field.Type()
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = pointer.Elem()
		}
		if named, ok := embedded.(interface{ Obj() *types.TypeName }); ok {
			object = named.Obj()
		}
	}
	if g := t.globals[object]; g != nil && t.function != nil {
		g.called = true
	}
	switch object := object.(type) {
	case *types.PkgName:
		return t.packages.alias(object.Imported().Path())
	case *types.TypeName:
		if home := t.segments[object.Pkg()]; home != nil {
			return home.prefix + n.Name
		}
	}
	if g := t.globals[object]; g != nil {
		return g.name
	}
	if variable, ok := object.(*types.Var); object == nil || ok && !variable.IsField() {
		return localName(n.Name)
	}
	return n.Name
}

// localName stops a variable named len or int from hiding what translated code means by it.
func localName(name string) string {
	if types.Universe.Lookup(name) != nil {
		return "_" + name
	}
	return name
}

var qualified = regexp.MustCompile(`(Script\d+_)\.`)

func (t *translator) typeName(of types.Type) string {
	return qualified.ReplaceAllString(types.TypeString(types.Default(of), func(pkg *types.Package) string {
		if home := t.segments[pkg]; home != nil {
			return home.prefix
		}
		return t.packages.alias(pkg.Path())
	}), "$1")
}

func (t *translator) convert(to types.Type, text string) string {
	return t.typeName(to) + "(" + text + ")"
}

// constant writes the value and type that the checker found, since yaegi has its own ideas of both.
func (t *translator) constant(c types.TypeAndValue) string {
	decimal := func(v constant.Value) string {
		x, _ := constant.Float64Val(v)
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	basic, _ := c.Type.Underlying().(*types.Basic)
	text := c.Value.ExactString()
	switch {
	case basic == nil:
	case basic.Info()&types.IsFloat != 0:
		text = decimal(c.Value)
	case basic.Info()&types.IsComplex != 0:
		text = decimal(constant.Real(c.Value)) + " + " + decimal(constant.Imag(c.Value)) + "i"
	case basic.Info()&types.IsInteger != 0:
		text = constant.ToInt(c.Value).ExactString()
	}
	if name := t.typeName(c.Type); name != "int" && name != "string" && name != "bool" {
		return name + "(" + text + ")"
	}
	if text[0] == '-' {
		return "(" + text + ")"
	}
	return text
}

// callee returns the named function or built-in that is called, or nil.
func (t *translator) callee(call *ast.CallExpr) types.Object {
	switch function := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return t.info.Uses[function]
	case *ast.SelectorExpr:
		return t.info.Uses[function.Sel]
	}
	return nil
}

func (t *translator) builtin(n ast.Node) string {
	if call, ok := n.(*ast.CallExpr); ok {
		if builtin, ok := t.callee(call).(*types.Builtin); ok {
			return builtin.Name()
		}
	}
	return ""
}

// call writes a call with the given arguments.
func (t *translator) call(n *ast.CallExpr, args []string) string {
	switch name := t.builtin(n); name {
	case "min", "max":
		return t.extreme(name, t.info.TypeOf(n), args)
	case "clear":
		return t.rt + ".Clear(" + args[0] + ")"
	case "append":
		// Yaegi would spread a slice that is meant as one element.
		if slice := t.info.TypeOf(n); !n.Ellipsis.IsValid() &&
			types.IsInterface(slice.Underlying().(*types.Slice).Elem()) {
			return fmt.Sprintf("append(%s, %s{%s}...)", args[0], t.typeName(slice), strings.Join(args[1:], ", "))
		}
	case "make":
		if slice, ok := t.info.TypeOf(n).Underlying().(*types.Slice); ok {
			size := types.SizesFor("gc", runtime.GOARCH).Sizeof(slice.Elem())
			args[len(args)-1] = fmt.Sprintf("%s.Room(int(%s), %d)", t.rt, args[len(args)-1], size)
		}
	}
	if method, ok := n.Fun.(*ast.SelectorExpr); ok && t.copiesReceiver(method) {
		return t.splice(method) + arguments(n, args)
	}
	return t.write(n.Fun) + arguments(n, args)
}

func arguments(n *ast.CallExpr, args []string) string {
	if n.Ellipsis.IsValid() {
		return "(" + strings.Join(args, ", ") + "...)"
	}
	return "(" + strings.Join(args, ", ") + ")"
}

// extreme writes min or max, which yaegi lacks, as calls of a helper for the type.
func (t *translator) extreme(name string, result types.Type, args []string) string {
	basic := result.Underlying()
	helper := "_" + name + "_" + t.typeName(basic)
	if !t.helpers[helper] {
		beats := map[string]string{"min": "<", "max": ">"}[name]
		declare(t.yaegi, fmt.Sprintf("func %s(a, b %s) %[2]s { if a %s b || a != a { return a }; return b }", helper,
			t.typeName(basic), beats))
		t.helpers[helper] = true
	}
	text := t.convert(basic, args[0])
	for _, arg := range args[1:] {
		text = helper + "(" + text + ", " + t.convert(basic, arg) + ")"
	}
	return t.convert(result, text)
}
