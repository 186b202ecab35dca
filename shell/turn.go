package shell

import (
	"context"
	"time"
)

// The prompt and the review page change one session, so they take turns. A turn travels in the context,
// which lets a command run others.
type turnKey struct{}

// takeTurn waits until nobody else is changing the session.
func (sh *Shell) takeTurn(ctx context.Context) (inTurn context.Context, end func(), err error) {
	if ctx.Value(turnKey{}) != nil {
		return ctx, func() {}, nil
	}
	select {
	case sh.turn <- struct{}{}:
		return context.WithValue(ctx, turnKey{}, true), sh.endTurn, nil
	case <-ctx.Done():
		return ctx, func() {}, errInterrupted
	}
}

// endTurn also gives the page the session as it now is.
func (sh *Shell) endTurn() {
	sh.publish()
	<-sh.turn
}

// publish lets the page read the session with no turn.
func (sh *Shell) publish() {
	if sh.page != nil {
		sh.snapshot.Store(sh.Session.Clone())
	}
}

// briefly runs a function that only reads the session, unless a command is in the way.
func (sh *Shell) briefly(read func()) {
	select {
	case sh.turn <- struct{}{}:
		defer func() { <-sh.turn }()
		read()
	case <-time.After(300 * time.Millisecond):
	}
}
