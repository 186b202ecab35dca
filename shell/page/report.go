package page

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"egsh/commands/result"
)

var (
	//go:embed report.css
	reportStyle string
	//go:embed sort.js
	sortScript string
)

// A Report is some work as one page.
type Report struct {
	// Title, if empty, is a heading that the cells start with, or else Name.
	Title, Name string
	// Failure is the error that stopped the work, if one did.
	Failure string
	Cells   []Cell
}

// A Cell is prose, a command with what came of it, or both.
type Cell struct {
	// Prose is paragraphs between empty lines. A line that starts with # is a heading,
	// an indented one keeps its layout, and `code` goes between backquotes.
	Prose  string
	Source string
	Notes  []string
	Result *result.Output
}

type blockView struct {
	Kind  string   // "heading", "verbatim" or "paragraph"
	Spans []string // text and code in turn
}

type reportCellView struct {
	Cell
	Blocks []blockView
	View   *resultView
}

// Write writes the report as a page that needs no other file.
func (r Report) Write(ctx context.Context, w io.Writer) (err error) {
	cells := make([]reportCellView, len(r.Cells))
	for i, cell := range r.Cells {
		if cells[i] = (reportCellView{Cell: cell, Blocks: blocksOf(cell.Prose)}); cell.Result != nil {
			if cells[i].View, err = viewOf(ctx, cell.Result); err != nil {
				return err
			}
		}
	}
	if r.Title == "" && len(cells) > 0 && len(cells[0].Blocks) > 0 && cells[0].Blocks[0].Kind == "heading" {
		r.Title, cells[0].Blocks = strings.Join(cells[0].Blocks[0].Spans, ""), cells[0].Blocks[1:]
	}
	hash := sha256.Sum256([]byte(sortScript))
	return templates().ExecuteTemplate(w, "report", map[string]any{
		"Title": cmp.Or(r.Title, r.Name), "Failure": r.Failure, "Cells": cells,
		"Style": template.CSS(resultStyle + reportStyle), "Script": template.JS(sortScript),
		"Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" +
			base64.StdEncoding.EncodeToString(hash[:]) + "'",
	})
}

func blocksOf(prose string) (blocks []blockView) {
	previous := ""
	for line := range strings.SplitSeq(prose, "\n") {
		kind := "paragraph"
		switch {
		case strings.Trim(line, "#-= \t") == "":
			kind = "" // An empty line, or a rule drawn across a script.
		case line[0] == '#':
			kind, line = "heading", strings.TrimLeft(line, "# ")
		case line[0] == ' ' || line[0] == '\t':
			kind = "verbatim"
		}
		if kind == previous && kind != "" && kind != "heading" {
			blocks[len(blocks)-1].Spans[0] += "\n" + line
		} else if kind != "" {
			blocks = append(blocks, blockView{kind, []string{line}})
		}
		previous = kind
	}
	for i, block := range blocks {
		if text := block.Spans[0]; block.Kind != "verbatim" && strings.Count(text, "`")%2 == 0 {
			blocks[i].Spans = strings.Split(text, "`")
		}
	}
	return blocks
}

// IsCode reports whether a span stood between backquotes.
func (blockView) IsCode(span int) bool { return span%2 == 1 }
