package format

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestReadText(t *testing.T) {
	for _, c := range []struct{ raw, encoding, want string }{
		{"\xef\xbb\xbfa\r\né\r", UTF8, "a\né\n"},
		{"\xff\xfea\x00\n\x00\xe9\x00", UTF8, "a\né"},
		{"a\n\xe9", "latin1", "a\né"},
		{"a\n\n\xe9", UTF8, "line 3 is not UTF-8"},
		{"a\x00\n\x00", UTF8, "encoding=utf-16le"},
		{"PK\x03\x04", UTF8, "save it as CSV"},
		{"a", "klingon", "no encoding named"},
	} {
		path := filepath.Join(t.TempDir(), "tags")
		if err := os.WriteFile(path, []byte(c.raw), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadText(path, c.encoding); got != c.want &&
			(err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%q: got %q, %v; want %q", c.raw, got, err, c.want)
		}
	}
}

var matrixFiles = map[string]string{
	"0.5,-2\n3,4e2\n":                                  "[] [] [0.5 -2 3 400]",
	"# saved\n0.5 -2\n3  4e2\n":                        "[] [] [0.5 -2 3 400]",
	"id,sky,sea\na,0.5,-2\nb,3,400\n":                  "[a b] [sky sea] [0.5 -2 3 400]",
	"Scores\n\nid;sky;sea\na;0,5;-2\nb;3;400\n":        "[a b] [sky sea] [0.5 -2 3 400]",
	"sky\tsea\na\t0.5\t-2\nb\t3\t400\n":                "[a b] [sky sea] [0.5 -2 3 400]",
	"sky,sea,by,file\n0.5,-2,me,a\n3,400,me,b\n":       "[a b] [sky sea] [0.5 -2 3 400]",
	",0,1\na,0.5,-2\nb,3,400\n":                        "[a b] [0 1] [0.5 -2 3 400]",
	"0,1\n0.5,-2\n3,400\n":                             "[] [0 1] [0.5 -2 3 400]",
	",0,1\n0,0.5,-2\n1,3,400\n2,0,0\n":                 "[] [0 1] [0.5 -2 3 400 0 0]",
	",sky,path\na,0.5,-2\nb,3,400\n":                   "[a b] [sky path] [0.5 -2 3 400]",
	"1,0.5,-2\n":                                       "[1] [] [0.5 -2]",
	"a,1,2,3\nb,1,NA,\n":                               "[a b] [] [1 2 3 1 NaN NaN]",
	"id,v\na,\"[0.5, -2]\"\nb,[3. 400.]\n":             "[a b] [] [0.5 -2 3 400]",
	"a\t1 2 3 4\nb\t5,6,7,8\n":                         "[a b] [] [1 2 3 4 5 6 7 8]",
	"a,1,2\nb,1,2,3\n":                                 "line 2 has 4 cells",
	"a,1,2\nb,1,two\n":                                 `line 2, column 3: "two" is not a number`,
	"a\t0.5\t1\nb\t1,200\t1\n":                         "not clear what the marks",
	"id,x,y,z\na,\"1,200.5\",1,2\nb,\"1,300.5\",1,2\n": "is not a number",
}

func TestParseMatrix(t *testing.T) {
	for text, want := range matrixFiles {
		table, err := ParseMatrix(t.Context(), text, "", isTestImage)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(table.IDs, table.Columns, table.Values.Data)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

const arffHeader = `% a comment
@RELATION 'toy: -C 1'
@attribute 'it\'s red' {0,1}
@attribute size	REAL
@attribute kind {cat, 'big dog'}
@attribute name string
@data
`

func TestParseARFF(t *testing.T) {
	for rows, want := range map[string]string{
		"1, 2.5, 'big dog', x % why\n{1 ?, 3 \"y z\"}\n": "toy: -C 1|it's red|[1 2.5 1 0 0 NaN 0 0]|[x y z]",
		"1,2,cat,'5%',{3}%}\n{1 4} % {2}\n{}, {2}\n":     "[1 2 0 0 0 4 0 0 0 0 0 0]|[5%  ]",
		"1,2.5,cat\n":   "line 8: it has 3 values for 4 attributes",
		"1,2.5,cow,x\n": `kind is "cow"`,
		"{4 1}\n":       "from 0 to 3",
		"{1 2":          "cut short",
	} {
		table, err := ParseARFF(t.Context(), arffHeader+rows)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s|%s|%v|%v", table.Relation, table.Attributes[0].Name, table.Values.Data, table.Names)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", rows, got, want)
		}
	}
}

func TestParseAliases(t *testing.T) {
	aliases, err := ParseAliases("Car, cars, motor car\nsea ocean\n")
	if got := fmt.Sprint(aliases, err); got != "map[cars:car motor car:car ocean:sea] <nil>" {
		t.Error(got)
	}
	for _, text := range []string{"car", "car auto\nauto automobile", "car auto\nvehicle car"} {
		if _, err := ParseAliases(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func isTestImage(name string) bool {
	return slices.Contains([]string{"a", "b", "old mill", "1"}, strings.TrimSuffix(name, ".jpg"))
}
