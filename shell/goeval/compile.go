package goeval

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

// A translator writes one segment as the Go that yaegi runs.
type translator struct {
	*Interpreter
	*segment
	rt        string        // the alias of the runtime package
	function  *ast.FuncType // the one being written, or nil among a script's own statements
	hasDefers bool          // in that function
	temporary int           // how many it has made
	err       error
}

func (t *translator) fail(n ast.Node, format string, args ...any) string {
	if t.err == nil {
		t.err = t.faultAt(t.segment, n.Pos(), fmt.Sprintf(format, args...))
	}
	return ""
}

// compile declares a segment's types and variables in yaegi, and returns the function that does the rest.
func (in *Interpreter) compile(s *segment) (run func(), err error) {
	t := &translator{Interpreter: in, segment: s, rt: in.packages.alias(runtimePath)}
	for n := range ast.Preorder(s.file) {
		t.refuseBoxing(n)
	}
	var declared, body string
	if s.kind == statements {
		t.hasDefers = hasDefers(s.body())
		body = t.statements(s.body().Body.List)
	} else {
		declared, body = t.declarations()
	}
	for _, object := range s.fresh {
		declared += fmt.Sprintf("\nvar %[1]s %[2]s\nfunc Address%[1]s() interface{} { return &%[1]s }",
			in.globals[object].name, t.typeName(object.Type()))
	}
	if t.err != nil {
		return nil, t.err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = s.beyondYaegi(err)
		}
	}()
	if _, err := in.yaegi.Eval(fmt.Sprintf("package main\n%s\nfunc Run%s() {%s%s}", declared, s.prefix, t.prologue(),
		body)); err != nil {
		return nil, err
	}
	for _, object := range s.fresh {
		g := in.globals[object]
		g.address = declare(in.yaegi, "Address"+g.name).Interface().(func() any)
	}
	return declare(in.yaegi, "Run"+s.prefix).Interface().(func()), nil
}

var (
	yaegiPlace  = regexp.MustCompile(`^(?:\S*?:)??(\d+):\d+: `)
	yaegiPrefix = regexp.MustCompile(`(main\.)?Script\d+_`)
)

// beyondYaegi reports valid Go that yaegi failed to compile.
func (s *segment) beyondYaegi(err error) error {
	line, message := 1, err.Error()
	if match := yaegiPlace.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	return s.placeOf(line).fault(errors.New("this is valid Go, but the interpreter cannot run it; " +
		"try simpler steps (" + yaegiPrefix.ReplaceAllString(message, "") + ")"))
}

// declarations returns the types and methods, and the statements that set up the functions and variables.
// A function is a variable, so that it can be defined again.
func (t *translator) declarations() (declared, body string) {
	var inits, main string
	methods := map[*global][]ast.Node{}
	for _, decl := range t.file.Decls {
		switch decl := decl.(type) {
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					declared += "\ntype " + t.write(spec)
					g := t.globals[t.info.Defs[spec.Name]]
					methods[g] = append(methods[g], spec)
				}
				if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR && spec.Values == nil {
					for _, name := range spec.Names {
						body += t.zero(name, spec.Type) + t.define(name, nil)
					}
				}
			}
		case *ast.FuncDecl:
			function := t.signatureAndBody(decl.Type, decl.Body)
			switch name := t.write(decl.Name); {
			case decl.Recv != nil:
				declared += "\nfunc " + t.parameters(decl.Recv) + name + function
				receiver := t.info.Defs[decl.Name].(*types.Func).Signature().Recv().Type()
				if pointer, ok := receiver.(*types.Pointer); ok {
					receiver = pointer.Elem()
				}
				g := t.globals[types.Unalias(receiver).(*types.Named).Obj()]
				methods[g] = append(methods[g], decl)
			case name == "init":
				inits += "func" + function + "();"
			case name != "_":
				body += name + " = func" + function + ";" + t.define(decl.Name, decl)
				if decl.Name.Name == "main" && t.kind == wholeFile {
					main = name + "();"
				}
			}
		}
	}
	for g, nodes := range methods {
		if g != nil {
			g.code = t.recipeOf(nodes...)
		}
	}
	return declared, body + t.initialisers() + inits + main
}

func (t *translator) initialisers() (body string) {
	names := map[types.Object]*ast.Ident{}
	for ident, object := range t.info.Defs {
		names[object] = ident
	}
	for _, initialiser := range t.info.InitOrder {
		assignment := &ast.AssignStmt{Tok: token.DEFINE, Rhs: []ast.Expr{initialiser.Rhs}}
		for _, variable := range initialiser.Lhs {
			assignment.Lhs = append(assignment.Lhs, names[variable])
		}
		body += t.mark(initialiser.Rhs) + t.assignment(assignment) + ";"
	}
	return body
}

// define returns the statement that records the source of the function that a global now holds, or that none is known.
func (t *translator) define(name *ast.Ident, code ast.Node) string {
	g := t.globals[t.info.ObjectOf(name)]
	if g == nil {
		return ""
	}
	var r *recipe
	if code != nil {
		r = t.recipeOf(code)
	}
	t.definitions = append(t.definitions, func() { g.code = r })
	return fmt.Sprintf("%s.Define(%d);", t.rt, len(t.definitions)-1)
}

func (t *translator) prologue() string { return t.rt + ".Enter(); defer " + t.rt + ".Leave();" }

func (t *translator) signatureAndBody(signature *ast.FuncType, body *ast.BlockStmt) string {
	outer, outerDefers := t.function, t.hasDefers
	defer func() { t.function, t.hasDefers = outer, outerDefers }()
	t.function, t.hasDefers = signature, outerDefers || hasDefers(body)
	text, zeroes := t.parameters(signature.Params), ""
	if signature.Results != nil {
		text += " " + t.write(signature.Results)
		// In yaegi a named result starts as whatever the caller last had there.
		for _, field := range signature.Results.List {
			for _, name := range field.Names {
				zeroes += t.zero(name, field.Type)
			}
		}
	}
	return text + " {" + t.prologue() + zeroes + t.statements(body.List) + "}"
}

// parameters names each one, since yaegi puts an unnamed one in another variable's place.
func (t *translator) parameters(list *ast.FieldList) string {
	var all []string
	for _, field := range list.List {
		for i := range max(len(field.Names), 1) {
			name := t.fresh()
			if field.Names != nil && field.Names[i].Name != "_" {
				name = t.write(field.Names[i])
			}
			all = append(all, name+" "+t.write(field.Type))
		}
	}
	return "(" + strings.Join(all, ", ") + ")"
}

func hasDefers(root ast.Node) bool {
	return contains(root, func(n ast.Node) bool { _, ok := n.(*ast.DeferStmt); return ok })
}

func contains(root ast.Node, match func(ast.Node) bool) bool {
	for n := range ast.Preorder(root) {
		if match(n) {
			return true
		}
	}
	return false
}
