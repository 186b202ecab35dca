package render

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"egsh/commands/result"
)

func printed(t *testing.T, width func() int, table *result.Table) string {
	t.Helper()
	var out strings.Builder
	if err := (Terminal{Out: &out, Width: width}).Render(result.Of(table)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOnlyAScreenIsSparedAFlood(t *testing.T) {
	table := result.NewTable("row")
	for i := range 2000 {
		table.Add(i)
	}
	if text := printed(t, func() int { return 80 }, table); strings.Count(text, "\n") != screenRows+2 ||
		!strings.Contains(text, "of 2000 rows") {
		t.Errorf("the screen got:\n%s", text)
	}
	if lines := strings.Count(printed(t, nil, table), "\n"); lines != 2001 {
		t.Errorf("a pipe got %d lines", lines)
	}
}

func TestPanelsNumberTheirRowsAndKeepFiguresTogether(t *testing.T) {
	table := result.NewTable("bandwidth", "projection", "m", "precision:%.1f", "recall:%.1f")
	table.Add(1, "kcca", 2, 30.0, 40.0).Add(1, "kcca", 3, 31.0, 41.0)
	text := printed(t, func() int { return 30 }, table)
	const panels = `(?s)^# +bandwidth +projection +m\n.*\n# +precision +recall\n1 +30.0 +40.0\n`
	if !regexp.MustCompile(panels).MatchString(text) {
		t.Errorf("got:\n%s", text)
	}
}

func TestLabelsWrapToShareOnePanel(t *testing.T) {
	table := result.NewTable("name", "features", "links", "P:%.1f", "R:%.1f").Add("r1", "fisher+lbp+hsv",
		"word:boats word:water 0.8", 1.0, 2.0)
	text := printed(t, func() int { return 42 }, table)
	if strings.Count(text, "name") != 2 || !strings.Contains(text, "name    P    R\n") {
		t.Errorf("want one panel of labels and one of figures, not\n%s", text)
	}
}

func TestNamesCannotReorderALineOrBeConfused(t *testing.T) {
	names := result.NewTable("image").Add("a\u202egnp.exe").Add("caf\xe9.jpg").Add("caf\xe8.jpg").Add("\u200fשמש")
	var screen, line strings.Builder
	if err := errors.Join(Terminal{Out: &screen}.Render(result.Of(names)),
		JSON(&line, "ls", 0, result.Of(names))); err != nil {
		t.Fatal(err)
	}
	if both := screen.String() + line.String(); strings.ContainsRune(both, '\u202e') ||
		strings.Count(both, "\u200f") != 2 {
		t.Errorf("printed %q", both)
	}
	var read struct{ Rows []struct{ Image string } }
	if err := json.Unmarshal([]byte(line.String()), &read); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"a\u202egnp.exe", `caf\xe9.jpg`, `caf\xe8.jpg`} {
		if read.Rows[i].Image != want {
			t.Errorf("JSON has %q, want %q", read.Rows[i].Image, want)
		}
	}
}
