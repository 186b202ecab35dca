package goeval

import (
	"fmt"
	"go/ast"
	"strings"
)

// valueSwitch picks the case with ifs, and switches on its number. Yaegi can overlook
// a case's later conditions, and changes the order of the cases to put the default last.
func (t *translator) valueSwitch(s *ast.SwitchStmt, label string) string {
	start, compare, chosen := t.optional(s.Init)+";", "", t.fresh()
	if s.Tag != nil {
		tag := t.fresh()
		start, compare = start+tag+" := "+t.write(s.Tag)+";", tag+" == "
	}
	var choice, cases string
	otherwise := -1
	for i, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			otherwise = i
		}
		for _, value := range t.each(clause.List) {
			if value != "nil" {
				value = "(" + value + ")"
			}
			choice += fmt.Sprintf("if %s%s { %s = %d } else ", compare, value, chosen, i)
		}
		cases += fmt.Sprintf("case %d: {}; %s", i, t.statements(clause.Body))
	}
	return fmt.Sprintf("{ %s %s := 0; %s { %[2]s = %[4]d }; %s switch %[2]s { %[6]s } }", start, chosen, choice,
		otherwise, label, cases)
}

// typeSwitch keeps the cases in order by putting the default last.
func (t *translator) typeSwitch(s *ast.TypeSwitchStmt, label string) string {
	var cases, otherwise string
	for _, clause := range s.Body.List {
		if clause := clause.(*ast.CaseClause); clause.List == nil {
			otherwise = "default:" + t.statements(clause.Body)
		} else {
			cases += "case " + strings.Join(t.each(clause.List), ", ") + ":" + t.statements(clause.Body)
		}
	}
	return "{" + t.optional(s.Init) + ";" + label + "switch " + t.splice(s.Assign) + "{" + cases + otherwise + "} }"
}
