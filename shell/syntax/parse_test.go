package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"egsh/engine/method/setting"
)

func outline(statements []Statement) string {
	var parts []string
	for _, s := range statements {
		var words []string
		for _, word := range s.Words {
			text, _ := word.Expand(map[string]string{"n": "5"})
			words = append(words, text)
		}
		part := fmt.Sprintf("%d:%s(%s)%s%s", s.Line, s.Name, strings.Join(words, "|"), s.Code, s.Comment)
		if s.Body != nil {
			part += "{" + outline(s.Body) + "}"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"load demo; eval # why\r\n# prose\nls":     "1:(load|demo) 1:(eval) 2:()prose 3:(ls)",
		"lin = fit cca\nb=eval\nc =eval":           "1:lin(fit|cca) 2:b(eval) 3:c(eval)",
		"set k = 5 r=[1, 2] m=1, 2":                "1:(set|k=5|r=[1, 2]|m=1,2)",
		`search "a b;#" 'x$n' a#b $n ${n}0 "$n"`:   "1:(search|a b;#|x$n|a#b|5|50|5)",
		"assert F1 >= 38; assert N+ == 3":          "1:(assert|F1|>=|38) 1:(assert|N+|==|3)",
		"for k in 1 2 {\n\teval; ls }\nls":         "1:(for|k|in|1|2){2:(eval) 2:(ls)} 3:(ls)",
		"go x := \"}\"; y := 1 // {\nls":           "1:(go)x := \"}\"; y := 1 // { 2:(ls)",
		"go {\n s := `}\n`\n}; ls":                 "1:(go)\n s := `}\n`\n 4:(ls)",
		"go func f() {\n}\nls":                     "1:(go)func f() {\n} 3:(ls)",
		`load C:\photos\new tags="my tags.csv" ""`: `1:(load|C:\photos\new|tags=my tags.csv|)`,
	} {
		if statements, err := Parse(text, 1); err != nil || outline(statements) != want {
			t.Errorf("%q gives %q, %v", text, outline(statements), err)
		}
	}
}

func TestErrorsHaveTheirLine(t *testing.T) {
	for text, unfinished := range map[string]bool{
		"ls\nload 'a": false, "ls\n}": false, "ls\nset r=[1,\n2]": false, "ls\nx =": false, "ls\nfor k in 1": false,
		"ls\neval {":           false,
		"ls\nfor k in 1 {\nls": true, "ls\ngo {\n": true,
	} {
		_, err := Parse(text, 1)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != 2 ||
			errors.Is(err, ErrUnfinished) != unfinished {
			t.Errorf("%q gives %#v", text, err)
		}
	}
}

func TestQuoteRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a-c $'"=;#{}\[\],~/é\\]{0,12}`).Draw(t, "text")
		statements, err := Parse("echo "+setting.Quote(text)+" k="+setting.Quote(text)+" end", 1)
		if want := "1:(echo|" + text + "|k=" + text + "|end)"; err != nil || outline(statements) != want {
			t.Fatalf("got %q, %v", outline(statements), err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("a = b 'c' [d, e] ${f}; for x in 1 {\ngo { `}` }\n} # g")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse(text, 1); err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Line < 1 {
				t.Errorf("an error with no line: %v", err)
			}
		}
	})
}
