package goeval

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"egsh/commands/session"
)

type segmentKind int

const (
	statements segmentKind = iota
	declarations
	wholeFile
)

// A segment is a run of statements or of declarations, which Go parses apart. Each is checked as a package.
type segment struct {
	kind  segmentKind
	start place
	text  string // as a Go file, on the same lines
	last  bool

	script   *Script
	prefix   string // of its names in yaegi
	file     *ast.File
	info     types.Info
	pkg      *types.Package
	fresh    []types.Object // the variables and functions that need a place of their own
	types    []*global
	outdated []string // names that earlier functions know by another meaning
}

type lexeme struct {
	kind          token.Token
	offset, depth int
}

func lex(text string) (all []lexeme) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, 0)
	for depth := 0; ; {
		position, kind, _ := s.Scan()
		if kind == token.EOF {
			return all
		}
		if kind == token.RBRACE || kind == token.RPAREN || kind == token.RBRACK {
			depth--
		}
		all = append(all, lexeme{kind, file.Offset(position), depth})
		if kind == token.LBRACE || kind == token.LPAREN || kind == token.LBRACK {
			depth++
		}
	}
}

// kindAt tells what starts at the first of some outermost lexemes.
func kindAt(rest []lexeme) segmentKind {
	starts := func(kinds ...token.Token) bool {
		return slices.EqualFunc(rest[:min(len(rest), len(kinds))], kinds, func(l lexeme, kind token.Token) bool {
			return l.kind == kind
		})
	}
	switch {
	case starts(token.PACKAGE):
		return wholeFile
	case starts(token.IMPORT), starts(token.TYPE), starts(token.CONST), starts(token.VAR),
		starts(token.FUNC, token.IDENT),
		starts(token.FUNC, token.LPAREN, token.RPAREN, token.IDENT, token.LPAREN):
		return declarations
	}
	return statements
}

func split(source session.Snippet) (segments []*segment) {
	outermost := slices.DeleteFunc(lex(source.Text), func(l lexeme) bool { return l.depth > 0 })
	if kindAt(outermost) == wholeFile {
		return []*segment{{kind: wholeFile, start: place{source.File, source.Line}, text: source.Text}}
	}
	from, kind := 0, kindAt(outermost)
	cut := func(to int) {
		s := &segment{
			kind: kind, start: place{source.File, source.Line + strings.Count(source.Text[:from], "\n")},
			last: to == len(source.Text),
		}
		if s.text = "package main;" + source.Text[from:to]; kind == statements {
			s.text = "package main; func _() {" + source.Text[from:to] + "\n}"
		}
		segments, from = append(segments, s), to
	}
	for i := 1; i < len(outermost); i++ {
		if next := kindAt(outermost[i:]); outermost[i-1].kind == token.SEMICOLON &&
			outermost[i].kind != token.SEMICOLON && next != kind {
			cut(outermost[i].offset)
			kind = next
		}
	}
	cut(len(source.Text))
	return segments
}

// body returns the function that holds a segment's statements.
func (s *segment) body() *ast.FuncDecl { return s.file.Decls[0].(*ast.FuncDecl) }

// shown returns the expression that ends a script, or nil.
func (s *segment) shown() *ast.ExprStmt {
	if s.kind != statements || !s.last || len(s.body().Body.List) == 0 {
		return nil
	}
	list := s.body().Body.List
	shown, _ := list[len(list)-1].(*ast.ExprStmt)
	return shown
}

// placeOf converts a line of the segment's text, which may have gained one at its end.
func (s *segment) placeOf(line int) place {
	if s.kind == statements {
		line = min(line, strings.Count(s.text, "\n"))
	}
	return place{s.start.file, s.start.line + line - 1}
}
