package commands

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/engine/method/setting"
)

func init() {
	Builtins.Add(Command{
		Info: about("assert", "stop unless the last result meets a condition"), Group: Experiments,
		Usage: "COLUMN OP VALUE", MaxArgs: Any,
		Help: "OP is one of >=, <=, >, <, == and !=. Every row of the last table must meet it, unrounded. " +
			"If that table has no such column, the last result of eval is checked.",
		Examples: []string{"eval; assert F1 >= 20", "load demo; assert words > 25"},
		Takes:    func(c *Call) []string { return c.Session.Methods.Metrics.Names() },
		More:     noSpecs, Run: assert,
	})
}

var condition = regexp.MustCompile(`^([^<>=!]+?)\s*(>=|<=|==|!=|=|>|<)\s*([^<>=]+)$`)

func assert(_ context.Context, c *Call) (*result.Output, error) {
	parts := condition.FindStringSubmatch(strings.Join(c.Words, " "))
	if parts == nil {
		return nil, errors.New("assert takes one condition, such as F1 >= 38")
	}
	name, op, wanted := parts[1], parts[2], parts[3]
	t, err := lastTableWith(c.Session, name)
	if err != nil {
		return nil, err
	}
	for _, row := range t.Rows {
		cell := row[t.Index(name)]
		holds, err := meets(cell, op, wanted)
		if err != nil {
			return nil, err
		}
		if !holds {
			return nil, fmt.Errorf("assert %s %s %s failed: %[1]s is %[4]s", name, op, wanted,
				result.Column{Format: "%.6g"}.Text(cell))
		}
	}
	return nil, nil
}

func lastTableWith(s *session.Session, column string) (*result.Table, error) {
	var tables []*result.Table
	if n := len(s.Tables); n > 0 {
		tables = append(tables, s.Tables[n-1].Table)
	}
	if n := len(s.Results); n > 0 {
		tables = append(tables, session.ResultsTable(s.Results[n-1:]))
	}
	var known []string
	for _, t := range tables {
		if t.Index(column) >= 0 {
			if len(t.Rows) == 0 {
				return nil, errors.New("the last result has no rows to check")
			}
			return t, nil
		}
		known = append(known, t.Names()...)
	}
	return nil, fmt.Errorf("the last result has no column %q%s", column, setting.Suggest(column, known))
}

func meets(cell any, op, wanted string) (bool, error) {
	value, isNumber := result.Number(cell)
	bound, err := strconv.ParseFloat(wanted, 64)
	if !isNumber || err != nil {
		if op != "==" && op != "=" && op != "!=" {
			return false, fmt.Errorf("%s %s %s does not compare two numbers", result.Column{}.Text(cell), op, wanted)
		}
		return (fmt.Sprint(cell) == wanted) == (op != "!="), nil
	}
	return map[string]bool{">=": value >= bound, "<=": value <= bound, ">": value > bound, "<": value < bound,
		"==": value == bound, "=": value == bound, "!=": value != bound}[op], nil
}
