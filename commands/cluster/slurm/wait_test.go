//go:build unix

package slurm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"egsh/engine/work"
)

// runWith runs an array of one task against stand-ins for Slurm's programs, and returns its notes.
// squeue does as it is told, and the task ends at its third call.
func runWith(t *testing.T, squeue string) (notes string) {
	dir := t.TempDir()
	for name, script := range map[string]string{
		"sbatch":  "echo 7",
		"scancel": "",
		"squeue":  "[ -e two ] && : >1.done; [ -e one ] && : >two; : >one; " + squeue,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	defer func(usual time.Duration) { diskLag = usual }(diskLag)
	diskLag = 0
	ctx := work.Observe(t.Context(), work.Observer{Note: func(text string) { notes += text + "\n" }})
	if err := (Array{Dir: dir, Command: []string{"true"}, Tasks: 1}).Run(ctx); err != nil {
		t.Errorf("%v, after:\n%s", err, notes)
	}
	return notes
}

func TestASilentControllerCancelsNothing(t *testing.T) {
	notes := runWith(t, "echo 'slurm_load_jobs error: Socket timed out on send/recv operation' >&2; exit 1")
	if strings.Contains(notes, "cancelled") || strings.Count(notes, "Socket timed out") != 1 {
		t.Errorf("the notes are:\n%s", notes)
	}
}

func TestAHeldTaskIsReported(t *testing.T) {
	notes := runWith(t, "echo '1 REQUEUE_HOLD job requeued in held state'")
	if !strings.Contains(notes, "REQUEUE_HOLD") || !strings.Contains(notes, "scontrol release 7") {
		t.Errorf("the notes are:\n%s", notes)
	}
}
