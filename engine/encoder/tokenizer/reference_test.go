package tokenizer

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

var everyCharacter = flag.Bool("every-character", false, "also compare with Python on each character of Unicode")

var awkward = []string{
	"", " ", "a photo of a dog.", "A Dog's BEACH-ball isn't; they've, we'll, I'D, 'tis ''s o'clock", "don’t",
	"café CAFÉ cafe\u0301 naïve Ångström ß ẞ İstanbul ıI ΟΔΥΣΣΕΥΣ ǅ ﬁ ｆｕｌｌ Ⅷ ½ ² K",
	"東京の桜 北京。 한국어 한 \uf900 𠀀 ไทย हिन्दी क़ مَرْحَبًا שָׁלוֹם Привет ёй",
	"🐶🏖️ 👩‍👩‍👧 🇬🇧 🫠 1️⃣ ❤", "\x00a\x01b\x7f \u0085c\u00a0d\u200be\u2028f\u3000g\ufeffh\ufffdi\u00adj\ue000\v\f\x1c",
	"tab\tline\r\nend", "3.14 1,000 2024 ٣٤ $5+x^2=`y`|~ #tag @me a_b &amp; <b>", "!!!...?! a!b", "##ing </w> a</w>",
	"[CLS] a[SEP]b [mask] [MASK] [UNK][PAD] [unused1]", "<|startoftext|>a <|endoftext|> b<|endoftext|>",
	"<|STARTOFTEXT|> <|EndOfText|>! .<|ENDOFTEXT|>", strings.Repeat("a", 100), strings.Repeat("é", 101),
	strings.Repeat("dog ", 75), strings.Repeat("dog ", 76), strings.Repeat("unbelievably ", 500),
	strings.Repeat("ab", 5000), "z" + strings.Repeat("\u0301\u0323", 8), strings.Repeat("\u0301", 40),
	"a\u166db a\u1734b a\u1885b a\u1886b a\ua9bdb a\U000111c9b e\u034f\u0301 a\u2e4fb a\u08d4b \U00011938",
}

// scrambled returns seeded mixtures of the awkward texts' words and characters.
func scrambled(n int) (texts []string) {
	random := rand.New(rand.NewPCG(1, 2))
	var parts []string
	for _, text := range awkward {
		if len(text) < 200 {
			parts = slices.Concat(parts, strings.Split(text, ""), strings.Split(text, " "))
		}
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) > 20 })
	for range n {
		var text strings.Builder
		for range random.IntN(20) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		texts = append(texts, text.String())
	}
	return texts
}

// characters returns each character that Go knows, between two letters.
func characters() (texts []string) {
	for r := range rune(unicode.MaxRune) {
		if unicode.IsGraphic(r) || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z) {
			texts = append(texts, "a"+string(r)+"b")
		}
	}
	return texts
}

func TestIDsMatchPython(t *testing.T) {
	const limit, unavailable = 77, 3
	python := os.Getenv("EGSH_TORCH_PYTHON")
	if python == "" {
		t.Skip("needs EGSH_TORCH_PYTHON to name a Python with transformers and open_clip_torch")
	}
	texts := slices.Concat(awkward, scrambled(3000))
	if *everyCharacter {
		texts = append(texts, characters()...)
	}
	input, err := json.Marshal(texts)
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	script := exec.Command(python, filepath.Join("testdata", "reference.py"), root, strconv.Itoa(limit))
	script.Stdin = bytes.NewReader(input)
	if output, err := script.CombinedOutput(); script.ProcessState.ExitCode() == unavailable {
		t.Skipf("%s", output)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, layout := range []string{"bert-json", "bert-vocab", "bert-cased", "clip-json", "clip-vocab", "clip-config"} {
		t.Run(layout, func(t *testing.T) {
			tokenizer, err := Open(filepath.Join(root, layout))
			if err != nil {
				t.Fatal(err)
			}
			var want [][]int32
			if err := readJSON(filepath.Join(root, layout), "ids.json", &want); err != nil {
				t.Fatal(err)
			}
			for i, text := range texts {
				if got, _ := tokenizer.Encode(text, limit); !slices.Equal(got, want[i]) {
					t.Errorf("%+.200q: got %v, want %v", text, got, want[i])
				}
			}
		})
	}
}
