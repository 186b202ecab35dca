package goeval

import (
	"context"
	"errors"
	"go/ast"
	"go/types"
	"slices"

	"egsh/commands/session"
)

// Replay runs a script for its variables and callbacks. It passes over the script's
// experiments, unless the script then fails or needs what they would have done.
func (in *Interpreter) Replay(ctx context.Context, source session.Snippet) error {
	var lean leanRun
	err := in.runScript(ctx, source, &lean)
	if err != nil && lean.skipped && ctx.Err() == nil {
		return in.Run(ctx, source)
	}
	return err
}

type leanRun struct{ skipped bool }

// skip reports whether to pass over an experiment.
func (m *machine) skip() bool {
	if m.turn.lean != nil {
		m.turn.lean.skipped = true
	}
	return m.turn.lean != nil
}

// NeedExperiments comes before a script reads the shell. It halts a replay that has passed over some,
// to start it again.
func (m *machine) NeedExperiments() {
	if lean := m.turn.lean; lean != nil && lean.skipped {
		m.Halt(errors.New("the script reads what its commands made"))
	}
}

// showing has, by package, the functions that change none of a script's variables.
var showing = map[string][]string{
	HostPath: {"Run", "Rows", "Show", "Table", "Float", "Text"},
	"fmt":    {"Print", "Printf", "Println", "Sprint", "Sprintf"},
	"log":    {"Print", "Printf", "Println"},
}

// isExperiment reports whether a statement runs commands or reads their rows, and at most shows them.
func (t *translator) isExperiment(s ast.Stmt) (runs bool) {
	if _, ok := s.(*ast.ExprStmt); !ok {
		return false
	}
	for n := range ast.Preorder(s) {
		call, ok := n.(*ast.CallExpr)
		if !ok || t.info.Types[call.Fun].IsType() ||
			slices.Contains([]string{"len", "print", "println"}, t.builtin(call)) {
			continue
		}
		function, ok := t.callee(call).(*types.Func)
		if !ok || function.Pkg() == nil || !slices.Contains(showing[shortPath(function.Pkg())], function.Name()) {
			return false
		}
		runs = runs || function.Name() == "Run" || function.Name() == "Rows"
	}
	return runs
}

// shortPath gives the host's types, which reflection knows by their real path, that of its functions.
func shortPath(pkg *types.Package) string {
	if pkg.Name() == HostPath {
		return HostPath
	}
	return pkg.Path()
}
