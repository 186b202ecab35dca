package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"egsh/commands/session"
	"egsh/commands/session/archive"
)

// A plan is the work of an array.
type plan struct {
	Checksum    string // of the program that submitted it
	Versions    map[string]string
	Assignments []assignment
}

// An assignment is the work of one task: one of these.
type assignment struct {
	Points *somePoints
	Photos *somePhotos
}

// replaying marks the context in which a task runs the session's Go.
type replaying struct{}

// RunTask does the share of a job that Slurm has given this process. It makes s
// the job's session, and has replay run that session's Go, which is the user's own.
func RunTask(
	ctx context.Context, dir string, s *session.Session, replay func(context.Context, []session.Snippet) error,
) error {
	p, err := readGob[plan](filepath.Join(dir, planFile))
	task, _ := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || task < 1 || task > len(p.Assignments) {
		return errors.Join(fmt.Errorf("%s has no work for this process; egsh task is only for via=slurm to start",
			dir), err)
	}
	if path, checksum, err := thisProgram(); err != nil || checksum != p.Checksum {
		return errors.Join(fmt.Errorf("%s is not the build of egsh that submitted the job; start egsh again, "+
			"from a folder that every node shares", path), err)
	}
	file, err := archive.Read(ctx, filepath.Join(dir, sessionFile))
	if err != nil {
		return err
	}
	*s = *file.Session
	if err := replay(context.WithValue(ctx, replaying{}, true), file.Session.Code); err != nil {
		return err
	}
	if err := checkVersions(s, p.Versions); err != nil {
		return err
	}
	mine := p.Assignments[task-1]
	if mine.Points != nil {
		return mine.Points.score(ctx, s)
	}
	return mine.Photos.extract(ctx, s)
}
