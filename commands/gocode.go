package commands

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"egsh/commands/result"
)

func init() {
	Builtins.Add(Command{
		Info: about("go", "run Go: the rest of the line, or a { } block"), Group: Shell,
		Usage: "CODE|{ CODE }",
		Help: "Variables, functions and types last, and a final expression is shown. Packages need no import: " +
			"much of the standard library, gonum's mat, stat and floats, and egsh. " +
			"egsh.Run runs commands and returns their rows. egsh.Data, Features, Points, WordPoints, Distances, " +
			"Graph, Scores and Rows copy what an object holds, " +
			"and PutFeatures and PutScores make objects. egsh.Feature, Kernel, Distance, LinkWeight, Tagger, " +
			"Metric and Command register new ones. " +
			"run FILE.go runs a file; docs/go.md has the rest.",
		Examples: []string{
			`go egsh.Data("").Words`, `go egsh.Run("eval")[0].Float("F1")`, "go { x := 2.0; math.Sqrt(x) }",
		},
		Run: func(ctx context.Context, c *Call) (*result.Output, error) {
			if strings.TrimSpace(c.Code.Text) == "" {
				return nil, errors.New("go takes some Go, as in go 1 + 1, or a { } block that opens on the same line")
			}
			return c.Host.RunGo(ctx, c.Code)
		},
	})
}

// IsGoFile reports whether a script is in Go, and not in the shell's language.
func IsGoFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".go") }

func runFile(ctx context.Context, c *Call) (*result.Output, error) {
	if !IsGoFile(c.Args[0]) {
		return nil, c.Host.RunFile(ctx, c.Args[0], c.Rest)
	}
	if len(c.Rest) > 0 {
		return nil, errors.New("a Go file takes no NAME=VALUE; let it register a command, which has settings")
	}
	return c.Host.RunGoFile(ctx, c.Args[0])
}
