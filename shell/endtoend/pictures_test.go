//go:build unix

package endtoend

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"egsh/shell/render"
)

// onTerminal runs egsh on a terminal that gives a reply to each cue, and returns all that it showed.
func onTerminal(t *testing.T, env string, replies map[string]string, args ...string) string {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	egsh := exec.CommandContext(ctx, "egsh", append([]string{"--no-cache"}, args...)...)
	egsh.Env = append(strings.Fields(env), "TERM=xterm", "HOME="+t.TempDir(), "PATH="+os.Getenv("PATH"))
	terminal, err := pty.StartWithSize(egsh, &pty.Winsize{Cols: 80, Rows: 40})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var shown []byte
	for piece := make([]byte, 1<<16); err == nil; {
		var n int
		n, err = terminal.Read(piece)
		shown = append(shown, piece[:n]...)
		for cue, reply := range replies {
			if bytes.Contains(shown, []byte(cue)) {
				delete(replies, cue)
				_, err = terminal.WriteString(reply)
			}
		}
	}
	if err := egsh.Wait(); err != nil {
		t.Fatalf("%v after %q", err, shown)
	}
	return string(shown)
}

func TestPicturesSuitTheTerminal(t *testing.T) {
	const sixel, blocks, kitty = "\x1bP0;1q", "▀", "\x1b_G"
	for _, c := range []struct {
		name, env, answer, commands, want string
		questions                         int
	}{
		{"sixel", "", "\x1b[6;20;10t\x1b[?62;4;22c", "show 0; show 1", sixel, 1},
		{"no sixel", "", "\x1b[6;20;10t\x1b[?4;6c", "show 0", blocks, 1},
		{"silent", "", "", "show 0; show 1", blocks, 1},
		{"no picture", "", "", "ls", "", 0},
		{"chosen", "EGSH_PICTURES=kitty", "", "plot spectrum", kitty, 0},
		{"off", "EGSH_PICTURES=off", "", "show 0", "", 0},
		{"no colour", "NO_COLOR=1 EGSH_PICTURES=kitty", "", "show 0", "", 0},
		{"annotate", "TMUX=1", "", "annotate 0", blocks, 0},
		{"neighbours", "TMUX=1", "", "neighbours 0 in=none,kcca", blocks, 0},
		{"search", "TMUX=1", "", "search sky", blocks, 0},
		{"explain", "TMUX=1", "", "explain 0", blocks, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			shown := onTerminal(t, c.env, map[string]string{render.Question: c.answer}, "-c",
				"load demo images=40; "+c.commands)
			for _, sign := range []string{sixel, blocks, kitty} {
				if strings.Contains(shown, sign) != (sign == c.want) {
					t.Errorf("%q is wrongly there or missing in %.900q", sign, shown)
				}
			}
			if got := strings.Count(shown, render.Question); got != c.questions {
				t.Errorf("the terminal was asked %d times", got)
			}
		})
	}
}

func TestKeysTypedDuringTheQuestionAreKept(t *testing.T) {
	shown := onTerminal(t, "", map[string]string{
		"egsh>": "load demo images=40; show 0\r", render.Question: "show train:3; \x1b[?62cquit\r",
	})
	if strings.Count(shown, "▀") == 0 || !strings.Contains(shown[strings.LastIndex(shown, "quit"):], "train:3") {
		t.Errorf("got %q", shown)
	}
}
