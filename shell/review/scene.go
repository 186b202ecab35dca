package review

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/pipeline"
	"egsh/engine/work/cache"
)

// A scene is the session at one moment, with what the page asks of it again and again.
type scene struct {
	session *session.Session
	data    *dataset.Dataset
	images  string // identifies the images, and so what a row means
	version string // changes with the tags or the pipeline

	fitting sync.Mutex
	model   *pipeline.Model
}

// scene returns the present one.
func (s *Server) scene() (*scene, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.shell.Snapshot()
	if s.seen != nil && s.seen.session == now {
		return s.seen, nil
	}
	d, err := now.Data()
	if err != nil {
		return nil, err
	}
	fresh := &scene{session: now, data: d}
	if old := s.seen; old != nil && &old.data.Images[0] == &d.Images[0] && len(old.data.Images) == len(d.Images) {
		fresh.images = old.images
	} else {
		fresh.images = imagesKey(d)
	}
	fresh.version = string(cache.NewKey(fresh.images, now.Fingerprint(), now.Chosen, now.DefaultProjection))
	s.seen = fresh
	return fresh, nil
}

func imagesKey(d *dataset.Dataset) string {
	return string(dataset.PhotosKey(d.Images).With(pipeline.ImagesKey(d)))
}

// isMeantBy reports whether a request's rows are those of the scene.
func (sc *scene) isMeantBy(r *http.Request) bool {
	meant := r.URL.Query().Get("images")
	return meant == "" || meant == sc.images
}

var errNotExtracted = errors.New("the features have not been extracted; run extract, or review again, at the prompt")

// chain returns the current pipeline. The page never extracts its features, since nobody could see or stop that.
func (sc *scene) chain(ctx context.Context) (session.Chain, error) {
	chain, err := sc.session.Clone().Current(ctx, pipeline.Tagger)
	step, reads := chain.FeaturesRead()
	if err != nil || !reads {
		return chain, err
	}
	features, err := chain.Methods.Plan(step, chain.Data)
	if err != nil {
		return chain, err
	}
	if cache.Recall(ctx, func(ctx context.Context) error { _, err := features.All(ctx); return err }) != nil {
		return chain, errNotExtracted
	}
	return chain, nil
}

// fitted returns the current tagger. Call it from within Ask.
func (sc *scene) fitted(ctx context.Context) (*pipeline.Model, error) {
	sc.fitting.Lock()
	defer sc.fitting.Unlock()
	if sc.model != nil {
		return sc.model, nil
	}
	chain, err := sc.chain(ctx)
	if err != nil {
		return nil, err
	}
	model, err := chain.Model(ctx)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	sc.model = model
	return model, nil
}

// mostCards bounds the photos that one request may ask about.
const mostCards = 1000

// rows reads a request's list of rows.
func (sc *scene) rows(r *http.Request) (rows []int, err error) {
	for text := range strings.FieldsFuncSeq(r.URL.Query().Get("rows"), func(r rune) bool { return r == ',' }) {
		row, err := strconv.Atoi(text)
		if err != nil || row < 0 || row >= len(sc.data.Images) || len(rows) == mostCards {
			return nil, fmt.Errorf("rows must be at most %d numbers below %d", mostCards, len(sc.data.Images))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

type wordCount struct {
	Word  string `json:"word"`
	Count int    `json:"count"`
}

type summary struct {
	Version string `json:"version"`
	Awaited bool   `json:"awaited"`
	// The rest is left out if the page has this version already.
	Name    string      `json:"name,omitempty"`
	Images  string      `json:"images,omitempty"`
	Photos  int         `json:"photos,omitzero"`
	Tagged  int         `json:"tagged"`
	Guessed int         `json:"guessed"`
	Edits   int         `json:"edits"`
	Words   []wordCount `json:"words,omitempty"`
}

func (s *Server) state(r *http.Request, sc *scene) (any, error) {
	d, state := sc.data, summary{Version: sc.version, Awaited: s.awaited.Load()}
	if r.URL.Query().Get("version") == sc.version {
		return state, nil
	}
	state.Name, state.Images, state.Photos = d.Name, sc.images, len(d.Images)
	state.Edits = len(sc.session.Edits(sc.session.Chosen[pipeline.Dataset]))
	for row, role := range d.Roles() {
		if d.Guessed(row) {
			state.Guessed++
		} else if role != dataset.Untagged {
			state.Tagged++
		}
	}
	for word, count := range dataset.WordCounts(d.Tags, len(d.Words)) {
		state.Words = append(state.Words, wordCount{d.Words[word], count})
	}
	return state, nil
}
