package tagger

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"egsh/engine/encoder/phrase"
	"egsh/engine/format"
	"egsh/engine/method/setting"
)

// These settings may name a file. It is read at once and its contents become the value, so that a recipe never
// changes with the file, and a saved session does not need it.
var (
	wordsSpec = setting.Spec{
		Name: "words", Type: setting.TextType, IsList: true, Read: readWords,
		Help: "the words or phrases to score, or a file of them, in place of the dataset's",
	}
	promptsSpec = setting.Spec{
		Name: "prompts", Type: setting.TextType, Default: "auto", Read: readPrompts,
		Help: "sentences with {} for the word, parted by |, or a file with one on each line; auto is six",
	}
)

// usualPrompts suit tags, which name scenes and stuff as often as things, and seldom fill the photo.
var usualPrompts = []string{
	"a photo of a {}.", "a photo of the {}.", "a photo of {}.",
	"a photo with {} in it.", "a close-up photo of a {}.", "there is a {} in the scene.",
}

const (
	promptSeparator = "|" // A prompt may have commas.
	mostWords       = 100_000
	mostPrompts     = 1000
)

func promptsOf(s setting.Values) []string {
	if text := s.Text(promptsSpec.Name); text != "auto" {
		return strings.Split(text, promptSeparator)
	}
	return usualPrompts
}

func readWords(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	lines, err := listOrFile("words", text)
	if err != nil {
		return "", err
	}
	var words []string
	seen := map[string]bool{}
	for _, word := range format.CleanTags(strings.Split(strings.Join(lines, ","), ",")) {
		if !seen[word] {
			words, seen[word] = append(words, word), true
		}
	}
	if len(words) == 0 || len(words) > mostWords {
		return "", fmt.Errorf("words takes from 1 to %d words, and %s has %d",
			mostWords, phrase.Abridge(text), len(words))
	}
	return "[" + strings.Join(words, ",") + "]", nil
}

func readPrompts(text string) (string, error) {
	if strings.EqualFold(text, "auto") {
		return "auto", nil
	}
	lines, err := listOrFile("prompts", text)
	if err != nil {
		return "", err
	}
	joined := strings.Join(lines, promptSeparator)
	prompts := strings.Split(joined, promptSeparator)
	// A list as other settings take it is known by the {} between each two commas.
	if listed := strings.Split(joined, ","); len(prompts) == 1 && !slices.ContainsFunc(listed, lacksPlaceholder) {
		prompts = listed
	} else if len(prompts) == 1 && len(listed) > 1 && strings.Count(joined, phrase.Placeholder) > 1 {
		return "", errors.New("it is not clear which commas part the prompts; put | between them")
	}
	if len(prompts) > mostPrompts {
		return "", fmt.Errorf("prompts takes at most %d, not %d", mostPrompts, len(prompts))
	}
	for i, prompt := range prompts {
		if prompts[i] = strings.TrimSpace(prompt); lacksPlaceholder(prompt) {
			return "", fmt.Errorf("the prompt %q has no {} to put a word in", phrase.Abridge(prompt))
		}
	}
	return strings.Join(prompts, promptSeparator), nil
}

func lacksPlaceholder(prompt string) bool { return !strings.Contains(prompt, phrase.Placeholder) }

// listOrFile returns the lines of the file that a setting names, or else its text without any brackets.
func listOrFile(name, text string) ([]string, error) {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		return []string{text[1 : len(text)-1]}, nil
	}
	info, err := os.Stat(text)
	isFile := err == nil && info.Mode().IsRegular()
	looksLikeFile := strings.ContainsAny(text, `/\`) || slices.Contains([]string{".txt", ".csv"}, filepath.Ext(text))
	if !lacksPlaceholder(text) || !isFile && !looksLikeFile {
		return []string{text}, nil
	}
	lines, err := format.ReadList(text, format.UTF8)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; if it is not meant as a file, put it in [brackets]", name, err)
	}
	return lines, nil
}
