package tokenizer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	bertJSON = `{
		"added_tokens": [{"id": 1, "content": "[CLS]"}, {"id": 2, "content": "[SEP]"}],
		"normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true},
		"post_processor": {"sep": ["[SEP]", 2], "cls": ["[CLS]", 1]},
		"model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
			"vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "cafe": 3, "##s": 4, "!": 5, "犬": 6}}}`
	clipJSON = `{
		"added_tokens": [{"id": 8, "content": "<|startoftext|>", "normalized": true},
			{"id": 9, "content": "<|endoftext|>"}],
		"post_processor": {"sep": ["<|endoftext|>", 9], "cls": ["<|startoftext|>", 8]},
		"model": {"unk_token": "<|endoftext|>", "end_of_word_suffix": "</w>", "merges": ["a b</w>", ["a", "a"]],
			"vocab": {"a": 0, "b": 1, "a</w>": 2, "b</w>": 3, "ab</w>": 4, "aa": 5, "'": 6, "s</w>": 7}}}`
)

func openJSON(t testing.TB, content string) (*Tokenizer, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "tokenizer.json"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(dir)
}

func mustOpen(t testing.TB, content string) *Tokenizer {
	tokenizer, err := openJSON(t, content)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestEncode(t *testing.T) {
	bert, clip := mustOpen(t, bertJSON), mustOpen(t, clipJSON)
	for _, c := range []struct {
		tokenizer *Tokenizer
		text      string
		want      []int32
		cut       bool
	}{
		{bert, "", []int32{1, 2}, false},
		{bert, "CAFÉs!犬", []int32{1, 3, 4, 5, 6, 2}, false},
		{bert, "ca\u200bfe cafex[SEP]\xff", []int32{1, 3, 0, 2, 2}, false},
		{bert, "! ! ! cafes", []int32{1, 5, 5, 5, 3, 2}, true},
		{clip, "AAB\n aaaa", []int32{8, 0, 4, 5, 0, 9}, true},
		{clip, "b's<|STARTOFTEXT|>", []int32{8, 3, 6, 7, 8, 9}, false},
		{clip, strings.Repeat("a", 100_000), []int32{8, 5, 5, 5, 5, 9}, true},
	} {
		if got, cut := c.tokenizer.Encode(c.text, 6); !slices.Equal(got, c.want) || cut != c.cut {
			t.Errorf("%.40q: got %v, cut %t; want %v, cut %t", c.text, got, cut, c.want, c.cut)
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		clipJSON[:100]: "tokenizer.json: unexpected end",
		"{}":           "neither CLIP's",
		strings.Replace(clipJSON, "a b</w>", "b b", 1):           `merges "b" with "b"`,
		strings.Replace(bertJSON, `"[UNK]": 0,`, "", 1):          `lacks the special token "[UNK]"`,
		strings.Replace(bertJSON, `[{`, `[{"content": ""},{`, 1): "is empty",
	} {
		if _, err := openJSON(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Open(t.TempDir()); err == nil || !strings.Contains(err.Error(), "has no tokenizer") {
		t.Errorf("an empty folder gave %v", err)
	}
}

// FuzzEncode checks that a cut text is the start of the whole one, whatever the file and the text.
func FuzzEncode(f *testing.F) {
	for _, text := range awkward[:16] {
		f.Add(bertJSON, text, uint8(7))
		f.Add(clipJSON, text, uint8(7))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content, text string, room uint8) {
		if err := os.WriteFile(filepath.Join(dir, "tokenizer.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		tokenizer, err := Open(dir)
		if err != nil {
			return
		}
		limit := int(room) + 2
		whole, _ := tokenizer.Encode(text, 1<<30)
		got, cut := tokenizer.Encode(text, limit)
		want := append(slices.Clone(whole[:min(len(whole), limit)-1]), tokenizer.end)
		if !slices.Equal(got, want) || cut != (len(whole) > limit) {
			t.Errorf("got %v, cut %t, from %v", got, cut, whole)
		}
	})
}
