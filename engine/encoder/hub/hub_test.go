package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"egsh/engine/work"
)

func unsetenv(t *testing.T, name string) {
	t.Setenv(name, "") // This restores it afterwards.
	if err := os.Unsetenv(name); err != nil {
		t.Fatal(err)
	}
}

func digestOf(ctx context.Context, name string) (string, error) {
	m, err := Open(ctx, name)
	if err != nil {
		return "", err
	}
	return m.Digest(ctx)
}

func wantWeights(t *testing.T, name string) {
	t.Helper()
	if got, err := digestOf(t.Context(), name); err != nil || got != sha256Of(testWeights) {
		t.Errorf("got weights %q and %v", got, err)
	}
}

func wantFailure(t *testing.T, name string, phrases ...string) {
	t.Helper()
	_, err := digestOf(t.Context(), name)
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", name, err, phrase)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := writeFile(path, text); err != nil {
		t.Fatal(err)
	}
}

func cached(parts ...string) string {
	return filepath.Join(os.Getenv("HF_HOME"), "hub", "models--owner--model", filepath.Join(parts...))
}

func TestACachedModelNeedsNoServer(t *testing.T) {
	f := newFakeHub(t)
	var done, total int
	ctx := work.Observe(t.Context(), work.Observer{Progress: func(_ string, d, n int) { done, total = d, n }})
	if _, err := digestOf(ctx, testModel); err != nil || done != 500 || total != 500 {
		t.Fatalf("got %v, and progress %d of %d", err, done, total)
	}
	for range 2 {
		m, err := Open(ctx, testModel)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := m.File(ctx, "vocab.txt"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("an absent file gave %v", err)
		}
		path, err := m.File(ctx, "tokenizer.json", "pooling/config.json")
		if text, _ := os.ReadFile(path); err != nil || string(text) != "[]" {
			t.Errorf("got %q and %v", text, err)
		}
		wantWeights(t, testModel)
		wantWeights(t, testModel+"@"+testCommit)
		f.hub.Close()
	}
}

func TestTheTokenStaysWithTheHub(t *testing.T) {
	for _, stored := range []bool{false, true} {
		f := newFakeHub(t)
		if stored {
			write(t, filepath.Join(os.Getenv("HF_HOME"), "token"), "secret\n")
		} else {
			t.Setenv("HF_TOKEN", "secret")
		}
		wantWeights(t, testModel)
		if !slices.Equal(slices.Compact(f.hubTokens), []string{"Bearer secret"}) ||
			!slices.Equal(f.storeTokens, []string{""}) {
			t.Errorf("the Hub saw %q and the store %q", f.hubTokens, f.storeTokens)
		}
	}
}

func TestACutOffDownloadResumes(t *testing.T) {
	f := newFakeHub(t)
	f.deliverBy(cutAfter(100_000))
	wantFailure(t, testModel, "cut off after 300 kB", "resume")
	if isFile(cached("snapshots", testCommit, weightsFile)) {
		t.Error("a part of the weights stands for the whole")
	}
	f.deliverBy(nil)
	wantWeights(t, testModel)
	if !slices.Equal(f.ranges, []string{"bytes=300000-"}) {
		t.Errorf("asked for %q", f.ranges)
	}
}

func TestWhatAnEarlierAttemptLeftDoesNoHarm(t *testing.T) {
	whole := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, testWeights) }
	for _, left := range []string{"", testWeights[:7], "damaged", testWeights, testWeights + "more"} {
		for _, deliver := range []http.HandlerFunc{nil, whole} {
			for _, suffix := range []string{".incomplete", ""} {
				newFakeHub(t).deliverBy(deliver)
				write(t, cached("blobs", sha256Of(testWeights)+suffix), left)
				wantWeights(t, testModel)
			}
		}
	}
}

func TestStallsAndInterruptsEndTheWait(t *testing.T) {
	f := newFakeHub(t)
	ctx, interrupt := context.WithCancel(t.Context())
	f.deliverBy(func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	})
	if _, err := digestOf(ctx, testModel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.2")
	wantFailure(t, testModel, "stopped answering")
}

func TestWrongWeightsAreRefused(t *testing.T) {
	f := newFakeHub(t)
	f.deliverBy(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x"+testWeights[1:]) })
	wantFailure(t, testModel, "does not match its hash")
	f.deliverBy(nil)

	t.Cleanup(func() { delete(pins, testModel) })
	pins[testModel] = Pin{Commit: testCommit, SHA256: sha256Of("others")}
	wantFailure(t, testModel, "other weights than the published")
	pins[testModel] = Pin{Commit: testCommit, SHA256: sha256Of(testWeights)}
	wantWeights(t, testModel)

	write(t, cached("blobs", sha256Of(testWeights)), "rotten")
	wantFailure(t, testModel, "damaged", "delete")
	if err := os.Remove(cached("snapshots", testCommit, weightsFile)); err != nil {
		t.Fatal(err)
	}
	wantWeights(t, testModel)
}

func TestErrorsNameTheCauseAndTheWayOut(t *testing.T) {
	f := newFakeHub(t)
	wantFailure(t, "owner/typo", "no such model", "check its name")
	wantFailure(t, testModel+"@v9", "no such revision")
	wantFailure(t, "./nowhere", "neither a folder nor")
	wantFailure(t, "hub.go", "is a file")
	wantFailure(t, t.TempDir(), "has no config.json")
	for phrase, refuse := range map[string]http.HandlerFunc{
		"gated; accept its terms": failWith(http.StatusUnauthorized, "GatedRepo"),
		"403 Forbidden":           failWith(http.StatusForbidden, ""),
		"no such model or file":   failWith(http.StatusNotFound, ""),
		"Unavailable; try again":  failWith(http.StatusServiceUnavailable, ""),
		"any proxy":               func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in") },
	} {
		f.refuse = refuse
		wantFailure(t, testModel, phrase)
	}
	f.refuse, f.files = nil, map[string]string{ConfigFile: "{}"}
	wantFailure(t, testModel, "has no model.safetensors")

	f = newFakeHub(t)
	f.files = map[string]string{ConfigFile: "{}", "pytorch_model.bin": "code"}
	wantFailure(t, testModel, "only as a pickle", "save_pretrained")

	newFakeHub(t)
	write(t, filepath.Join(os.Getenv("HF_HOME"), "hub"), "a file where the cache should be")
	wantFailure(t, testModel, "set HF_HOME")

	f = newFakeHub(t)
	if _, err := Open(Local(t.Context()), testModel); err == nil || !strings.Contains(err.Error(), "fetch") {
		t.Errorf("got %v", err)
	}
	t.Setenv("HF_HUB_OFFLINE", "yes")
	wantFailure(t, testModel, "HF_HUB_OFFLINE is set")
	if len(f.hubTokens) > 0 {
		t.Error("a request was made offline")
	}
	t.Setenv("HF_HUB_OFFLINE", "0")
	f.hub.Close()
	wantFailure(t, testModel, "cannot be reached", "connect")
}

func TestShardsAndFolders(t *testing.T) {
	newFakeHub(t).files = map[string]string{
		ConfigFile: "{}", "1.safetensors": testWeights[:9], "2.safetensors": testWeights[9:],
		shardIndex: `{"weight_map": {"a": "2.safetensors", "b": "1.safetensors", "c": "2.safetensors"}}`,
	}
	wantWeights(t, testModel)
	wantWeights(t, cached("snapshots", testCommit))
}

func TestSeveralReadersDownloadOnce(t *testing.T) {
	f := newFakeHub(t)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() { wantWeights(t, testModel) })
	}
	readers.Wait()
	if len(f.ranges) != 1 {
		t.Errorf("downloaded %d times", len(f.ranges))
	}
}

func TestPythonSharesTheCache(t *testing.T) {
	python := os.Getenv("EGSH_TORCH_PYTHON")
	if python == "" || exec.Command(python, "-c", "import huggingface_hub").Run() != nil {
		t.Skip("EGSH_TORCH_PYTHON does not name a Python that has huggingface_hub")
	}
	download := func() {
		script := `
import huggingface_hub as hub
hub.hf_hub_download("owner/model", "config.json")
print(len(open(hub.hf_hub_download("owner/model", "model.safetensors")).read()), hub.scan_cache_dir().warnings)`
		command := exec.Command(python, "-c", script)
		command.Stderr = t.Output()
		if out, err := command.Output(); err != nil || string(out) != "500000 []\n" {
			t.Fatalf("Python said %q: %v", out, err)
		}
	}
	t.Setenv("HF_HUB_DISABLE_TELEMETRY", "1")
	newFakeHub(t)
	wantWeights(t, testModel)
	t.Setenv("HF_HUB_OFFLINE", "1")
	download()

	newFakeHub(t)
	download()
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantWeights(t, testModel)
}
