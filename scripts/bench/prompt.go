//go:build unix

package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

// A prompt is egsh on a pseudo-terminal.
type prompt struct {
	shell    *exec.Cmd
	home     string
	terminal *os.File
	pieces   chan []byte
}

// A turn runs from Enter to the next prompt, pictures included.
type turn struct {
	shown   []byte
	seconds float64
	silence float64 // the longest time with nothing on the screen to show for it
	// stopping is the time from Ctrl-C to the prompt, or 0 if the command finished.
	stopping float64
}

func startPrompt() *prompt {
	home := must(os.MkdirTemp("", "egsh-bench"))
	p := &prompt{home: home, shell: exec.Command(*egsh, "--no-cache"), pieces: make(chan []byte)}
	p.shell.Env = append(os.Environ(), "HOME="+home, "XDG_DATA_HOME="+home, "TERM=xterm", "EGSH_PICTURES=blocks")
	p.terminal = must(pty.StartWithSize(p.shell, &pty.Winsize{Cols: 80, Rows: 50}))
	go func() {
		defer close(p.pieces)
		for {
			piece := make([]byte, 1<<14)
			n, err := p.terminal.Read(piece)
			if err != nil {
				return
			}
			p.pieces <- piece[:n]
		}
	}()
	p.await()
	return p
}

func (p *prompt) enter(command string) turn {
	must(p.terminal.WriteString(command + "\r"))
	return p.await()
}

// await reads up to the next prompt, and presses Ctrl-C if its patience runs out.
func (p *prompt) await() (t turn) {
	start, impatience := time.Now(), time.After(*patience)
	last, pressed := start, time.Time{}
	// The editor redraws its prompt for each key, so only one after a new line counts.
	for end := -1; end < 0 || !bytes.Contains(t.shown[end:], []byte("egsh> ")); {
		select {
		case <-impatience:
			pressed = time.Now()
			must(p.terminal.WriteString("\x03"))
		case piece, alive := <-p.pieces:
			if !alive {
				log.Fatalf("egsh ended (%v) after\n%s", p.shell.Wait(), t.shown)
			}
			t.silence, last = max(t.silence, time.Since(last).Seconds()), time.Now()
			t.shown = append(t.shown, piece...)
			end = bytes.LastIndexByte(t.shown, '\n')
		}
	}
	if t.seconds = time.Since(start).Seconds(); !pressed.IsZero() {
		t.stopping = time.Since(pressed).Seconds()
	}
	return t
}

// quit does not wait to be asked about unsaved work.
func (p *prompt) quit() {
	must(0, p.shell.Process.Kill())
	_ = p.shell.Wait() // It was killed.
	must(0, errors.Join(p.terminal.Close(), os.RemoveAll(p.home)))
}
