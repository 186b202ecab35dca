package endtoend

import (
	"bufio"
	"bytes"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"egsh/engine/dataset/photo"
	"egsh/engine/dataset/scene"
	"egsh/engine/encoder/seeded"
)

// A submitter runs egsh in a folder, with a cache of its own whose name a job script must quote.
type submitter struct {
	*testing.T
	dir, cache string
}

func newSubmitter(t *testing.T) submitter {
	return submitter{t, t.TempDir(), filepath.Join(t.TempDir(), "it's 100%a cache")}
}

func onSlurm(t *testing.T) submitter {
	if os.Getenv("EGSH_TEST_SLURM") == "" {
		t.Skip("no test cluster: run scripts/slurm.sh start DIR, and set SLURM_CONF=DIR/slurm.conf and " +
			"EGSH_TEST_SLURM=1")
	}
	t.Parallel()
	return newSubmitter(t)
}

func (s submitter) command(script string, flags ...string) *exec.Cmd {
	command := exec.CommandContext(s.Context(), "egsh", append(flags, "--json", "-c", script)...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "EGSH_CACHE="+s.cache)
	return command
}

var seconds = regexp.MustCompile(`"seconds":[^,]*,`)

// run starts a script, calls meanwhile when it has submitted a job, and returns its rows, notes and success.
func (s submitter) run(command *exec.Cmd, meanwhile func(job string)) (rows, notes string, ok bool) {
	var out strings.Builder
	command.Stdout = &out
	stderr, err := command.StderrPipe()
	s.check(err)
	s.check(command.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		notes += lines.Text() + "\n"
		if rest, found := strings.CutPrefix(lines.Text(), "submitted Slurm job "); found && meanwhile != nil {
			job, _, _ := strings.Cut(rest, ",")
			meanwhile(job)
		}
	}
	ok = command.Wait() == nil
	return seconds.ReplaceAllString(out.String(), ""), notes, ok
}

func (s submitter) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s submitter) expect(text, pattern string) {
	s.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		s.Errorf("no match for %s in:\n%s", pattern, text)
	}
}

func (s submitter) slurm(program string, args ...string) string {
	out, err := exec.Command(program, args...).Output()
	s.check(err)
	return string(out)
}

// matchesLocal runs a script through Slurm where it says VIA, and then here with no cache.
// It returns the first run's notes.
func (s submitter) matchesLocal(script, via string) string {
	s.Helper()
	got, notes, ok := s.run(s.command(strings.ReplaceAll(script, "VIA", "via=slurm "+via)), nil)
	want, _, _ := s.run(s.command(strings.ReplaceAll(script, "VIA", ""), "--no-cache"), nil)
	if !ok || got != want {
		s.Errorf("through Slurm:\n%s%s\nhere:\n%s", notes, got, want)
	}
	return notes
}

const smallDemo = "load demo images=100; extract rgb; "

func TestSlurmSweepAndTune(t *testing.T) {
	s := onSlurm(t)
	script := smallDemo + "sweep kappa=0.10,0.5 m=2,3 seed=1,2 folds=2 VIA; sweep tagger=vote,rwr split=test VIA; " +
		"tagger vote; tune k=3,5,9 folds=1 VIA; eval time=false"
	s.expect(s.matchesLocal(script, "tasks=3 sbatch=--export=NONE"), `(?s)an array of 3.*an array of 2.*an array of 3`)
	if notes := s.matchesLocal(script, "tasks=2"); strings.Contains(notes, "submitted") {
		t.Errorf("nothing was missing, and yet:\n%s", notes)
	}
	// Rows that were kept belong to their data and recipes.
	s.expect(s.matchesLocal("load demo images=100 seed=2; extract rgb; sweep tagger=vote,rwr split=test VIA", ""),
		"an array of 2")
}

func TestSlurmTuneWithNoValues(t *testing.T) {
	s := onSlurm(t)
	s.expect(s.matchesLocal(smallDemo+"fit none; tagger vote; tune folds=1 VIA; set", "tasks=2"),
		`(?s)submitted.*submitted.*applied`)
}

func TestSlurmExtractLearnsCodebooksOnce(t *testing.T) {
	s := onSlurm(t)
	s.expect(s.matchesLocal("load demo images=40; extract hue lbp VIA; fit none; annotate 0 1 2", "tasks=3"),
		`an array of 1\n.*an array of 3\n(by default.*\n)?$`)
}

func TestSlurmNamesAFailedTask(t *testing.T) {
	s := onSlurm(t)
	var drawn photo.Photo
	var last string
	for i := range 30 {
		last = filepath.Join(s.dir, "photos", fmt.Sprint("word", i/10), fmt.Sprintf("%02d.png", i))
		s.check(os.MkdirAll(filepath.Dir(last), 0o700))
		file, err := os.Create(last)
		s.check(err)
		scene.Draw(uint64(i+1), &drawn)
		s.check(png.Encode(file, drawn.Image()))
		s.check(file.Close())
	}
	_, notes, ok := s.run(s.command("load ./photos; extract rgb via=slurm tasks=3 sbatch=--hold"), func(job string) {
		s.check(os.Rename(last, last+".gone"))
		s.slurm("scontrol", "release", job)
	})
	s.expect(fmt.Sprint(ok, notes), `(?s)^false.*task \d+_3 failed \(FAILED\); its log is .*3\.log\n.*29\.png`)
	s.check(os.Rename(last+".gone", last))
	s.expect(s.matchesLocal("load ./photos; extract rgb VIA; fit none; annotate train:0", "tasks=3"),
		`2 of the 3 portions.*\n.*an array of 1`)
}

func TestSlurmNetworkGivesTheLocalBitsThoughATaskIsLost(t *testing.T) {
	s := onSlurm(t)
	s.check(seeded.DINO(filepath.Join(s.dir, "weights"), 1))
	const extract = "load demo images=30; extract dino model=./weights "
	_, notes, ok := s.run(s.command(extract+"via=slurm tasks=3 sbatch=--hold"), func(job string) {
		s.slurm("scancel", job+"_2")
		s.slurm("scontrol", "release", job+"_1", job+"_3")
	})
	s.expect(fmt.Sprint(ok, notes), `(?s)^false.*task \d+_2 failed`)
	_, notes, _ = s.run(s.command(extract+"via=slurm tasks=3; export features cluster.npy"), nil)
	s.expect(notes, `2 of the 3 portions.*\n.*an array of 1\n$`)
	s.run(s.command(extract+"; export features local.npy", "--no-cache"), nil)
	cluster, err := os.ReadFile(filepath.Join(s.dir, "cluster.npy"))
	s.check(err)
	local, err := os.ReadFile(filepath.Join(s.dir, "local.npy"))
	if s.check(err); !bytes.Equal(cluster, local) {
		t.Error("the cluster's features differ from the local ones")
	}
}

func TestSlurmKeepsFinishedRows(t *testing.T) {
	s := onSlurm(t)
	rows, notes, ok := s.run(s.command(smallDemo+"sweep m=1:6 split=test via=slurm tasks=3 sbatch=--hold"),
		func(job string) {
			s.slurm("scancel", job+"_2")
			s.slurm("scontrol", "release", job+"_1", job+"_3")
		})
	s.expect(fmt.Sprint(ok, notes), `(?s)^false.*task \d+_2 failed`)
	s.expect(rows, `"m":1,[^}]*},{"m":2,[^}]*},{"m":5,[^}]*},{"m":6,`)
	s.expect(s.matchesLocal(smallDemo+"sweep m=1:6 split=test VIA", ""), `4 of the 6 points.*\n.*an array of 2`)
}

func TestSlurmInterruptCancelsTheArray(t *testing.T) {
	s := onSlurm(t)
	command, id := s.command(smallDemo+"sweep m=1:6 via=slurm sbatch=--hold"), ""
	_, notes, _ := s.run(command, func(job string) {
		id = job
		s.expect(s.slurm("squeue", "-h", "-j", id, "-o", "%T"), "PENDING")
		s.check(command.Process.Signal(os.Interrupt))
	})
	s.expect(notes, `(?s)cancelled Slurm job `+id+`.*interrupted`)
	for tries := 0; s.slurm("squeue", "-h", "-j", id) != ""; tries++ {
		if time.Sleep(100 * time.Millisecond); tries == 100 {
			t.Fatal("the array is still in the queue")
		}
	}
}

const scriptedTagger = `go egsh.Tagger("nearest", "", func(q egsh.Query, s egsh.Settings) []float64 {
	scores := make([]float64, q.Words)
	for _, neighbour := range q.Nearest(s.Int("k")) {
		for _, word := range neighbour.Tags {
			scores[word] += bonus
		}
	}
	return scores
}, egsh.Int("k", 3, 1, 20, ""))
`

func TestSlurmRunsScriptedMethods(t *testing.T) {
	s := onSlurm(t)
	script := smallDemo + "go bonus := 1.0\n" + scriptedTagger +
		"tagger nearest; sweep k=2,5 split=test VIA\ngo bonus = -1\nsweep k=2,5 split=test VIA"
	s.expect(s.matchesLocal(script, "tasks=1"), `(?s)submitted.*submitted`)

	// Go that gives another method when it is run again must not give other numbers.
	_, notes, _ := s.run(s.command(smallDemo+"go bonus := float64(os.Getpid())\n"+scriptedTagger+"sweep "+
		"tagger=nearest,vote via=slurm tasks=1"), nil)
	s.expect(notes, "the tagger nearest is not here what it was")

	// A task passes over a sweep whose rows are dropped, and refuses one whose rows are used.
	const register, sweep = smallDemo + "go {\nbonus := 1.0\n", `egsh.Run("sweep tagger=nearest,vote VIA")`
	s.expect(s.matchesLocal(register+scriptedTagger[3:]+sweep+" }", "tasks=1"), "submitted")
	_, notes, _ = s.run(s.command(register+scriptedTagger[3:]+"rows := "+strings.Replace(sweep, "VIA",
		"folds=2 via=slurm tasks=1", 1)+"\n_ = rows }"), nil)
	s.expect(notes, "would submit another job")
}

func TestSlurmLeavesOutDeclinedGo(t *testing.T) {
	s := onSlurm(t)
	mark := filepath.Join(s.dir, "mark")
	s.run(s.command(smallDemo+"go {\nbonus := 1.0\n"+scriptedTagger[3:]+
		`os.WriteFile("mark", nil, 0o600) }; save with-go.egz`), nil)
	s.check(os.Remove(mark))
	s.matchesLocal("open with-go.egz go=skip; sweep m=1,2 split=test VIA", "tasks=1")
	if _, err := os.Stat(mark); err == nil {
		t.Error("a task ran Go that the user had declined")
	}
}

func TestSlurmRefusesOptions(t *testing.T) {
	s := onSlurm(t)
	_, notes, _ := s.run(s.command(smallDemo+`sweep m=1,2 via=slurm sbatch="-p nowhere"`), nil)
	s.expect(notes, "sbatch failed.*invalid partition")
}

func TestViaSlurmSaysWhatItLacks(t *testing.T) {
	s := newSubmitter(t)
	for _, work := range []string{"sweep m=1,2", "tune", "extract lbp"} {
		script := "load demo images=40; " + work + " via=slurm"
		for want, command := range map[string]*exec.Cmd{
			"leave out --no-cache":  s.command(script, "--no-cache"),
			"sbatch is not on PATH": s.command(script),
			"leave --array=1-3 out": s.command(script + " sbatch=--array=1-3"),
		} {
			command.Env = append(command.Env, "PATH="+t.TempDir())
			_, notes, _ := s.run(command, nil)
			s.expect(notes, "error: .*"+want)
		}
	}
}
