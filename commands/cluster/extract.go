package cluster

import (
	"context"

	"egsh/commands/session"
	"egsh/engine/feature"
	"egsh/engine/pipeline"
	"egsh/engine/work"
	"egsh/engine/work/cache"
)

// somePhotos are one of several shares of a dataset. With no Parts, the task learns the codebooks.
type somePhotos struct{ Part, Parts int }

func currentFeatures(ctx context.Context, s *session.Session) (set *feature.Set, images int, err error) {
	chain, err := s.Current(ctx, pipeline.Features)
	if err != nil {
		return nil, 0, err
	}
	set, err = chain.Features()
	return set, len(chain.Data.Images), err
}

// Extract puts a session's current features in the cache.
func (c *Cluster) Extract(ctx context.Context, s *session.Session) error {
	set, images, err := currentFeatures(ctx, s)
	if err != nil {
		return err
	}
	parts := min(c.tasks, images)
	var assignments []assignment
	for _, part := range set.Cold(ctx, parts) {
		assignments = append(assignments, assignment{Photos: &somePhotos{part, parts}})
	}
	if len(assignments) > 0 && len(assignments) < parts {
		work.Note(ctx, "%d of the %d shares were extracted earlier", parts-len(assignments), parts)
	}
	// Codebooks come first, or every task would learn them for itself.
	if len(assignments) > 1 && cache.Recall(work.Quietly(ctx), set.Prepare) != nil {
		if err := c.send(ctx, "codebooks", s, []assignment{{Photos: &somePhotos{}}}); err != nil {
			return err
		}
	}
	if len(assignments) > 0 {
		if err := c.send(ctx, "extract", s, assignments); err != nil {
			return err
		}
	}
	return set.Join(ctx, parts)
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
	if p.Parts == 0 {
		work.Note(ctx, "learning codebooks")
		return set.Prepare(ctx)
	}
	work.Note(ctx, "extracting share %d of %d", p.Part+1, p.Parts)
	return set.Warm(ctx, p.Part, p.Parts)
}
