// Egsh is a research shell for automatic image annotation.
package main

import "egsh/shell/cli"

func main() { cli.Main() }
