//go:build unix

package shell

import (
	"errors"
	"image"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"egsh/shell/render"
)

// answerWait is how long a terminal has to say what it can show.
const answerWait = 700 * time.Millisecond

// measure reads the window's size, which can change between pictures.
func measure(screen *render.Screen) {
	size, err := unix.IoctlGetWinsize(int(os.Stdout.Fd()), unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return
	}
	if screen.Rows = int(size.Row); size.Xpixel >= size.Col && size.Ypixel >= size.Row {
		screen.Cell = image.Pt(int(size.Xpixel/size.Col), int(size.Ypixel/size.Row))
	}
}

// ask puts render.Question to the terminal, and returns any keys typed while it waited. It does not ask
// from the background, where that would stop the process, nor behind keys that may be meant for another program.
func ask(screen *render.Screen) (typed []byte, asked bool) {
	tty, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, false
	}
	defer unix.Close(tty)
	own, _ := unix.Getpgid(0)
	if foreground, err := unix.IoctlGetInt(int(os.Stdout.Fd()), unix.TIOCGPGRP); err != nil || foreground != own {
		return nil, false
	}
	before, err := term.MakeRaw(tty)
	if err != nil {
		return nil, false
	}
	defer term.Restore(tty, before) //nolint:errcheck // Only a terminal that has gone can refuse.
	if readable(tty, time.Now()) {
		return nil, false
	}
	if _, err := unix.Write(tty, []byte(render.Question)); err != nil {
		return nil, false
	}
	var input []byte
	deadline, piece := time.Now().Add(answerWait), make([]byte, 256)
	for complete := false; !complete && time.Now().Before(deadline) && readable(tty, deadline); {
		n, _ := unix.Read(tty, piece)
		if n <= 0 {
			break
		}
		input = append(input, piece[:n]...)
		typed, complete = screen.Hear(input)
	}
	return typed, true
}

// readable waits for input. It uses select, since macOS cannot poll a terminal.
func readable(fd int, deadline time.Time) bool {
	for {
		var set unix.FdSet
		set.Set(fd)
		wait := unix.NsecToTimeval(max(0, time.Until(deadline).Nanoseconds()))
		if n, err := unix.Select(fd+1, &set, nil, nil, &wait); !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
