package work

import (
	"context"
	"io"
)

// Writer returns a writer that fails once ctx is cancelled.
func Writer(ctx context.Context, w io.Writer) io.Writer { return cancellable{ctx, w} }

type cancellable struct {
	ctx context.Context
	to  io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.to.Write(p)
}
