package goeval

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func (t *translator) optional(n ast.Node) string {
	if n == nil {
		return ""
	}
	return t.write(n)
}

// forLoop leaves a plain counting loop to yaegi. That mistakes other forms of the header, and gives each
// iteration its own copy of only the first variable, so the rest are written out.
func (t *translator) forLoop(s *ast.ForStmt, label string) string {
	start, condition, post := t.optional(s.Init), t.optional(s.Cond), t.optional(s.Post)
	var variables []string
	if define, ok := s.Init.(*ast.AssignStmt); ok && define.Tok == token.DEFINE {
		variables = slices.DeleteFunc(t.each(define.Lhs), func(name string) bool { return name == "_" })
	}
	_, counts := s.Post.(*ast.IncDecStmt)
	if counts && len(variables) == 1 && s.Cond != nil && !strings.Contains(start, ";") {
		return fmt.Sprintf("%s for %s; %s; %s { %s %s %s }",
			label, start, condition, post, t.tick(), t.write(s.Body), t.mark(s))
	}
	var pointers, copies string
	for _, name := range variables {
		pointers += fmt.Sprintf("_last_%s := &%[1]s;", name)
		copies += fmt.Sprintf("%s := *_last_%[1]s; _last_%[1]s = &%[1]s;", name)
	}
	step := fmt.Sprintf("if _first { _first = false } else { %s }; if !(%s) { break };", post,
		cmp.Or(condition, "true"))
	return fmt.Sprintf("{ %s; %s _first := true; %s for { %s %s } }",
		start, pointers, label, t.mark(s)+t.tick()+copies+step, t.write(s.Body))
}

// rangeLoop names the key and value itself, since yaegi cannot assign them to variables that exist.
// It ranges over no integer type but int.
func (t *translator) rangeLoop(s *ast.RangeStmt, label string) string {
	over, values, names := t.write(s.X), []string{"_key", "_element"}, "_key"
	if basic, ok := t.info.TypeOf(s.X).Underlying().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 {
		over, values[0] = "int("+over+")", t.convert(t.info.TypeOf(s.X), "_key")
	}
	if s.Value != nil {
		names += ", _element"
	}
	body := t.tick()
	for i, variable := range []ast.Expr{s.Key, s.Value} {
		if variable != nil && t.write(variable) != "_" {
			body += fmt.Sprintf("%s %s %s;", t.write(variable), s.Tok, values[i])
		}
	}
	if s.Tok == token.ASSIGN {
		t.assigned(s.Key, s.Value)
	}
	return fmt.Sprintf("{ _all := %s; %s for %s := range _all { %s %s } }", over, label, names, body, t.write(s.Body))
}
