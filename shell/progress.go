package shell

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/schollz/progressbar/v3"

	"egsh/shell/render"
)

type task struct {
	name    string
	started time.Time
}

const (
	// barDelay keeps quick work from flashing a bar.
	barDelay = 200 * time.Millisecond
	// clockDelay is how long a command may run with nothing to show for it, and clockTick how often that is checked.
	clockDelay, clockTick = 700 * time.Millisecond, 250 * time.Millisecond
)

// A clock shows the time that a command has taken, whenever there is no bar.
type clock struct {
	task
	timer *time.Timer
	shown bool
}

// Begin starts the clock of a command, which runs until EndProgress.
func (c *Console) Begin(verb string) {
	if !c.live {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopClock()
	own := &clock{task: task{verb, time.Now()}}
	own.timer, c.clock = time.AfterFunc(clockDelay, func() { c.tick(own) }), own
}

func (c *Console) tick(own *clock) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clock != own {
		return
	}
	if c.bar == nil {
		fmt.Fprintf(os.Stderr, "\r%s%s %.0f s", ansi.EraseEntireLine, render.Printable(own.name),
			time.Since(own.started).Seconds())
		own.shown = true
	}
	own.timer.Reset(clockTick)
}

func (c *Console) stopClock() {
	if c.clearBar(); c.clock != nil {
		c.clock.timer.Stop()
		c.clock = nil
	}
}

// Progress implements Frontend. Of tasks within tasks, the bar shows the innermost that has taken a while.
func (c *Console) Progress(name string, done, total int) {
	if !c.live {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.tasks, func(t task) bool { return t.name == name })
	if at < 0 {
		at, c.tasks = len(c.tasks), append(c.tasks, task{name, time.Now()})
	}
	if done >= total {
		if c.tasks = c.tasks[:at]; c.shown == name {
			c.clearBar()
		}
		return
	}
	if time.Since(c.tasks[at].started) < barDelay {
		return
	}
	if c.shown != name {
		c.clearBar()
		c.shown, c.bar = name, progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(render.Printable(name)),
			progressbar.OptionSetWidth(30), progressbar.OptionThrottle(80*time.Millisecond),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	_ = c.bar.Set(done) // A bar that cannot be drawn is no reason to stop.
}

// EndProgress takes down the bar and the clock.
func (c *Console) EndProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = nil
	c.stopClock()
}

func (c *Console) clearBar() {
	if c.bar != nil || c.clock != nil && c.clock.shown {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
	}
	if c.clock != nil {
		c.clock.shown = false
	}
	c.bar, c.shown = nil, ""
}
