package pipeline

import (
	"context"
	"slices"

	"egsh/engine/dataset"
	"egsh/engine/kernel"
	"egsh/engine/linalg"
)

// Likeness returns the features' default kernel, with a row for each query and a column for each other image.
// It reads no tags, so it takes the kernel's scales from all of the dataset's images, whatever their roles.
func (p Pipeline) Likeness(ctx context.Context, queries, others dataset.Batch) (*linalg.Matrix, error) {
	features, err := p.Features()
	if err != nil {
		return nil, err
	}
	everything := p.Data.WithRoles(slices.Repeat([]dataset.Role{dataset.Training}, len(p.Data.Images)))
	const bandwidth, sampled, again = 1, true, true
	k, err := kernel.New(p.Methods.Kernels, features, everything, kernel.Specs(bandwidth).Defaults(), sampled)
	if err != nil {
		return nil, err
	}
	return k.Between(ctx, queries, others, again)
}
