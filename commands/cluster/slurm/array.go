// Package slurm runs a job array through sbatch, squeue and scancel. It needs no accounting database.
package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"egsh/engine/work"
)

// MaxTasks is the most that Slurm allows in an array as it is usually set up.
const MaxTasks = 1000

// An Array is one command run several times, with SLURM_ARRAY_TASK_ID counting from 1.
type Array struct {
	// Dir is an empty folder that the nodes can see. It gets the script and the logs, and names the job.
	Dir     string
	Command []string
	Env     map[string]string // set even if the options export nothing
	Tasks   int
	Options []string // for sbatch
}

// reserved matches the options of sbatch that Run depends on.
var reserved = regexp.MustCompile(`^(--(array|output|error|wait|wrap)(=|$)|-[aoeW])`)

// Check finds what would stop an array with some options from being submitted or followed.
func Check(options []string) error {
	if i := slices.IndexFunc(options, reserved.MatchString); i >= 0 {
		return fmt.Errorf("leave %s out of the sbatch options: egsh makes the array, names its logs and waits for "+
			"it; tasks= gives its size", options[i])
	}
	for _, program := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is not on PATH; run egsh where you submit jobs, or leave out via=slurm", program)
		}
	}
	return nil
}

// Run submits the array and waits for every task. Cancelling ctx cancels the array.
func (a Array) Run(ctx context.Context) error {
	j, err := a.submit(ctx)
	if err == nil {
		work.Note(ctx, "submitted Slurm job %s, an array of %d", j.id, a.Tasks)
		var states map[int]string
		if states, err = j.wait(ctx); err == nil {
			return j.failure(states)
		}
	}
	if j.id != "" || ctx.Err() != nil {
		j.cancel(ctx)
	}
	return errors.Join(err, ctx.Err())
}

// A job is an array that has been submitted.
type job struct {
	Array
	id      string
	cluster []string // the option that names it, if sbatch chose among several
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// submitted is what sbatch --parsable prints last.
var submitted = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?\s*\z`)

func (a Array) submit(ctx context.Context) (job, error) {
	j, script := job{Array: a}, "#!/bin/sh\n"
	for name, value := range a.Env {
		script += "export " + name + "=" + quote(value) + "\n"
	}
	for _, word := range a.Command {
		script += quote(word) + " "
	}
	// Slurm forgets a job minutes after it ends, so each task that succeeds leaves a mark.
	script += "&& : >" + quote(a.Dir) + "/\"$SLURM_ARRAY_TASK_ID\"" + doneSuffix + "\n"
	path := filepath.Join(a.Dir, "task.sh")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		return j, err
	}
	logs := filepath.Join(strings.ReplaceAll(a.Dir, "%", "%%"), "%a"+logSuffix)
	out, err := call(ctx, "sbatch", slices.Concat([]string{"--job-name=" + filepath.Base(a.Dir)}, a.Options,
		[]string{"--parsable", "--array=1-" + strconv.Itoa(a.Tasks), "--output=" + logs, "--error=" + logs, path})...)
	if found := submitted.FindStringSubmatch(out); found != nil {
		if j.id = found[1]; found[2] != "" {
			j.cluster = []string{"--clusters=" + found[2]}
		}
	} else if err == nil {
		err = errors.New("sbatch submitted no job; check its options")
	}
	return j, err
}

// cancelWait bounds how long Ctrl-C waits for a controller that does not answer.
const cancelWait = 10 * time.Second

func (j job) cancel(ctx context.Context) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelWait)
	defer stop()
	target := j.id
	if target == "" {
		target = "--name=" + filepath.Base(j.Dir) // sbatch may have been stopped just after it submitted.
	}
	if _, err := call(ctx, "scancel", append(j.cluster, target)...); err != nil {
		work.Note(ctx, "the job may still be running (%v); stop it with scancel %s", err, target)
	} else if j.id != "" {
		work.Note(ctx, "cancelled Slurm job %s", j.id)
	}
}

// call runs one of Slurm's programs, without the variables by which a user filters what they show or cancel.
func call(ctx context.Context, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SCANCEL_")
	})
	var complaint bytes.Buffer
	command.Stderr, command.WaitDelay = &complaint, time.Second/2
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s failed (%w): %s", program, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), err
}
