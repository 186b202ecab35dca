// Package symbols lists the compiled packages that scripts can import.
// Their tables are built on demand, so that they cost nothing at start-up.
package symbols

//go:generate go run generate.go
