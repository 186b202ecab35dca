// Package hub finds a pretrained model's files: in a folder, or on the Hugging
// Face Hub, from which it downloads each file on first use.
//
// Downloads go into the cache of Python's huggingface_hub, in its layout, so
// the two share their files. It honours HF_HOME, HF_HUB_CACHE, HF_HUB_OFFLINE,
// HF_ENDPOINT, HF_TOKEN and HF_HUB_DOWNLOAD_TIMEOUT. A file that is in the
// cache costs no request.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// ConfigFile is the file that every model has.
const ConfigFile = "config.json"

// A Model is one revision of a model's files.
type Model struct {
	Name   string // as it was given to Open
	Dir    string // holds each file that File or Weights has returned, under its own name
	Commit string // empty for a folder

	repository repository // zero for a folder
	pin        Pin
}

var (
	hubName    = regexp.MustCompile(`^(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}(@\w[\w./-]*)?$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// IsFolder reports whether Open takes a name as that of a folder.
func IsFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Open finds a model and its config.json. The name is a folder, or else
// OWNER/MODEL with an optional @REVISION. With no revision, it means the pinned
// one if there is one, and otherwise main as it was when first downloaded.
func Open(ctx context.Context, name string) (*Model, error) {
	m := &Model{Name: name}
	var err error
	switch {
	case IsFolder(name):
		m.Dir, err = filepath.Abs(name)
	case isFile(name):
		err = fmt.Errorf("%s is a file; name the folder that holds %s and %s", name, ConfigFile, weightsFile)
	case !hubName.MatchString(name) || strings.Contains(name, "..") || strings.Contains(name, "--"):
		err = fmt.Errorf("%q is neither a folder nor a Hugging Face name such as %s", name, DINO)
	default:
		err = m.findRevision(ctx)
	}
	if err == nil {
		_, err = m.File(ctx, ConfigFile)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Model) findRevision(ctx context.Context) (err error) {
	id, revision, _ := strings.Cut(m.Name, "@")
	if m.repository, err = newRepository(id); err != nil {
		return err
	}
	m.pin = pins[m.Name]
	revision = cmp.Or(revision, m.pin.Commit, "main")
	if m.Commit = m.repository.cachedCommit(revision); m.Commit == "" {
		config, err := m.repository.describe(ctx, revision, ConfigFile)
		if err != nil {
			return m.explain(ctx, ConfigFile, err)
		}
		m.Commit = config.commit
		if err := m.repository.keepRevision(revision, m.Commit); err != nil {
			return m.explain(ctx, ConfigFile, err)
		}
	}
	m.Dir = m.repository.snapshot(m.Commit)
	return nil
}

// File returns the path of one of the named files, which are alternatives: the
// first that is on disk, or else the first that can be downloaded. If the model
// has none of them, the error is fs.ErrNotExist.
func (m *Model) File(ctx context.Context, names ...string) (string, error) {
	for _, name := range names {
		if !filepath.IsLocal(name) {
			return "", fmt.Errorf("model %s names a file outside itself, %s", m.Name, name)
		}
		if path := filepath.Join(m.Dir, name); isFile(path) {
			return path, nil
		}
	}
	for _, name := range names {
		if m.Commit == "" || m.repository.knownAbsent(m.Commit, name) {
			continue
		}
		err := m.download(ctx, name)
		if err == nil {
			return filepath.Join(m.Dir, name), nil
		}
		if !errors.Is(err, errNotFound) || name == ConfigFile {
			return "", m.explain(ctx, name, err)
		}
	}
	return "", absentError{m.Name, names}
}

type absentError struct {
	model string
	files []string
}

func (e absentError) Error() string {
	return fmt.Sprintf("model %s has no %s; name a model in the layout of Hugging Face's transformers",
		e.model, strings.Join(e.files, " or "))
}

func (absentError) Unwrap() error { return fs.ErrNotExist }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
