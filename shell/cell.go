package shell

import "context"

// RunCell runs one cell of a notebook, whose user confirm asks, unless it is nil.
// quit ends only the cell, since the notebook decides when its kernel stops.
func (sh *Shell) RunCell(ctx context.Context, text string, confirm func(question string) bool) error {
	sh.confirm, sh.conversing = confirm, true
	defer func() { sh.confirm, sh.quitting = nil, false }()
	return sh.RunText(ctx, text, "")
}
