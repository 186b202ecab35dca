package syntax

import (
	"go/scanner"
	"go/token"
	"strings"
)

// goCode reads what follows go: a { } block without its braces, or else the rest
// of the line, and further lines for as long as a bracket is open. Go's own
// scanner does the reading, so that braces in strings and comments do not count.
func (p *parser) goCode() (string, error) {
	p.skipSpaces()
	rest, isBlock := p.text[p.at:], p.peek() == '{'
	file := token.NewFileSet().AddFile("", -1, len(rest))
	var s scanner.Scanner
	unterminated := false
	s.Init(file, []byte(rest), func(_ token.Position, message string) {
		unterminated = unterminated || message == "raw string literal not terminated" ||
			message == "comment not terminated"
	}, scanner.ScanComments)
	depth, consumed := 0, 0
	for {
		position, kind, literal := s.Scan()
		offset := min(file.Offset(position), len(rest))
		if lineEnd := strings.IndexByte(rest[consumed:], '\n'); depth <= 0 && !isBlock && lineEnd >= 0 &&
			consumed+lineEnd <= offset {
			return p.take(consumed + lineEnd), nil
		}
		switch kind {
		case token.LBRACE, token.LPAREN, token.LBRACK:
			depth++
		case token.RBRACE, token.RPAREN, token.RBRACK:
			if depth--; depth == 0 && isBlock {
				return p.take(offset + 1)[1:offset], nil
			}
		case token.EOF:
			if depth > 0 || unterminated {
				return "", &Error{p.line, ErrUnfinished}
			}
			return p.take(len(rest)), nil
		}
		if consumed = offset; kind == token.STRING || kind == token.COMMENT {
			consumed = min(offset+len(literal), len(rest))
		}
	}
}
