package export

import (
	"errors"
	"strings"
	"testing"

	"egsh/commands/result"
)

func awkward() *result.Table {
	t := result.NewTable("word", "N+:%.1f", "true", "-list")
	t.Title, t.Caption = "a*b", "two\nlines"
	return t.Add("=1+1", -1.25, true, []string{"@x", "y"}).Add("a|b", 2, false,
		[]float64{-1, 0.5}).Add("[50%_off]\n\\", nil)
}

func TestTextStaysText(t *testing.T) {
	for extension, want := range map[string]string{
		".csv": "word,N+,true,list\n'=1+1,-1.25,true,\"'@x, y\"\na|b,2,false,[-1 0.5]\n\"[50%_off]\n\\\",,,\n",
		".jsonl": `{"word":"=1+1","N+":-1.25,"true":true,"list":["@x","y"]}
{"word":"a|b","N+":2,"true":false,"list":[-1,0.5]}
{"word":"[50%_off]\n\\","N+":null,"true":null,"list":null}
`,
		".md": `**a\*b**

| word            |   N+ | true |
|-----------------|-----:|------|
| =1+1            | -1.2 | ✓    |
| a\|b            |    2 | ✗    |
| \[50%\_off\] \\ |      |      |

*two lines*
`,
		".tex": `% Needs \usepackage{booktabs}.
% a*b
% two lines
\begin{tabular}{lrl}
\toprule
word                           &     N+ & true     \\
\midrule
=1+1                           & $-$1.2 & $\surd$  \\
a\textbar{}b                   &      2 & $\times$ \\
{[}50\%\_off] \textbackslash{} &        &          \\
\bottomrule
\end{tabular}
`,
	} {
		var got strings.Builder
		if err := TableWriters[extension](&got, awkward()); err != nil || got.String() != want {
			t.Errorf("%s: %v\n%s\nwant\n%s", extension, err, got.String(), want)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWritersReportAFailedWrite(t *testing.T) {
	for extension, write := range TableWriters {
		if err := write(fullDisk{}, awkward()); !errors.Is(err, errFull) {
			t.Errorf("%s: %v", extension, err)
		}
	}
}
