package tokenizer

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A config is tokenizer_config.json, which completes the vocabulary files of a checkpoint with no tokenizer.json.
type config struct {
	Start      tokenEntry           `json:"bos_token"`
	End        tokenEntry           `json:"eos_token"`
	Class      tokenEntry           `json:"cls_token"`
	Separator  tokenEntry           `json:"sep_token"`
	Unknown    tokenEntry           `json:"unk_token"`
	Padding    tokenEntry           `json:"pad_token"`
	Mask       tokenEntry           `json:"mask_token"`
	Added      map[int32]tokenEntry `json:"added_tokens_decoder"`
	LowerCase  bool                 `json:"do_lower_case"`
	Ideographs bool                 `json:"tokenize_chinese_chars"`
	Accents    *bool                `json:"strip_accents"`
}

// read replaces the defaults in c by what the folder says.
func (c *config) read(dir string) error {
	if !has(dir, "tokenizer_config.json") {
		return nil
	}
	return readJSON(dir, "tokenizer_config.json", c)
}

// added lists the tokens that the config numbers, and then the special ones that the vocabulary does.
func (c *config) added(vocabulary map[string]int32) (entries []tokenEntry) {
	for _, id := range slices.Sorted(maps.Keys(c.Added)) {
		entry := c.Added[id]
		entry.ID = id
		entries = append(entries, entry)
	}
	for _, entry := range []tokenEntry{c.Start, c.End, c.Class, c.Separator, c.Unknown, c.Padding, c.Mask} {
		listed := slices.ContainsFunc(entries, func(e tokenEntry) bool { return e.Content == entry.Content })
		if id, ok := vocabulary[entry.Content]; ok && !listed && entry.Content != "" {
			entry.ID = id
			entries = append(entries, entry)
		}
	}
	return entries
}

func describeCLIP(dir string) (d description, err error) {
	end := tokenEntry{Content: "<|endoftext|>"}
	c := config{Start: tokenEntry{Content: "<|startoftext|>"}, End: end, Unknown: end}
	if err := c.read(dir); err != nil {
		return d, err
	}
	if err := readJSON(dir, "vocab.json", &d.Model.Vocab); err != nil {
		return d, err
	}
	merges, err := os.ReadFile(filepath.Join(dir, "merges.txt"))
	for line := range strings.Lines(string(merges)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && !strings.HasPrefix(line, "#version") {
			left, right, _ := strings.Cut(line, " ")
			d.Model.Merges = append(d.Model.Merges, mergeEntry{left, right})
		}
	}
	d.Added, d.Model.Unknown, d.Model.Suffix = c.added(d.Model.Vocab), c.Unknown.Content, wordEnd
	d.PostProcessor = postProcessor{Cls: [1]string{c.Start.Content}, Sep: [1]string{c.End.Content}}
	return d, err
}

func describeBERT(dir string) (d description, err error) {
	c := config{
		Class: tokenEntry{Content: "[CLS]"}, Separator: tokenEntry{Content: "[SEP]"},
		Unknown: tokenEntry{Content: "[UNK]"}, Padding: tokenEntry{Content: "[PAD]"},
		Mask: tokenEntry{Content: "[MASK]"}, LowerCase: true, Ideographs: true,
	}
	if err := c.read(dir); err != nil {
		return d, err
	}
	pieces, err := os.ReadFile(filepath.Join(dir, "vocab.txt"))
	d.Model.Vocab = map[string]int32{}
	for id, line := range slices.Collect(strings.Lines(string(pieces))) {
		d.Model.Vocab[strings.TrimRight(line, "\r\n")] = int32(id)
	}
	d.Added, d.Model.Unknown = c.added(d.Model.Vocab), c.Unknown.Content
	d.Model.Prefix, d.Model.LongestWord = "##", 100
	d.Normalizer = normalizer{
		Type: "BertNormalizer", Clean: true,
		SpaceIdeographs: c.Ideographs, StripAccents: c.Accents, LowerCase: c.LowerCase,
	}
	d.PostProcessor = postProcessor{Cls: [1]string{c.Class.Content}, Sep: [1]string{c.Separator.Content}}
	return d, err
}
