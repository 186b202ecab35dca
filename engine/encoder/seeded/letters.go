package seeded

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// CLIPWithTokenizer writes a CLIP, and a tokenizer that spells out text in the visible characters of ASCII.
func CLIPWithTokenizer(folder string, seed uint64) error {
	ids := map[string]int{}
	for _, token := range append(letters("", ""), append(letters("", "</w>"), "<|startoftext|>", "<|endoftext|>")...) {
		ids[token] = len(ids)
	}
	vocabulary, err := json.Marshal(ids)
	return errors.Join(err, CLIP(folder, seed, len(ids)),
		os.WriteFile(filepath.Join(folder, "vocab.json"), vocabulary, 0o644),
		os.WriteFile(filepath.Join(folder, "merges.txt"), nil, 0o644))
}

// BERTWithTokenizer is CLIPWithTokenizer for a BERT.
func BERTWithTokenizer(folder string, seed uint64) error {
	tokens := append(letters("", ""), append(letters("##", ""), "[UNK]", "[CLS]", "[SEP]")...)
	return errors.Join(BERT(folder, seed, len(tokens)),
		os.WriteFile(filepath.Join(folder, "vocab.txt"), []byte(strings.Join(tokens, "\n")), 0o644))
}

func letters(prefix, suffix string) (tokens []string) {
	for letter := '!'; letter <= '~'; letter++ {
		tokens = append(tokens, prefix+string(letter)+suffix)
	}
	return tokens
}
