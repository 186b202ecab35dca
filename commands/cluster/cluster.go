// Package cluster spreads a study's points, or a dataset's photos, over the tasks of a Slurm array.
//
// Each task is this same program, started as "egsh task DIR". It finds the
// session's recipes and its share of the work in DIR, runs the code that a local
// run would, and leaves what it computed in the cache folder, which all share.
package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"egsh/commands/cluster/slurm"
	"egsh/commands/session"
	"egsh/commands/session/archive"
	"egsh/commands/tune"
	"egsh/engine/encoder/hub"
	"egsh/engine/format/atomicfile"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// A Cluster is somewhere to send work.
type Cluster struct {
	tasks             int
	options           []string
	cache             string // the folder
	program, checksum string
}

const (
	jobsFolder  = "jobs"
	ownPrefix   = "egsh-"
	sessionFile = "session.egz"
	planFile    = "plan.gob"
	// keptFor is how long rows and the logs of failed jobs outlive their last use.
	keptFor = 30 * 24 * time.Hour
)

// New returns a cluster that runs arrays of at most so many tasks, with some options for sbatch.
func New(ctx context.Context, store *cache.Store, tasks int, options []string) (*Cluster, error) {
	if ctx.Value(replaying{}) != nil {
		return nil, errors.New("each task runs again the Go that registered a method, and this Go would submit " +
			"another job; register in one script, and use via=slurm outside it")
	}
	c := &Cluster{tasks: tasks, options: options}
	var err error
	if c.cache, err = store.Share(); err != nil {
		return nil, fmt.Errorf("via=slurm works through the cache folder, and %w", err)
	}
	if err := slurm.Check(options); err != nil {
		return nil, err
	}
	if c.program, c.checksum, err = thisProgram(); err != nil {
		return nil, err
	}
	c.prune()
	return c, os.MkdirAll(filepath.Join(c.cache, jobsFolder), 0o700)
}

func thisProgram() (path, checksum string, err error) {
	if path, err = os.Executable(); err == nil {
		checksum, err = hashFile(path)
	}
	return path, checksum, err
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (c *Cluster) prune() {
	entries, _ := os.ReadDir(filepath.Join(c.cache, jobsFolder)) // A missing folder has nothing old.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), ownPrefix) &&
			time.Since(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(c.cache, jobsFolder, entry.Name())) // The next run tries again.
		}
	}
}

// A job is the folder of one array.
type job struct {
	*Cluster
	dir      string
	versions map[string]string // of the methods that the work may use
	failed   bool
}

// newJob makes a folder that holds a session's recipes. Close it afterwards.
func (c *Cluster) newJob(ctx context.Context, name string, s *session.Session, axes []tune.Axis) (*job, error) {
	dir, err := os.MkdirTemp(filepath.Join(c.cache, jobsFolder), ownPrefix+name+"-")
	if err != nil {
		return nil, err
	}
	j, recipes := &job{Cluster: c, dir: dir, versions: versionsInUse(s, axes)}, s.Clone()
	recipes.Results, recipes.Tables = nil, nil
	recipes.Code = slices.DeleteFunc(recipes.Code, func(code session.Snippet) bool {
		return slices.Contains(s.Declined, code)
	})
	if err := archive.Save(work.Observe(ctx, work.Observer{}), filepath.Join(dir, sessionFile), recipes,
		archive.Options{RecipesOnly: true}); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

// close removes the folder, all but the logs of a job that failed. What is left behind is pruned later.
func (j *job) close() {
	if j.failed {
		_ = os.Remove(filepath.Join(j.dir, sessionFile))
	} else {
		_ = os.RemoveAll(j.dir)
	}
}

// run has a task do each of some assignments.
func (j *job) run(ctx context.Context, assignments []assignment) error {
	if err := writeGob(filepath.Join(j.dir, planFile), plan{j.checksum, j.versions, assignments}); err != nil {
		return err
	}
	err := slurm.Array{
		Dir: j.dir, Command: []string{j.program, "task", j.dir},
		Env:   map[string]string{"EGSH_CACHE": j.cache, "HF_HUB_CACHE": hub.CacheDir()},
		Tasks: len(assignments), Options: j.options,
	}.Run(ctx)
	if _, j.failed = errors.AsType[slurm.Failure](err); j.failed {
		work.Note(ctx, "what was finished is kept, so the same command again does only the rest")
	}
	return err
}

// Gob, unlike JSON, holds every float, and both ends are the same program.
func writeGob(path string, value any) error {
	return atomicfile.Write(path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) })
}

func readGob[T any](path string) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	err = gob.NewDecoder(file).Decode(&value)
	return value, err
}
