package main

import (
	"context"
	"fmt"

	"egsh/shell"
	"egsh/shell/jupyter"
)

// services are the ways in which other programs start egsh. Each takes one argument.
var services = map[string]func(sh *shell.Shell, o options) error{"kernel": kernel}

func kernel(sh *shell.Shell, o options) error {
	if o.service[1] != "install" {
		return jupyter.Serve(context.Background(), o.service[1], sh.Store(), version)
	}
	var flags []string
	if o.noCache {
		flags = []string{"--no-cache"}
	}
	dir, err := jupyter.Install(flags...)
	if err == nil {
		fmt.Printf("Installed in %s. Choose the egsh kernel in Jupyter.\n", dir)
	}
	return err
}
