//go:build unix

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"egsh/commands/result"
)

// tour uses every command that does work, in an order in which each has what it needs. DATA and DIR are filled in.
var tour = []string{
	"load DATA", "extract lbp rgb", "fit kcca", "tagger 2pknn", "annotate 42", "annotate 43", "neighbours 42",
	"explain 42", "search sky", "show 42", "first = eval", "set m=2", "second = eval", "compare first second",
	"results", "audit", "eval split=val", "info projection", "lin = fit cca", "graph", "rwr", "link sky clouds 0.5",
	"sweep gamma=0:1:0.25 split=test", "tune c=0.5,0.7", "plot sweep DIR/sweep.png", "published egcap2",
	"export results DIR/results.tex", "export features DIR/features.npy", "import DIR/features.npy", "extract lbp",
	"report DIR/report.html", "ls", "use kcca1", "rm lin", "save DIR/work.zip", "open DIR/work.zip", "split", "help",
}

// everyCommand times the tour through each interface, in milliseconds, on the demo and on Corel5k.
func everyCommand() *result.Table {
	needs("corel5k")
	dir := must(os.MkdirTemp("", "egsh-bench"))
	defer os.RemoveAll(dir)
	t := result.NewTable("command")
	var columns [][]float64
	for _, dataset := range []string{"demo", "corel5k"} {
		for _, run := range []func([]string) []float64{atPrompt, fromScript, fromGo} {
			columns = append(columns, run(filledIn(tour, dataset, dir)))
		}
		for _, way := range []string{"prompt", "script", "Go"} {
			t.Columns = append(t.Columns, result.Column{Name: dataset + " " + way, Format: "%.1f"})
		}
	}
	for i, command := range tour {
		row := []any{strings.ReplaceAll(command, "DIR/", "")}
		for _, column := range columns {
			row = append(row, 1000*column[i])
		}
		t.Add(row...)
	}
	return t
}

func fromScript(commands []string) (seconds []float64) {
	_, lines := runEgsh(strings.Join(commands, "\n"))
	for _, l := range lines {
		seconds = append(seconds, l.Seconds)
	}
	return seconds
}

func fromGo(commands []string) []float64 {
	calls := []string{"go 0"} // The interpreter starts here.
	for _, command := range commands {
		calls = append(calls, fmt.Sprintf("go _ = egsh.Run(%s)", strconv.Quote(command)))
	}
	return fromScript(calls)[1:]
}

func atPrompt(commands []string) (seconds []float64) {
	p := startPrompt()
	defer p.quit()
	for _, command := range commands {
		seconds = append(seconds, p.enter(command).seconds)
	}
	return seconds
}
