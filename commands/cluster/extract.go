package cluster

import (
	"context"

	"egsh/commands/session"
	"egsh/engine/feature"
	"egsh/engine/pipeline"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// somePhotos are a portion of a dataset. With none, the task learns the codebooks.
type somePhotos struct{ Portion feature.Portion }

func currentFeatures(ctx context.Context, s *session.Session) (set *feature.Set, images int, err error) {
	chain, err := s.Current(ctx, pipeline.Features)
	if err != nil {
		return nil, 0, err
	}
	set, err = chain.Features()
	return set, len(chain.Data.Images), err
}

// Extract puts a session's current features in the cache. Each task adds its
// photos' rows as it goes, so one that is killed loses none that it finished.
func (c *Cluster) Extract(ctx context.Context, s *session.Session) error {
	set, images, err := currentFeatures(ctx, s)
	if err != nil {
		return err
	}
	portions := min(c.tasks, images)
	var assignments []assignment
	for _, portion := range set.Cold(ctx, portions) {
		assignments = append(assignments, assignment{Photos: &somePhotos{portion}})
	}
	if len(assignments) == 0 {
		return nil
	}
	if done := portions - len(assignments); done > 0 {
		work.Note(ctx, "%d of the %d portions were extracted earlier", done, portions)
	}
	// Compute nodes often have no network.
	if err := set.Fetch(ctx); err != nil {
		return err
	}
	// Codebooks come first, or every task would learn them for itself.
	if len(assignments) > 1 && cache.Recall(work.Quietly(ctx), set.Prepare) != nil {
		if err := c.send(ctx, "codebooks", s, []assignment{{Photos: &somePhotos{}}}); err != nil {
			return err
		}
	}
	if err := c.send(ctx, "extract", s, assignments); err != nil {
		return err
	}
	if absent := len(set.Absent(ctx)); absent > 0 {
		work.Note(ctx, "%d photos are not in the cache, so they are extracted here", absent)
	}
	return nil
}

func (c *Cluster) send(ctx context.Context, name string, s *session.Session, assignments []assignment) error {
	j, err := c.newJob(ctx, name, s, nil)
	if err != nil {
		return err
	}
	defer j.close()
	return j.run(ctx, assignments)
}

func (p somePhotos) extract(ctx context.Context, s *session.Session) error {
	set, _, err := currentFeatures(ctx, s)
	if err != nil {
		return err
	}
	if p.Portion.Of == 0 {
		work.Note(ctx, "learning codebooks")
		return set.Prepare(ctx)
	}
	work.Note(ctx, "extracting portion %d of %d", p.Portion.Index+1, p.Portion.Of)
	return set.Warm(ctx, p.Portion)
}
