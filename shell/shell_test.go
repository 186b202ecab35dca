package shell

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/encoding/unicode"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/engine/dataset/photo"
	"egsh/engine/dataset/scene"
	"egsh/engine/loader/realdata"
	"egsh/engine/work/cache"
	"egsh/shell/render"
)

// recorder is a frontend that keeps the last result and the tasks that ran.
type recorder struct {
	mu         sync.Mutex
	last       *result.Output
	tasks      []string
	onProgress func(task string, done int)
}

func (r *recorder) Show(e Entry) error { r.last = e.Result; return nil }

func (r *recorder) Note(string) {}

func (r *recorder) Progress(task string, done, _ int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.tasks, task) {
		r.tasks = append(r.tasks, task)
	}
	if r.onProgress != nil {
		r.onProgress(task, done)
	}
}

type tester struct {
	*testing.T
	*recorder
	shell *Shell
}

func newTester(t *testing.T, cacheDir string) tester {
	r := &recorder{}
	return tester{t, r, New(r, cache.NewStore(cacheDir, 1<<31, 1<<31), "test")}
}

// rows runs some commands, and returns the rows of the last.
func (t tester) rows(text string) [][]any {
	t.Helper()
	t.tasks = nil
	if err := t.shell.RunText(t.Context(), text, ""); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	if len(t.last.Tables) == 0 {
		return nil
	}
	return t.last.Tables[0].Rows
}

func TestSetRecomputesOnlyWhatDependsOnIt(t *testing.T) {
	sh := newTester(t, "")
	sh.rows("load demo images=100; extract lbp; fit kcca; rwr time=false")
	for _, step := range []struct{ change, tasks string }{
		{"gamma=0.9", "walk"},
		{"gamma=0.3", ""},
		{"dims=5", "neighbours walk"},
		{"kappa=1", "factorise neighbours walk"},
	} {
		if sh.rows("set " + step.change + "; eval time=false"); strings.Join(sh.tasks, " ") != step.tasks {
			t.Errorf("set %s ran %q, want %q", step.change, sh.tasks, step.tasks)
		}
	}
}

func TestAFailedCommandChangesNothing(t *testing.T) {
	sh := newTester(t, "")
	before := sh.rows("load demo images=60; extract rgb; eval; ls")
	for _, text := range []string{
		"set m=2 w=-1", "x = fit kcca weights=[1,2]", "load nothing", "rwr c=7", "rm kcca1 nothing", "set images=2",
	} {
		if sh.shell.RunText(t.Context(), text, "") == nil {
			t.Errorf("%s did not fail", text)
		}
		if after := sh.rows("ls"); !reflect.DeepEqual(after, before) {
			t.Errorf("after %s the objects are %v", text, after)
		}
	}
}

func TestAnInterruptedTuneKeepsItsRowsAndAppliesNothing(t *testing.T) {
	sh := newTester(t, "")
	before := sh.rows("load demo images=60; extract rgb; tagger vote; ls")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sh.onProgress = func(task string, done int) {
		if task == "sweep" && done == 3 {
			cancel()
		}
	}
	if err := sh.shell.RunText(ctx, "tune k=1:9", ""); !errors.Is(err, errInterrupted) {
		t.Fatalf("got %v", err)
	}
	if kept := sh.shell.Session.Table("tune"); kept == nil || len(kept.Table.Rows) != 3 ||
		!reflect.DeepEqual(sh.rows("ls"), before) {
		t.Errorf("kept %v", kept)
	}
}

func writeScene(t *testing.T, path string, seed uint64) {
	var p photo.Photo
	var data strings.Builder
	scene.Draw(seed, &p)
	if err := errors.Join(png.Encode(&data, p.Image()), os.WriteFile(path, []byte(data.String()), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestAChangedPhotoOrTagNeverGetsAnOldValue(t *testing.T) {
	t.Chdir(t.TempDir())
	cacheDir, tags := t.TempDir(), ""
	for i := range uint64(20) {
		writeScene(t, fmt.Sprint(i, ".png"), i+1)
		tags += fmt.Sprintln(fmt.Sprint(i, ".png"), strings.Join(scene.Tags(i+1), " "))
	}
	var last [][]any
	for _, change := range []func(){
		func() {},
		func() { writeScene(t, "3.png", 99); writeScene(t, "4.png", 98) },
		func() { tags = strings.Replace(tags, " sky", "", 3) },
	} {
		change()
		if err := os.WriteFile("tags.txt", []byte(tags), 0o600); err != nil {
			t.Fatal(err)
		}
		const text = "load . tags=tags.txt; extract lbp; annotate 0"
		cached, fresh := newTester(t, cacheDir).rows(text), newTester(t, "").rows(text)
		if !reflect.DeepEqual(cached, fresh) || reflect.DeepEqual(cached, last) {
			t.Fatalf("cached %v, fresh %v, before %v", cached, fresh, last)
		}
		warm := newTester(t, cacheDir)
		if last = warm.rows(text); !reflect.DeepEqual(last, fresh) || slices.Contains(warm.tasks, "kernel") {
			t.Fatalf("a warm shell ran %v, and gave %v", warm.tasks, last)
		}
	}
}

func TestEveryCorelPhotoGetsTheSameTagsAloneAsInTheBatch(t *testing.T) {
	sh := newTester(t, "")
	sh.rows("load '" + realdata.Path(t, "corel5k") + "'; eval")
	d, _ := sh.shell.Session.Data()
	for i, chosen := range sh.shell.Session.Results[0].Tallies[0].Chosen {
		for rank, row := range sh.rows("annotate '" + d.Images[d.Test[i]].Path + "'") {
			if row[2] != d.Words[chosen[rank]] {
				t.Errorf("photo %d alone gets %v, and in the batch %s", i, row[2], d.Words[chosen[rank]])
			}
		}
	}
}

func TestScriptsAsWindowsSavesThem(t *testing.T) {
	const text = "\ufefflet a=é\r\necho $a\r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	for _, data := range []string{text, utf16} {
		sh, path := newTester(t, ""), filepath.Join(t.TempDir(), "a.egsh")
		if err := errors.Join(os.WriteFile(path, []byte(data), 0o600),
			sh.shell.RunFile(t.Context(), path, nil)); err != nil || sh.last.Text != "é" {
			t.Errorf("%q gives %v, %v", data, sh.last, err)
		}
	}
}

func TestCompletion(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("my photos/x", 0o700); err != nil {
		t.Fatal(err)
	}
	sh := newTester(t, "")
	sh.rows("load demo images=200; linear = fit cca; graph")
	for line, want := range map[string]string{
		"ann":                    "otate ",
		"ls; x = fi":             "t ",
		"fit kc":                 "ca ",
		"fit kcca kappa_":        "text=",
		"tagger 2pknn norm=b":    "atch ",
		"set gam":                "ma=",
		"set linear.ridge_":      "text=",
		"eval lin":               "ear ",
		"search boats suns":      "et ",
		"annotate my":            "' photos/'",
		`annotate "my photos/`:   "x/",
		"load demo tags=my":      "' photos/'",
		"neighbours 1 in=a,line": "ar ",
		"sweep tagger=vote,j":    "ec ",
		"tagger vote lin":        "ear ",
		"nonsense a":             "",
	} {
		if _, endings := sh.shell.Complete(line); strings.Join(endings, "|") != want {
			t.Errorf("%q completes to %q, want %q", line, endings, want)
		}
	}
}

// needsMore matches examples that name a file, a dataset or a cluster that a test does not have.
var needsMore = regexp.MustCompile(`^(\w+ = )?(load|add|import|open|run|annotate|search|show|export (tags|xmp))\b` +
	`.*(\./|\.\w{2,5}\b|corel5k)|^fetch|^review|via=|extract clip|meaning=|^aliases`)

// TestExamples also checks that what each prints fits 80 columns.
func TestExamples(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	store := cache.NewStore("", 1<<30, 0)
	for _, command := range commands.Builtins.All() {
		if len(command.Examples) == 0 {
			t.Errorf("%s has no example", command.Name)
		}
		for _, example := range slices.Concat(command.Examples, []string{"help " + command.Name}) {
			if needsMore.MatchString(example) {
				continue
			}
			t.Run(example, func(t *testing.T) {
				t.Chdir(t.TempDir())
				sh := newTester(t, "")
				sh.shell.store = store
				sh.rows("load demo images=300; " + example)
				var screen strings.Builder
				if err := (render.Terminal{Out: &screen, Width: func() int { return 80 }}).Render(sh.last); err != nil {
					t.Fatal(err)
				}
				for line := range strings.Lines(screen.String()) {
					if ansi.StringWidth(line) > 80 {
						t.Errorf("too wide: %s", line)
					}
				}
			})
		}
	}
}

var updateDocs = flag.Bool("update-docs", false, "write the generated pages of docs/")

func TestReferenceIsCurrent(t *testing.T) {
	for path, want := range map[string]string{
		"../docs/commands.md": commands.CommandReference(&commands.Builtins),
		"../docs/methods.md":  commands.MethodReference(),
	} {
		if *updateDocs {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is stale; run make docs", path)
		}
	}
}
