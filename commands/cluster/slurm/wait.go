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
	// patience is how long a controller may be silent, or a shared disk behind.
	patience = 2 * time.Minute
	// shownLines is how much of a failed task's log is quoted.
	shownLines = 5
)

var (
	endStates = []string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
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
func (j job) wait(ctx context.Context) (map[int]string, error) {
	advance, left := work.Track(ctx, "Slurm tasks", j.Tasks), j.Tasks
	defer func() { advance(left) }()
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
		active := slices.ContainsFunc(tasks, func(task int) bool { return states[task] != "" && !slices.Contains(endStates, states[task]) })
		lagging := slices.ContainsFunc(tasks, func(task int) bool { return states[task] == "COMPLETED" })
		switch {
		case left == 0:
			return states, nil
		case active:
			heard = time.Now()
		case err == nil && !lagging, time.Since(heard) > patience:
			return states, err
		}
	}
}

func (j job) states(ctx context.Context) (map[int]string, error) {
	out, err := call(ctx, "squeue", append(j.cluster, "--noheader", "--array", "--states=all", "--format=%K %T %r", "--jobs="+j.id)...)
	if err != nil && !strings.Contains(err.Error(), "Invalid job id") {
		return nil, err
	}
	states := map[int]string{}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if task, err := strconv.Atoi(fields[0]); err == nil && len(fields) == 3 {
			if states[task] = fields[1]; fields[1] == "PENDING" && !slices.Contains(usualReasons, fields[2]) {
				work.Note(ctx, "Slurm job %s is waiting: %s", j.id, fields[2])
			}
		}
	}
	return states, nil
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
