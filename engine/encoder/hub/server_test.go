package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	testModel  = "owner/model"
	testCommit = "0123456789abcdef0123456789abcdef01234567"
)

var testWeights = strings.Repeat("0123456789", 50_000)

// A fakeHub answers as the Hub does: small files itself, and weights by a redirect to a store on another host.
type fakeHub struct {
	files map[string]string
	hub   *httptest.Server
	store *httptest.Server

	mu          sync.Mutex
	refuse      http.HandlerFunc // stands in for the Hub
	deliver     http.HandlerFunc // stands in for the store
	hubTokens   []string
	storeTokens []string
	ranges      []string
}

func newFakeHub(t *testing.T) *fakeHub {
	f := &fakeHub{files: map[string]string{ConfigFile: "{}", weightsFile: testWeights, "pooling/config.json": "[]"}}
	f.hub = httptest.NewServer(http.HandlerFunc(f.serveHub))
	f.store = httptest.NewServer(http.HandlerFunc(f.serveStore))
	t.Cleanup(f.hub.Close)
	t.Cleanup(f.store.Close)
	for _, name := range []string{
		"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_TOKEN",
		"HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_TOKEN_PATH",
	} {
		unsetenv(t, name)
	}
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("HF_ENDPOINT", f.hub.URL)
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "60")
	return f
}

func (f *fakeHub) serveHub(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hubTokens = append(f.hubTokens, r.Header.Get("Authorization"))
	if f.refuse != nil {
		f.refuse(w, r)
		return
	}
	rest, known := strings.CutPrefix(r.URL.Path, "/"+testModel+"/resolve/")
	revision, name, _ := strings.Cut(rest, "/")
	contents, exists := f.files[name]
	switch {
	case !known:
		failWith(http.StatusUnauthorized, "RepoNotFound")(w, r)
		return
	case revision != "main" && revision != testCommit:
		failWith(http.StatusNotFound, "RevisionNotFound")(w, r)
		return
	}
	w.Header().Set("X-Repo-Commit", testCommit)
	switch {
	case !exists:
		failWith(http.StatusNotFound, "EntryNotFound")(w, r)
	case strings.HasSuffix(name, ".safetensors"):
		w.Header().Set("X-Linked-Etag", `"`+sha256Of(contents)+`"`)
		w.Header().Set("X-Linked-Size", fmt.Sprint(len(contents)))
		// Python tells the store from the Hub by its host's name, not its port.
		store := strings.Replace(f.store.URL, "127.0.0.1", "localhost", 1)
		http.Redirect(w, r, store+"/"+name, http.StatusFound)
	default:
		w.Header().Set(
			"Etag",
			fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(contents), contents))),
		)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(contents))
	}
}

func (f *fakeHub) serveStore(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	f.storeTokens = append(f.storeTokens, r.Header.Get("Authorization"))
	f.ranges = append(f.ranges, r.Header.Get("Range"))
	deliver := f.deliver
	f.mu.Unlock()
	if deliver != nil {
		deliver(w, r)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(f.files[r.URL.Path[1:]]))
}

func (f *fakeHub) deliverBy(deliver http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.deliver, f.ranges = deliver, nil
}

func failWith(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Error-Code", code)
		w.WriteHeader(status)
	}
}

// cutAfter serves ranges of the weights, but closes each early.
func cutAfter(bytes int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var from int
		if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from); err == nil {
			w.WriteHeader(http.StatusPartialContent)
		}
		fmt.Fprint(w, testWeights[from:min(from+bytes, len(testWeights))])
	}
}

func sha256Of(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
