package goeval

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

func (t *translator) optional(n ast.Node) string {
	if n == nil {
		return ""
	}
	return t.write(n)
}

// forLoop gives each iteration its own variables wherever a closure or pointer could tell.
func (t *translator) forLoop(s *ast.ForStmt, label string) string {
	start, condition, post := t.optional(s.Init), t.optional(s.Cond), t.optional(s.Post)
	if condition == "" {
		condition = "true"
	}
	var pointers, copies string
	if define, ok := s.Init.(*ast.AssignStmt); ok && define.Tok == token.DEFINE && t.mayEscape(s, define.Lhs) {
		for _, name := range t.each(define.Lhs) {
			if name != "_" {
				pointers += fmt.Sprintf("_last_%s := &%[1]s;", name)
				copies += fmt.Sprintf("%s := *_last_%[1]s; _last_%[1]s = &%[1]s;", name)
			}
		}
	}
	// Yaegi mistakes some forms of the header, so there is only this one.
	return fmt.Sprintf("{ %s; %s _first := true; %s for { %s %s %s if _first { _first = false } else { %s }; if !(%s) { break }; %s } }",
		start, pointers, label, t.mark(s), t.tick(), copies, post, condition, t.write(s.Body))
}

func (t *translator) mayEscape(loop ast.Node, variables []ast.Expr) bool {
	for _, variable := range variables {
		if _, plain := t.info.TypeOf(variable).(*types.Basic); !plain {
			return true
		}
	}
	return contains(loop, func(n ast.Node) bool {
		unary, ok := n.(*ast.UnaryExpr)
		_, closure := n.(*ast.FuncLit)
		return closure || ok && unary.Op == token.AND
	})
}

// rangeLoop copies the key and value into each iteration, and counts for yaegi, which cannot range over a number.
func (t *translator) rangeLoop(s *ast.RangeStmt, label string) string {
	var counters []string
	var copies string
	for i, variable := range []ast.Expr{s.Key, s.Value} {
		if variable != nil {
			counters = append(counters, []string{"_key", "_element"}[i])
			if name := t.write(variable); name != "_" {
				copies += fmt.Sprintf("%s %s %s;", name, s.Tok, counters[i])
			}
		}
	}
	if s.Tok == token.ASSIGN {
		t.assigned(s.Key, s.Value)
	}
	body := t.tick() + copies + t.write(s.Body)
	over := t.info.TypeOf(s.X)
	if basic, ok := over.Underlying().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 {
		return fmt.Sprintf("{ _end := %s; %s for _key := %s; _key < _end; _key++ { %s } }", t.write(s.X), label, t.convert(over, "0"), body)
	}
	if counters == nil {
		counters = []string{"_key"}
	}
	return fmt.Sprintf("{ _all := %s; %s for %s := range _all { %s } }", t.write(s.X), label, strings.Join(counters, ", "), body)
}
