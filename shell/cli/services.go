package cli

import (
	"context"
	"fmt"
	"log"

	"egsh/commands/cluster"
	"egsh/engine/work"
	"egsh/engine/work/cache"
	"egsh/shell"
	"egsh/shell/jupyter"
)

// services are the ways in which other programs start egsh. Each takes one argument.
var services = map[string]func(sh *shell.Shell, o options) error{"kernel": kernel, "task": task}

func kernel(sh *shell.Shell, o options) error {
	if o.service[1] != "install" {
		return jupyter.Serve(context.Background(), o.service[1], sh.Store(), Version)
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

// task is one task of a via=slurm array. Its notes go to its log.
func task(sh *shell.Shell, o options) error {
	ctx := work.Observe(cache.With(context.Background(), sh.Store()), work.Observer{Note: func(text string) {
		log.Print(text)
	}})
	return cluster.RunTask(ctx, o.service[1], sh.Session, sh.Replay)
}
