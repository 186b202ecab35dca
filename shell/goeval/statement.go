package goeval

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// mark returns the statement that records a node's line, after a comment that gives yaegi's errors that line too.
func (t *translator) mark(n ast.Node) string {
	line := t.files.Position(n.Pos()).Line
	t.places = append(t.places, t.placeOf(line))
	return fmt.Sprintf("\n//line _.go:%d:1\n_at = %d;", line, len(t.places)-1)
}

// tick returns the statement by which a loop notices Ctrl-C.
func (t *translator) tick() string {
	return "if len(_stop) > 0 { " + t.rt + ".Poll() };"
}

func (t *translator) statements(list []ast.Stmt) string {
	var text strings.Builder
	for _, s := range list {
		text.WriteString(t.mark(s))
		if _, nested := s.(*ast.BlockStmt); !nested &&
			contains(s, func(n ast.Node) bool { return t.builtin(n) == "recover" }) {
			text.WriteString(t.rt + ".Forgive();")
		}
		if t.isExperiment(s) {
			text.WriteString("if !" + t.rt + ".Skip() {" + t.write(s) + "}\n")
		} else {
			text.WriteString(t.write(s) + "\n")
		}
	}
	return text.String()
}

func (t *translator) statement(s ast.Stmt, label string) string {
	switch s := s.(type) {
	case *ast.BlockStmt:
		return label + "{" + t.statements(s.List) + "}"
	case *ast.ExprStmt:
		return label + t.expressionStatement(s)
	case *ast.IfStmt:
		text := "if " + t.write(s.Cond) + t.write(s.Body)
		if s.Else != nil {
			text += " else {" + t.mark(s.Else) + t.write(s.Else) + "}"
		}
		return label + "{" + t.optional(s.Init) + ";" + text + "}"
	case *ast.SwitchStmt:
		return t.valueSwitch(s, label)
	case *ast.TypeSwitchStmt:
		return t.typeSwitch(s, label)
	case *ast.LabeledStmt:
		// A loop's own label ends up inside a block, where goto cannot reach.
		return label + "_goto_" + s.Label.Name + ":" + t.mark(s) + t.statement(s.Stmt, s.Label.Name+":")
	case *ast.ForStmt:
		return t.forLoop(s, label)
	case *ast.RangeStmt:
		return t.rangeLoop(s, label)
	case *ast.BranchStmt:
		if s.Tok == token.GOTO {
			return label + t.tick() + "goto _goto_" + s.Label.Name
		}
		return label + t.source(s)
	case *ast.DeclStmt:
		return label + t.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			return label + t.assignment(s)
		}
	case *ast.DeferStmt:
		t.needsEnd(s)
		return label + t.deferred(s.Call)
	case *ast.ReturnStmt:
		// Yaegi stores each result as soon as it has it, though the next may read the old one.
		if t.needsEnd(s); len(s.Results) > 1 {
			text, values := t.temporaries(s.Results)
			return label + text + "return " + strings.Join(values, ", ")
		}
	}
	return label + t.splice(s)
}

// needsEnd refuses a return or defer that would act at the end of its segment, and not of its script.
func (t *translator) needsEnd(s ast.Stmt) {
	if t.function == nil && !t.last {
		t.fail(s, "outside a function, return and defer must come after the last declaration")
	}
}

// deferred evaluates the arguments at once, which yaegi would leave until the call.
func (t *translator) deferred(call *ast.CallExpr) string {
	if literal, ok := call.Fun.(*ast.FuncLit); ok {
		text, args := t.temporaries(call.Args)
		return "{" + text + "defer func" + t.signatureAndBody(literal.Type, literal.Body) + arguments(call, args) + "}"
	}
	text, args := t.temporaries(call.Args)
	method, _ := call.Fun.(*ast.SelectorExpr)
	if _, isVariable := t.callee(call).(*types.Var); isVariable || method != nil && t.copiesReceiver(method) {
		first, function := t.temporaries([]ast.Expr{call.Fun})
		return "{" + first + text + "defer " + function[0] + arguments(call, args) + "}"
	}
	return "{" + text + "defer " + t.call(call, args) + "}"
}

func (t *translator) expressionStatement(s *ast.ExprStmt) string {
	if call, ok := s.X.(*ast.CallExpr); ok {
		if text, passes := t.passCallback(call); passes {
			return text
		}
		if function := t.callee(call); function != nil && function.Pkg() != nil && function.Pkg().Path() == "fmt" &&
			(strings.HasPrefix(function.Name(), "Print") || strings.HasPrefix(function.Name(), "Fprint")) {
			return t.write(s.X) // Nobody wants the count of bytes.
		}
	}
	if s != t.shown() || t.info.Types[s.X].IsVoid() {
		return t.write(s.X)
	}
	last := t.info.TypeOf(s.X)
	if tuple, ok := last.(*types.Tuple); ok {
		last = tuple.At(tuple.Len() - 1).Type()
	}
	_, isCall := s.X.(*ast.CallExpr)
	text, values := t.temporaries([]ast.Expr{s.X})
	return fmt.Sprintf("%s%s.Show(%t, %s)", text, t.rt, isCall && last == types.Universe.Lookup("error").Type(),
		strings.Join(values, ", "))
}
