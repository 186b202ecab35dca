//go:build ignore

// A command that evaluates several taggers. Try: race vote jec 2pknn by=mAP
package main

import "egsh"

func main() {
	egsh.Command("race", "evaluate each of some taggers", func(taggers []string, s egsh.Settings) {
		var rows [][]any
		for _, name := range taggers {
			result := egsh.Run("tagger %s; eval", name)[0]
			rows = append(rows, []any{name, result.Float(s.Text("by"))})
		}
		egsh.Table([]string{"tagger", s.Text("by")}, rows)
	}, egsh.Text("by", "F1", "the metric to show"))
}
