// Egsh is a research shell for automatic image annotation.
package main

import (
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"

	"egsh/engine/linalg"
	"egsh/shell/cli"
)

func main() {
	// Users' Go scripts compute with gonum. Its BLAS is the whole program's, so only the program may choose it.
	blas64.Use(linalg.BLAS{})
	blas32.Use(linalg.BLAS{})
	cli.Main()
}
