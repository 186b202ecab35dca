package shell

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/commands/session"
	"egsh/commands/session/archive"
	"egsh/engine/method/setting"
	"egsh/engine/work"
	"egsh/engine/work/cache"
	"egsh/shell/journal"
	"egsh/shell/review"
	"egsh/shell/syntax"
)

// Review implements commands.Host.
func (sh *Shell) Review(ctx context.Context, view url.Values, port int, browse bool) (address string, err error) {
	if sh.page == nil || port != 0 && port != sh.page.Port() {
		sh.snapshot.Store(sh.Session.Clone())
		page, err := review.Start(pageShell{sh}, port)
		if err != nil {
			return "", err
		}
		sh.EndReview()
		sh.page = page
	}
	sh.publish()
	sh.reviewBegun = true
	switch {
	case review.IsRemote():
		work.Note(ctx, "on your own machine, run ssh -N -L %d:127.0.0.1:%[1]d to this one, and open the address",
			sh.page.Port())
	case browse:
		if err := review.Browse(sh.page.Ticket(view)); err != nil {
			work.Note(ctx, "no browser was started (%v); open the address in one", err)
		}
	}
	return sh.page.Address(view), nil
}

// EndReview implements commands.Host.
func (sh *Shell) EndReview() {
	if sh.page != nil {
		sh.page.Close()
		sh.page = nil
	}
}

// Close ends the review page, and keeps any work that it leaves unsaved in a shell with no prompt.
func (sh *Shell) Close() {
	if sh.page == nil && !sh.reviewJournal {
		return
	}
	sh.turn <- struct{}{}
	defer sh.endTurn()
	if sh.EndReview(); sh.reviewJournal {
		sh.endJournal()
		sh.journal, sh.reviewJournal = nil, false
	}
}

// afterReview follows a command that opened the page. Tags given by hand cannot be made again by a script,
// so from here on even a script keeps a journal. One that nobody can type at then waits for the page.
func (sh *Shell) afterReview(ctx context.Context) error {
	if sh.reviewBegun = false; sh.page == nil {
		return nil
	}
	if !sh.prompting && !sh.reviewJournal {
		if err := sh.journalFromHere(ctx); err != nil {
			sh.frontend.Note("the journal cannot be written (" + err.Error() +
				"), so a crash would lose the page's tags")
		}
	}
	if sh.conversing {
		return nil
	}
	sh.frontend.Note("the script waits until you press Finish in the page")
	page := sh.page
	sh.endTurn()
	page.Await(ctx)
	sh.turn <- struct{}{}
	sh.EndReview()
	return ctx.Err()
}

// journalFromHere starts a journal whose first entry is the session as it stands.
func (sh *Shell) journalFromHere(ctx context.Context) error {
	j := journal.New(journalDir())
	e := journal.Entry{Snapshot: j.NewAttachment()}
	e.Command = "open " + setting.Quote(j.Attachment(e.Snapshot))
	e.Folder, _ = os.Getwd() // With no folder, only absolute paths work in any case.
	err := j.Add(e)
	if e.Ended, e.Redo = true, true; err == nil {
		err = archive.Save(ctx, j.Attachment(e.Snapshot), sh.Session.Clone(), archive.Options{RecipesOnly: true})
	}
	if err == nil {
		err = j.Add(e)
	}
	if err != nil {
		j.Remove()
		return err
	}
	sh.journal, sh.reviewJournal = j, true
	return nil
}

// pageShell is the shell as the review page sees it.
type pageShell struct{ *Shell }

func (p pageShell) Snapshot() *session.Session { return p.snapshot.Load() }

func (p pageShell) Ask(ctx context.Context, ask func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the page stopped on a bug in egsh, and changed nothing: %v", cause)
		}
	}()
	if len(p.Snapshot().Code) > 0 { // The interpreter runs one thing at a time.
		select {
		case p.turn <- struct{}{}:
			defer func() { <-p.turn }()
		case <-ctx.Done():
			return ctx.Err()
		}
		defer p.scripts.Begin(ctx)(nil)
	}
	return errors.Join(ask(cache.With(ctx, p.store)), ctx.Err())
}

func (p pageShell) Table(ctx context.Context, s *session.Session, verb string, args []string,
	options ...commands.Option,
) (*result.Table, error) {
	command, err := commands.Builtins.Find(verb)
	if err != nil {
		return nil, err
	}
	r, err := command.Execute(ctx, &commands.Call{Session: s.Clone(), Host: p.Shell, Args: args, Options: options})
	if err != nil {
		return nil, err
	}
	return r.Tables[0], nil
}

func (p pageShell) Do(ctx context.Context, command func(*session.Session) (string, error)) ([]string, error) {
	ctx, end, err := p.takeTurn(ctx)
	defer end()
	if err == nil && p.page == nil {
		err = errors.New("the review has ended")
	}
	if err != nil {
		return nil, err
	}
	line, err := command(p.Session)
	if err != nil {
		return nil, err
	}
	statements, err := syntax.Parse(line, 1)
	if err != nil {
		return nil, err
	}
	// Anything printed would land in the middle of what is being typed at the prompt.
	shown, aside := p.frontend, &notesOnly{}
	p.frontend = aside
	defer func() { p.frontend = shown }()
	// Once begun, an edit does not depend on the page staying open.
	err = p.run(context.WithoutCancel(ctx), statements, "")
	return aside.texts, err
}

// notesOnly is a frontend that shows nothing, and keeps the notes.
type notesOnly struct{ noteList }

func (*notesOnly) Show(Entry) error          { return nil }
func (n *notesOnly) Note(text string)        { n.add(text) }
func (*notesOnly) Progress(string, int, int) {}
