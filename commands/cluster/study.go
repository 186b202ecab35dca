package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"egsh/commands/session"
	"egsh/commands/tune"
	"egsh/engine/dataset"
	"egsh/engine/pipeline"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// somePoints are a task's part of a study.
type somePoints struct {
	Protocol pipeline.Protocol
	Axes     []tune.Axis
	Points   []tune.Point
	Files    []string // where each one's row goes
}

// A scored row comes with what the user would have been told while it was computed.
type scored struct {
	Row   tune.Row
	Notes []string
}

// Scorer returns a study's Scorer for the cluster. It keeps each row, and never sends a point twice.
func (c *Cluster) Scorer(st tune.Study) tune.Scorer {
	return func(ctx context.Context, points []tune.Point) ([]tune.Row, error) {
		if len(points) == 0 {
			return nil, nil
		}
		j, err := c.newJob(ctx, "sweep", st.Session, st.Axes)
		if err != nil {
			return nil, err
		}
		defer j.close()
		dir, files, err := j.rowFiles(st, points)
		if err != nil {
			return nil, err
		}
		missing := slices.DeleteFunc(st.CostOrder(ctx, points), func(i int) bool {
			_, err := readGob[scored](files[i])
			return err == nil
		})
		if len(missing) < len(points) {
			work.Note(ctx, "%d of the %d points were scored earlier", len(points)-len(missing), len(points))
		}
		if len(missing) > 0 {
			// Points that are neighbours in cost order share their costly stages, so they share a task.
			assignments := make([]assignment, min(c.tasks, len(missing)))
			for t := range assignments {
				mine := missing[t*len(missing)/len(assignments) : (t+1)*len(missing)/len(assignments)]
				assignments[t].Points = &somePoints{
					st.Protocol, st.Axes, dataset.Pick(points, mine), dataset.Pick(files, mine),
				}
			}
			err = j.run(ctx, assignments)
		}
		rows := collect(ctx, dir, files)
		if err == nil && len(rows) < len(points) {
			err = fmt.Errorf("the tasks succeeded, but only %d of their %d rows are in %s; run the command again",
				len(rows), len(points), dir)
		}
		return rows, err
	}
}

// rowFiles names each point's file by all that its row depends on: the program, the recipes, data and Go,
// and the protocol.
func (j *job) rowFiles(st tune.Study, points []tune.Point) (dir string, files []string, err error) {
	recipes, err := hashFile(filepath.Join(j.dir, sessionFile))
	if err != nil {
		return "", nil, err
	}
	dir = filepath.Join(j.cache, jobsFolder, ownPrefix+"rows-"+string(cache.NewKey(j.checksum, recipes, st.Protocol)))
	for _, point := range points {
		files = append(files, filepath.Join(dir, string(cache.NewKey(spell(st.Axes, point), j.versions))+".gob"))
	}
	return dir, files, errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, time.Time{}, time.Now()))
}

func spell(axes []tune.Axis, point tune.Point) string {
	words := make([]string, len(axes))
	for i, axis := range axes {
		words[i] = axis.Key + "=" + point[i]
	}
	return strings.Join(words, " ")
}

func collect(ctx context.Context, dir string, files []string) (rows []tune.Row) {
	_, _ = os.ReadDir(dir) // It makes NFS forget that the files were not there.
	for _, file := range files {
		if s, err := readGob[scored](file); err == nil {
			rows = append(rows, s.Row)
			for _, note := range s.Notes {
				work.Note(ctx, "%s", note)
			}
		}
	}
	return rows
}

func (p somePoints) score(ctx context.Context, s *session.Session) error {
	st := tune.Study{Session: s, Protocol: p.Protocol, Axes: p.Axes}
	for i, point := range p.Points {
		work.Note(ctx, "scoring %s", spell(p.Axes, point))
		var (
			out scored
			mu  sync.Mutex
			err error
		)
		noting := work.Observe(ctx, work.Observer{Note: func(text string) {
			mu.Lock()
			defer mu.Unlock()
			out.Notes = append(out.Notes, text)
		}})
		if out.Row, err = st.ScoreOne(noting, point); err != nil {
			return err
		}
		if err := writeGob(p.Files[i], out); err != nil {
			return err
		}
	}
	return nil
}
