//go:build unix

package endtoend

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// converse starts the prompt on a pseudo-terminal. The function that it returns
// types some keys and then waits for some text.
func converse(t *testing.T, home string, env ...string) func(keys, want string) {
	egsh := exec.CommandContext(t.Context(), "egsh", "--no-cache")
	egsh.Dir, egsh.Env = home, []string{"TERM=xterm", "NO_COLOR=1", "HOME=" + home, "PATH=" + os.Getenv("PATH")}
	egsh.Env = append(egsh.Env, env...)
	terminal, err := pty.StartWithSize(egsh, &pty.Winsize{Cols: 80, Rows: 40})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close(); _ = egsh.Wait() })
	var unread string
	return func(keys, want string) {
		t.Helper()
		if _, err := terminal.WriteString(keys); err != nil {
			t.Fatal(err)
		}
		hung := time.AfterFunc(time.Minute, func() { _ = egsh.Process.Kill() })
		defer hung.Stop()
		for piece := make([]byte, 1<<16); !strings.Contains(unread, want); {
			n, err := terminal.Read(piece)
			if unread += string(piece[:n]); err != nil {
				t.Fatalf("after %q, wanted %q and saw %q", keys, want, unread)
			}
		}
		_, unread, _ = strings.Cut(unread, want)
	}
}

func TestPrompt(t *testing.T) {
	home := t.TempDir()
	say := converse(t, home)
	say("", "egsh> ")
	say("loa\tdem\timages=100\r", "synthetic scenes")
	say("keep = fit cc\t\r", "correlations")
	say("nonsense\r", "error: no command")

	say("for i in 1 2 {\r", "  ... ")
	say("\techo loop$i }\r", "loop2")

	// Delete on an empty line, Home and End as tmux sends them, Ctrl-Space, and Ctrl-Left.
	say("\x1b[3~ho one xtwo\x1b[1~ec\x1b[4~\x00 three\x1b[1;5D\x1b[1;5D\x1b[3~\r", "\none two three")

	// Ctrl-C stops a long command once its bar shows, and every object stays.
	say("sweep ridge=0.1:50:0.1\r", "% |")
	say("\x03", "error: interrupted")
	say("info keep\r", "lineage")

	// Where the photos are missing, the offer to fetch them can be declined.
	say("load corel5k\r", "[y/N]")
	say("n\r", "load demo needs no download")
	say("echo the$i\r", "$i has no value")
	say("echo farewell; quit\r", "\nfarewell")

	// The history outlives the shell, and is the user's alone.
	say = converse(t, home)
	say("", "egsh> ")
	say("\x1b[A", "echo farewell; quit")
	files, _ := filepath.Glob(filepath.Join(home, "*", "*", "egsh", ".state", "history"))
	if len(files) != 1 {
		t.Fatalf("history files: %v", files)
	}
	if info, _ := os.Stat(files[0]); info.Mode().Perm() != 0o600 {
		t.Errorf("the history has mode %v", info.Mode())
	}
}

func TestWorkWithNoBarShowsAClock(t *testing.T) {
	// A server that keeps its answer back takes as long as the test likes, on any machine.
	answer := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-answer:
			http.NotFound(w, r)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(hub.Close)
	say := converse(t, t.TempDir(), "HF_ENDPOINT="+hub.URL)
	say("", "egsh> ")
	say("fetch dino\r", "fetch 1 s")
	close(answer)
	say("", "\r"+ansi.EraseEntireLine+"error: ")
}
