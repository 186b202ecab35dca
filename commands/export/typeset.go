package export

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"egsh/commands/result"
)

// oneLine turns line breaks and other control characters into spaces.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if result.IsControl(r) {
			return ' '
		}
		return r
	}, result.Legible(text))
}

// grid returns the header and rows as escaped text, padded so that the source lines up too.
// bold is the format of the best cells.
func grid(t *result.Table, escape func(text string, isNumber bool) string, bold string) [][]string {
	lines := make([][]string, 1+len(t.Rows))
	for j, column := range t.Columns {
		texts := []string{escape(oneLine(column.Name), false)}
		for _, row := range t.Rows {
			_, isNumber := result.Number(row[j])
			text := escape(oneLine(column.Text(row[j])), isNumber)
			if result.IsBest(row[j]) {
				text = fmt.Sprintf(bold, text)
			}
			texts = append(texts, text)
		}
		width, right := 3, t.Numeric(j)
		for _, text := range texts {
			width = max(width, ansi.StringWidth(text))
		}
		for i, text := range texts {
			if padding := strings.Repeat(" ", width-ansi.StringWidth(text)); right {
				lines[i] = append(lines[i], padding+text)
			} else {
				lines[i] = append(lines[i], text+padding)
			}
		}
	}
	return lines
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")

func markdownText(text string, _ bool) string { return markdownSyntax.ReplaceAllString(text, `\$0`) }

// Markdown writes a pipe table, between its title and its caption.
func Markdown(w io.Writer, t *result.Table) error {
	t = t.Visible()
	var out strings.Builder
	if t.Title != "" {
		fmt.Fprintf(&out, "**%s**\n\n", markdownText(oneLine(t.Title), false))
	}
	for i, cells := range grid(t, markdownText, "**%s**") {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
		if i > 0 {
			continue
		}
		for j, cell := range cells {
			end := "-"
			if t.Numeric(j) {
				end = ":"
			}
			out.WriteString("|" + strings.Repeat("-", ansi.StringWidth(cell)+1) + end)
		}
		out.WriteString("|\n")
	}
	if t.Caption != "" {
		fmt.Fprintf(&out, "\n*%s*\n", markdownText(oneLine(t.Caption), false))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var latexSyntax = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `|`, `\textbar{}`,
	`<`, `\textless{}`, `>`, `\textgreater{}`, "`", `\textasciigrave{}`,
	// At the start of a row these would belong to the \\ before it, and hyphens would join into a dash.
	`[`, `{[}`, `*`, `{*}`, `--`, `{-}{-}`,
	// pdfLaTeX has no text glyph for these.
	result.Tick, `$\surd$`, result.Cross, `$\times$`, "−", `$-$`, "±", `$\pm$`,
)

func latexText(text string, isNumber bool) string {
	if digits, negative := strings.CutPrefix(text, "-"); isNumber && negative {
		text = "−" + digits
	}
	return latexSyntax.Replace(text)
}

// LaTeX writes a booktabs tabular, to be \input in a float of the user's own. The title and caption are comments.
func LaTeX(w io.Writer, t *result.Table) error {
	t = t.Visible()
	var out strings.Builder
	for _, comment := range []string{`Needs \usepackage{booktabs}.`, t.Title, t.Caption} {
		if comment != "" {
			fmt.Fprintf(&out, "%% %s\n", oneLine(comment))
		}
	}
	out.WriteString(`\begin{tabular}{`)
	for j := range t.Columns {
		if t.Numeric(j) {
			out.WriteString("r")
		} else {
			out.WriteString("l")
		}
	}
	out.WriteString("}\n\\toprule\n")
	for i, cells := range grid(t, latexText, `\textbf{%s}`) {
		if out.WriteString(strings.Join(cells, " & ") + " \\\\\n"); i == 0 {
			out.WriteString("\\midrule\n")
		}
	}
	_, err := io.WriteString(w, out.String()+"\\bottomrule\n\\end{tabular}\n")
	return err
}
