package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Open reads the tokenizer in a checkpoint's folder: tokenizer.json, or else CLIP's vocab.json and merges.txt or
// BERT's vocab.txt, each with tokenizer_config.json if there is one.
func Open(dir string) (*Tokenizer, error) {
	var d description
	var err error
	switch {
	case has(dir, "tokenizer.json"):
		err = readJSON(dir, "tokenizer.json", &d)
	case has(dir, "vocab.json"):
		d, err = describeCLIP(dir)
	case has(dir, "vocab.txt"):
		d, err = describeBERT(dir)
	default:
		return nil, fmt.Errorf("%s has no tokenizer: tokenizer.json, vocab.json with merges.txt, or vocab.txt", dir)
	}
	var t *Tokenizer
	if err == nil {
		t, err = d.build()
	}
	if err != nil {
		return nil, fmt.Errorf("the tokenizer in %s cannot be used: %w", dir, err)
	}
	return t, nil
}

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

func readJSON(dir, name string, into any) error {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// A description is what matters of a tokenizer.json.
type description struct {
	Added      []tokenEntry `json:"added_tokens"`
	Normalizer normalizer
	Model      struct {
		Vocab       map[string]int32
		Merges      []mergeEntry
		Unknown     string `json:"unk_token"`
		Prefix      string `json:"continuing_subword_prefix"`
		Suffix      string `json:"end_of_word_suffix"`
		LongestWord int    `json:"max_input_chars_per_word"`
	}
	PostProcessor postProcessor `json:"post_processor"`
}

type normalizer struct {
	Type            string
	Clean           bool  `json:"clean_text"`
	SpaceIdeographs bool  `json:"handle_chinese_chars"`
	StripAccents    *bool `json:"strip_accents"` // nil follows LowerCase
	LowerCase       bool
}

// A postProcessor puts two tokens around a text. It names them, or else has a template.
type postProcessor struct {
	Cls, Sep [1]string
	Single   []struct{ SpecialToken struct{ ID string } }
}

func (p postProcessor) ends() (start, end string) {
	if len(p.Single) == 3 {
		return p.Single[0].SpecialToken.ID, p.Single[2].SpecialToken.ID
	}
	return p.Cls[0], p.Sep[0]
}

// A tokenEntry is an added token, written as its text or as an object.
type tokenEntry struct {
	ID         int32
	Content    string
	Normalized bool
	SingleWord bool `json:"single_word"`
}

func (e *tokenEntry) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &e.Content)
	}
	type fields tokenEntry
	return json.Unmarshal(data, (*fields)(e))
}

// A mergeEntry is two symbols, written as a list or with a space between them.
type mergeEntry [2]string

func (e *mergeEntry) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[2]string)(e))
	}
	var line string
	err := json.Unmarshal(data, &line)
	e[0], e[1], _ = strings.Cut(line, " ")
	return err
}

func (d description) idOf(token string) (int32, error) {
	if i := slices.IndexFunc(d.Added, func(e tokenEntry) bool { return e.Content == token }); i >= 0 {
		return d.Added[i].ID, nil
	}
	if id, ok := d.Model.Vocab[token]; ok {
		return id, nil
	}
	return 0, fmt.Errorf("its vocabulary lacks the special token %q", token)
}

func (d description) build() (t *Tokenizer, err error) {
	t = &Tokenizer{}
	if t.scheme, err = d.scheme(); err != nil {
		return nil, err
	}
	start, end := d.PostProcessor.ends()
	if t.start, err = d.idOf(start); err != nil {
		return nil, err
	}
	if t.end, err = d.idOf(end); err != nil {
		return nil, err
	}
	for _, e := range d.Added {
		list, text := &t.raw, e.Content
		if e.Normalized {
			list, text = &t.normalised, t.scheme.normalise(text)
		}
		if text == "" || e.ID < 0 || e.SingleWord {
			return nil, fmt.Errorf("its added token %q is empty, has a negative id, or sets single_word", e.Content)
		}
		*list = append(*list, addedToken{text, e.ID})
	}
	longestFirst := func(a, b addedToken) int { return cmp.Compare(len(b.text), len(a.text)) }
	slices.SortStableFunc(t.raw, longestFirst)
	slices.SortStableFunc(t.normalised, longestFirst)
	return t, nil
}

func (d description) scheme() (scheme, error) {
	model, n := d.Model, d.Normalizer
	isCLIP, isBERT := model.Suffix == wordEnd, n.Type == "BertNormalizer" && model.LongestWord > 0
	if !isCLIP && !isBERT {
		return nil, errors.New("it is neither CLIP's byte-pair encoding nor BERT's WordPiece")
	}
	unknown, err := d.idOf(model.Unknown)
	if err != nil {
		return nil, err
	}
	if isCLIP {
		return newBytePair(model.Vocab, model.Merges, unknown)
	}
	return &wordPiece{
		vocabulary: model.Vocab, unknown: unknown, prefix: model.Prefix, longestWord: model.LongestWord,
		clean: n.Clean, spaceIdeographs: n.SpaceIdeographs, lowerCase: n.LowerCase,
		stripAccents: *cmp.Or(n.StripAccents, &n.LowerCase),
	}, nil
}
