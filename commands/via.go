package commands

import (
	"context"
	"strings"

	"egsh/commands/cluster"
	"egsh/commands/cluster/slurm"
	"egsh/commands/tune"
	"egsh/engine/method/setting"
	"egsh/engine/pipeline"
	"egsh/engine/work"
)

var viaSpecs = setting.Specs{
	setting.Choice("via", []string{"local", "slurm"},
		"work on this machine, or in a Slurm job array that shares the cache folder"),
	setting.Int("tasks", 8, 1, slurm.MaxTasks, "the most tasks in the array"),
	setting.Text("sbatch", "", `options for sbatch, such as "--time=30 --cpus-per-task=8"`),
}

// cluster returns where the call's work is to go, or nil for this machine.
func (c *Call) cluster(ctx context.Context) (*cluster.Cluster, error) {
	if c.Settings.Text("via") == "slurm" {
		return cluster.New(ctx, c.Host.Store(), c.Settings.Int("tasks"), strings.Fields(c.Settings.Text("sbatch")))
	}
	if !c.Given("via") && (c.Given("tasks") || c.Given("sbatch")) {
		work.Note(ctx, "tasks and sbatch go with via=slurm; this runs here")
	}
	return nil, nil
}

func (c *Call) scorer(ctx context.Context, st tune.Study) (tune.Scorer, error) {
	remote, err := c.cluster(ctx)
	if remote == nil || err != nil {
		return st.Score, err
	}
	return remote.Scorer(st), nil
}

// extractVia has the cluster, if the call names one, put a step's features in the cache.
func (c *Call) extractVia(ctx context.Context, step pipeline.Step) error {
	remote, err := c.cluster(ctx)
	if remote == nil || err != nil {
		return err
	}
	trial := c.Session.Clone()
	if _, err := trial.Choose(ctx, "", pipeline.Features, step); err != nil {
		return err
	}
	return remote.Extract(ctx, trial)
}
