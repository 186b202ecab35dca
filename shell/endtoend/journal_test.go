//go:build unix

package endtoend

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A mortalShell is egsh at a prompt on a pseudo-terminal, for a test to kill.
type mortalShell struct {
	t        *testing.T
	process  *exec.Cmd
	terminal *os.File
	mu       sync.Mutex
	unread   []byte
}

func startMortal(t *testing.T, home, folder string) *mortalShell {
	m := &mortalShell{t: t, process: exec.Command("egsh")}
	m.process.Dir = folder
	m.process.Env = append(os.Environ(), "XDG_DATA_HOME="+home, "EGSH_CACHE="+filepath.Join(home, "cache"),
		"TERM=xterm", "NO_COLOR=1")
	var err error
	if m.terminal, err = pty.StartWithSize(m.process, &pty.Winsize{Rows: 50, Cols: 300}); err != nil {
		t.Skipf("needs a pseudo-terminal: %v", err)
	}
	t.Cleanup(m.kill)
	go func() {
		for buffer := make([]byte, 4096); ; {
			n, err := m.terminal.Read(buffer)
			if err != nil {
				return
			}
			m.mu.Lock()
			m.unread = append(m.unread, buffer[:n]...)
			m.mu.Unlock()
		}
	}()
	return m
}

func (m *mortalShell) kill() {
	_ = m.process.Process.Kill() // It may have ended already.
	_ = m.process.Wait()
	m.terminal.Close()
}

// await returns the output up to the end of a pattern.
func (m *mortalShell) await(pattern string) []byte {
	m.t.Helper()
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		m.mu.Lock()
		seen := m.unread
		at := regexp.MustCompile(pattern).FindIndex(seen)
		if at != nil {
			m.unread = seen[at[1]:]
		}
		m.mu.Unlock()
		if at != nil {
			return seen[:at[1]]
		}
		if time.Since(start) > time.Minute {
			m.t.Fatalf("no %q in:\n%s", pattern, seen)
		}
	}
}

func (m *mortalShell) send(line string) *mortalShell {
	if _, err := m.terminal.WriteString(line + "\r"); err != nil {
		m.t.Fatal(err)
	}
	return m
}

// do runs a line to its end, and returns what it printed.
func (m *mortalShell) do(line string) []byte {
	m.t.Helper()
	return m.send(line + `; echo "fini"shed`).await("finished")
}

func (m *mortalShell) quit() {
	m.send("quit")
	if err := m.process.Wait(); err != nil {
		m.t.Error(err)
	}
}

const (
	freshPrompt     = `help\.\s[^?]*egsh> `
	restoreQuestion = `again\?[^?]*\[y/N\] `
)

func TestKilledSessionIsRestored(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	drawPhotos(t, filepath.Join(project, "photos"), 30, 1)
	writeOrFail(t, filepath.Join(project, "steps.egsh"), []byte("set m=$n; export results inner.csv"))
	first := startMortal(t, home, project)
	first.await(freshPrompt)
	// Only a question makes kcca1, which a later command names.
	first.do("let n=2; load photos tags=tags.csv; extract hsv; neighbours 1; set kcca1.kappa=3; " +
		"base = eval time=false; run steps.egsh; eval time=false")
	first.send("fit nonsense").await("error")
	first.do("export results before.csv; export script before.egsh")

	// A shell that is alive is not offered to another, nor is one that quit.
	second := startMortal(t, home, project)
	second.await(freshPrompt)
	second.do("load demo images=20")
	second.quit()

	first.send("sweep w=1:500:1 kappa=1:9:1")
	journals := filepath.Join(home, "egsh", ".state", "journal", "*.jsonl")
	files, _ := filepath.Glob(journals)
	if len(files) != 1 {
		t.Fatalf("the journals are %v", files)
	}
	for start := time.Now(); !bytes.Contains(readOrFail(t, files[0]), []byte("sweep")) &&
		time.Since(start) < time.Minute; {
		time.Sleep(time.Millisecond)
	}
	first.kill()
	if info, _ := os.Stat(files[0]); info.Mode().Perm() != 0o600 {
		t.Errorf("the journal's mode is %v", info.Mode())
	}
	results, script := readOrFail(t, filepath.Join(project, "before.csv")),
		readOrFail(t, filepath.Join(project, "before.egsh"))
	removeOrFail(t, filepath.Join(project, "inner.csv"), filepath.Join(project, "before.csv"),
		filepath.Join(project, "steps.egsh"))

	// It is restored from another folder, and again after a second kill.
	for _, running := range []string{"skipped: sweep w=", "abruptly"} {
		next := startMortal(t, home, t.TempDir())
		next.await(running)
		next.await(restoreQuestion)
		next.send("y").await(`restored;[^?]*egsh> `)
		next.do("export results after.csv; export script after.egsh; assert F1 > $n")
		if !bytes.Equal(readOrFail(t, filepath.Join(project, "after.csv")), results) ||
			!bytes.Equal(readOrFail(t, filepath.Join(project, "after.egsh")), script) {
			t.Error("the restored results or objects differ")
		}
		removeOrFail(t, filepath.Join(project, "after.csv"))
		next.kill()
	}
	if written, _ := filepath.Glob(filepath.Join(project, "*.csv")); written != nil {
		t.Errorf("restoring wrote %v", written)
	}

	declining := startMortal(t, home, project)
	declining.await(restoreQuestion)
	declining.send("n").await(`kept in[^?]*egsh> `)
	declining.quit()
	if kept := readOrFail(t, filepath.Join(home, "egsh", ".state", "unrestored.egsh")); !bytes.Contains(kept,
		[]byte("\nset m=2\n")) {
		t.Errorf("the commands kept are:\n%s", kept)
	}
	if files, _ = filepath.Glob(journals); files != nil {
		t.Errorf("still to be offered: %v", files)
	}
}

func TestUnsavedWorkOutlivesQuit(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	for _, leave := range []string{"quit", "\x04"} {
		first := startMortal(t, home, project)
		first.await(freshPrompt)
		first.do("load demo images=30; extract rgb; base = eval time=false; base = eval n=2; export results a.csv")
		first.await("egsh> ")
		first.send(leave).await("restore brings it back")
		_ = first.process.Wait()

		next := startMortal(t, home, project)
		next.await(freshPrompt)
		next.do("restore; export results b.csv; save work.egz")
		next.quit()
		if !bytes.Equal(readOrFail(t, filepath.Join(project, "a.csv")),
			readOrFail(t, filepath.Join(project, "b.csv"))) {
			t.Error("the restored results differ")
		}
		if files, _ := filepath.Glob(filepath.Join(home, "egsh", ".state", "journal", "*")); files != nil {
			t.Errorf("saved work left behind %v", files)
		}
	}
}

func TestEachDeclinedRestoreIsKept(t *testing.T) {
	home := t.TempDir()
	m := startMortal(t, home, home)
	m.await(freshPrompt)
	for _, command := range []string{"load demo images=21", "load demo images=22"} {
		m.do(command)
		m.kill()
		m = startMortal(t, home, home)
		m.await(restoreQuestion)
		m.send("n").await(`kept in[^?]*egsh> `)
	}
	for name, want := range map[string]string{"unrestored.egsh": "images=21", "unrestored-2.egsh": "images=22"} {
		if kept := readOrFail(t, filepath.Join(home, "egsh", ".state", name)); !bytes.Contains(kept, []byte(want)) {
			t.Errorf("%s holds %s", name, kept)
		}
	}
}

func TestRestoreKeepsValuesThoughTheTagsWereEdited(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	drawPhotos(t, filepath.Join(project, "photos"), 40, 1)
	first := startMortal(t, home, project)
	first.await(freshPrompt)
	first.do(`load photos tags=tags.csv; extract rgb; fit kcca; base = eval; go { egsh.Run("inner = eval n=2") }`)
	first.send("sweep w=1:500:1 m=1:90 split=test").await(`sweep +[1-9]\d*% \|`)
	first.send("\x03").await("interrupted")
	first.do("export results results1.csv; export sweep sweep1.csv")
	first.kill()
	tags := filepath.Join(project, "photos", "tags.csv")
	lines := bytes.SplitAfter(readOrFail(t, tags), []byte("\n"))
	writeOrFail(t, tags, bytes.Join(lines[:len(lines)*3/4], nil))

	next := startMortal(t, home, project)
	next.await(restoreQuestion)
	next.send("y").await(`(?s)data has changed.*restored;[^?]*egsh> `)
	next.do("export results results2.csv; export sweep sweep2.csv")
	for _, name := range []string{"results", "sweep"} {
		was, is := readOrFail(t, filepath.Join(project, name+"1.csv")),
			readOrFail(t, filepath.Join(project, name+"2.csv"))
		if !bytes.Equal(was, is) {
			t.Errorf("%s was\n%s\nand is\n%s", name, was, is)
		}
	}
}

func TestRestoreStartsFromTheLastSave(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	newWorkbench(t).do("load demo images=30; extract hsv; save '" + filepath.Join(project, "work.egz") + "'")
	first := startMortal(t, home, project)
	first.await(freshPrompt)
	first.do("open work.egz; eval; save work.egz; eval")
	first.kill()
	next := startMortal(t, home, project)
	next.await("2 commands " + restoreQuestion)
	next.send("y").await(`restored;[^?]*egsh> `)
	if listed := next.do("results"); !bytes.Contains(listed, []byte("r2")) || bytes.Contains(listed, []byte("r3")) {
		t.Errorf("the results are:\n%s", listed)
	}
}
