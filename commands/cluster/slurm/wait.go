package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"egsh/engine/work"
)

const (
	doneSuffix = ".done"
	logSuffix  = ".log"
	// The queue is asked less often as a job goes on, to spare the controller.
	shortestPause, longestPause = 250 * time.Millisecond, 15 * time.Second
	// shownLines is how much of a failed task's log is quoted.
	shownLines = 5
)

var (
	// diskLag is how long a shared disk may be behind the queue.
	diskLag   = 2 * time.Minute
	endStates = []string{
		"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED",
		"TIMEOUT",
	}
	// A task stays in these states until somebody acts.
	heldStates   = []string{"REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"}
	pausedStates = []string{"STOPPED", "SUSPENDED"}
	// usualReasons for waiting call for nothing from the user.
	usualReasons = []string{"None", "Priority", "Resources"}
)

// unfinished lists the tasks that have left no mark.
func (j job) unfinished() (tasks []int) {
	entries, _ := os.ReadDir(j.Dir) // Listing, unlike asking by name, makes NFS look again.
	marks := map[string]bool{}
	for _, entry := range entries {
		marks[entry.Name()] = true
	}
	for task := 1; task <= j.Tasks; task++ {
		if !marks[strconv.Itoa(task)+doneSuffix] {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// wait returns when every task has ended, with the states of those that Slurm remembers.
// A controller that does not answer says nothing about the tasks, which run on, so it is waited for.
func (j job) wait(ctx context.Context) (map[int]string, error) {
	advance, left := work.Track(ctx, "Slurm tasks", j.Tasks), j.Tasks
	defer func() { advance(left) }()
	warned := false
	for start, heard := time.Now(), time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(max(time.Since(start)/10, shortestPause), longestPause)):
		}
		// The queue is read first, so that a task which it shows as ended has had its chance to leave a mark.
		states, err := j.states(ctx)
		tasks := j.unfinished()
		advance(left - len(tasks))
		left = len(tasks)
		active := slices.ContainsFunc(tasks, func(task int) bool {
			return states[task] != "" && !slices.Contains(endStates, states[task])
		})
		lagging := slices.ContainsFunc(tasks, func(task int) bool { return states[task] == "COMPLETED" })
		switch {
		case left == 0:
			return states, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && !warned:
			work.Note(ctx, "%v; still waiting for job %s, which Ctrl-C cancels", err, j.id)
			warned, heard = true, time.Now()
		case active || err != nil:
			heard = time.Now()
		case !lagging || time.Since(heard) > diskLag:
			return states, nil
		}
	}
}

func (j job) states(ctx context.Context) (map[int]string, error) {
	options := []string{"--noheader", "--array", "--states=all", "--format=%K %T %r", "--jobs=" + j.id}
	out, err := call(ctx, "squeue", append(j.cluster, options...)...)
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return nil, err
	}
	states := map[int]string{}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if task, err := strconv.Atoi(fields[0]); err == nil && len(fields) == 3 {
			states[task] = fields[1]
			j.explainWait(ctx, fields[1], fields[2])
		}
	}
	return states, nil
}

// explainWait tells the user of a state that may not pass by itself.
func (j job) explainWait(ctx context.Context, state, reason string) {
	switch {
	case slices.Contains(heldStates, state):
		work.Note(ctx, "Slurm job %s has a task in %s (%s); scontrol release %[1]s lets it run", j.id, state, reason)
	case slices.Contains(pausedStates, state):
		work.Note(ctx, "Slurm job %s has a task that is %s, and waits for it to be resumed", j.id, state)
	case state == "PENDING" && !slices.Contains(usualReasons, reason):
		work.Note(ctx, "Slurm job %s is waiting: %s", j.id, reason)
	}
}

// A Failure is the error of an array that ran, and of which some tasks did not succeed.
type Failure string

func (f Failure) Error() string { return string(f) }

// failure names the tasks that failed, and quotes the log of the first. It is nil if none did.
func (j job) failure(states map[int]string) error {
	tasks := j.unfinished()
	if len(tasks) == 0 {
		return nil
	}
	first := tasks[0]
	text := fmt.Sprintf("Slurm task %s_%d failed (%s)", j.id, first, cmp.Or(states[first], "no longer in the queue"))
	if len(tasks) > 1 {
		text += ", and so did " + strings.ReplaceAll(strings.Trim(fmt.Sprint(tasks[1:]), "[]"), " ", ", ")
	}
	path := filepath.Join(j.Dir, strconv.Itoa(first)+logSuffix)
	log, err := os.ReadFile(path)
	if err != nil {
		return Failure(text + "; it left no log, so it never started or its node cannot see " + j.Dir)
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return Failure(text + "; its log is " + path + "\n  " + strings.Join(lines[max(0, len(lines)-shownLines):], "\n  "))
}
