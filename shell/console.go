package shell

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"egsh/shell/render"
)

// A Console is the frontend of a process: results on standard output, and notes and progress on standard error.
type Console struct {
	json     bool
	terminal render.Terminal
	live     bool // standard error is a terminal

	screen *render.Screen // nil until the first picture
	asked  bool           // the terminal has been asked what it can show
	keys   keyboard

	mu    sync.Mutex
	tasks []task // unfinished, the outermost first
	bar   *progressbar.ProgressBar
	shown string // the task that the bar is of
	clock *clock // nil unless a command is running
}

// NewConsole returns the console, which prints JSON lines or tables.
func NewConsole(json bool) *Console {
	c := &Console{
		json: json, terminal: render.Terminal{Out: os.Stdout}, keys: keyboard{from: os.Stdin},
		live: isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb",
	}
	if isTerminal(os.Stdout) {
		c.terminal.Width = func() int { return widthOf(os.Stdout) }
		c.terminal.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	if c.terminal.Colour {
		c.terminal.Screen = c.lookAtScreen
	}
	return c
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func widthOf(f *os.File) int {
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Show implements Frontend.
func (c *Console) Show(e Entry) error {
	c.EndProgress()
	if c.json {
		return render.JSON(os.Stdout, e.Verb, e.Took, e.Result)
	}
	return c.terminal.Render(e.Result)
}

// Note implements Frontend.
func (c *Console) Note(text string) { c.say(ansi.Style{}.Faint(), text) }

// Fail reports an error.
func (c *Console) Fail(err error) {
	if c.EndProgress(); c.live && errors.Is(err, errInterrupted) {
		fmt.Fprint(os.Stderr, "\r") // over the terminal's own ^C
	}
	c.say(ansi.Style{}.ForegroundColor(ansi.Red), "error: "+err.Error())
}

func (c *Console) say(style ansi.Style, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
	if text = render.Printable(text); c.live {
		text = ansi.Wordwrap(text, widthOf(os.Stderr), "")
	}
	if c.live && os.Getenv("NO_COLOR") == "" {
		text = style.Styled(text)
	}
	fmt.Fprintln(os.Stderr, text)
}
