package hub

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"egsh/engine/format/atomicfile"
)

// A repository is a model on the Hub, and its folder in the cache:
//
//	models--OWNER--MODEL/blobs/ETAG              a file's contents
//	                     snapshots/COMMIT/FILE   a link to them
//	                     refs/REVISION           the commit that a branch or tag meant
//	                     .no_exist/COMMIT/FILE   says that the commit has no such file
type repository struct {
	id       string
	dir      string
	endpoint string
	token    string
	offline  bool
	patience time.Duration // with a server that sends nothing
}

// homeDir is where huggingface_hub keeps its cache and token, unless told otherwise.
func homeDir() string {
	caches := cmp.Or(pathVariable("XDG_CACHE_HOME"), expand("~/.cache"))
	return cmp.Or(pathVariable("HF_HOME"), filepath.Join(caches, "huggingface"))
}

// CacheDir returns the folder that models are downloaded into.
func CacheDir() string {
	return cmp.Or(pathVariable("HF_HUB_CACHE"), pathVariable("HUGGINGFACE_HUB_CACHE"), filepath.Join(homeDir(), "hub"))
}

// newRepository reads the environment as huggingface_hub documents it.
func newRepository(id string) (repository, error) {
	root := CacheDir()
	if strings.HasPrefix(root, "~") {
		return repository{}, fmt.Errorf("there is no home folder to keep %s in; set HF_HOME to a folder", id)
	}
	dir, err := filepath.Abs(filepath.Join(root, "models--"+strings.ReplaceAll(id, "/", "--")))
	r := repository{
		id:       id,
		dir:      dir,
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		token:    token(),
		offline:  isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		patience: 30 * time.Second,
	}
	if seconds, err := strconv.ParseFloat(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 64); err == nil && seconds > 0 {
		r.patience = time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	return r, err
}

// token returns HF_TOKEN, or else the one that `hf auth login` stored.
func token() string {
	if isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		return ""
	}
	if given := strings.TrimSpace(os.Getenv("HF_TOKEN")); given != "" {
		return given
	}
	stored, _ := os.ReadFile(cmp.Or(pathVariable("HF_TOKEN_PATH"), filepath.Join(homeDir(), "token")))
	return strings.TrimSpace(string(stored))
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

func pathVariable(name string) string { return expand(os.ExpandEnv(os.Getenv(name))) }

func expand(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

func (r repository) snapshot(commit string) string { return filepath.Join(r.dir, "snapshots", commit) }

func (r repository) blob(etag string) string { return filepath.Join(r.dir, "blobs", etag) }

func (r repository) lock(etag string) string {
	return filepath.Join(filepath.Dir(r.dir), ".locks", filepath.Base(r.dir), etag+".lock")
}

// cachedCommit returns the commit that a revision stands for, if no request is needed to tell.
func (r repository) cachedCommit(revision string) string {
	if commitHash.MatchString(revision) {
		return revision
	}
	text, _ := os.ReadFile(filepath.Join(r.dir, "refs", revision)) // An unreadable one is asked for again.
	return commitHash.FindString(strings.TrimSpace(string(text)))
}

func (r repository) keepRevision(revision, commit string) error {
	return writeFile(filepath.Join(r.dir, "refs", revision), commit)
}

func (r repository) absenceMark(commit, file string) string {
	return filepath.Join(r.dir, ".no_exist", commit, file)
}

func (r repository) knownAbsent(commit, file string) bool { return isFile(r.absenceMark(commit, file)) }

// link gives a blob its name in a snapshot. Where there are no symbolic links,
// as on Windows by default, the layout has the file itself there.
func (r repository) link(etag, commit, file string) error {
	path := filepath.Join(r.snapshot(commit), file)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	target, err := filepath.Rel(filepath.Dir(path), r.blob(etag))
	if err != nil {
		return err
	}
	_ = os.Remove(path) // It may be a link to a blob that was deleted.
	if os.Symlink(target, path) == nil {
		return nil
	}
	return os.Rename(r.blob(etag), path)
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
