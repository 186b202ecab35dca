package goeval

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"egsh/commands/session"
)

func TestRunsAsTheCompilerDoes(t *testing.T) {
	for _, name := range []string{"statements", "values"} {
		t.Run(name, func(t *testing.T) { compareWithCompiler(t, "testdata/"+name+"/main.go") })
	}
}

func compareWithCompiler(t *testing.T, path string) {
	compiled, err := exec.CommandContext(t.Context(), "go", "run", path).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, compiled)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := New(&out, os.Stderr, nil, nil).Run(t.Context(),
		session.Snippet{File: path, Line: 1, Text: string(text)}); err != nil {
		t.Error(err)
	}
	got, want := strings.Split(out.String(), "\n"), strings.Split(string(compiled), "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("line %d:\ninterpreted %s\ncompiled    %s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d lines interpreted, and %d compiled", len(got), len(want))
	}
}
