package shell

import (
	"context"

	"egsh/engine/session"
)

// Replay implements commands.Host.
func (sh *Shell) Replay(ctx context.Context, code []session.Source) error {
	for _, source := range code {
		if err := sh.RunText(ctx, "go {"+source.Text+"\n}", source.File); err != nil {
			return err
		}
	}
	sh.Session.Code = code
	return nil
}
