package goeval

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"
)

func TestTheStandardLibraryWorks(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{`fmt.Printf("%.4x", sha256.Sum256([]byte("abc")))`, "ba7816bf"},
		{`base64.StdEncoding.EncodeToString([]byte("sky"))`, "c2t5"},
		{`u, _ := url.Parse("s://h/p?q=a+b"); u.Query().Get("q")`, "a b"},
		{`reflect.DeepEqual([][]int{{1}}, [][]int{{1}})`, "true"},
		{`slices.Sorted(maps.Keys(map[string][]int{"b": nil, "a": {1}}))`, "[a b]"},
		{`slices.Collect(maps.Values(map[bool]int{true: 3}))`, "[3]"},
		{`type M map[int]bool; a := M{1: true}; b := maps.Clone(a); b[2] = true; println(len(a), len(b))`, "1 2"},
		{
			`a, b := map[int]int{1: 1}, map[int]int{1: 2}; x := maps.Equal(a, b); maps.Copy(a, b)
		println(x, maps.Equal(a, b))`,
			"false true",
		},
		{`template.Must(template.New("").Parse("{{.N}}!")).Execute(os.Stdout, struct{ N int }{4})`, "4!"},
		{
			"type VOC struct{ Names []string `xml:\"object>name\"` }\nvar v VOC\n" +
				"xml.Unmarshal([]byte(`<a><object><name>cat</name></object></a>`), &v); v.Names",
			"[cat]",
		},
		{
			`var b bytes.Buffer; z := zip.NewWriter(&b); w, _ := z.Create("f"); io.WriteString(w, "hi"); z.Close()
		r, _ := zip.NewReader(bytes.NewReader(b.Bytes()), int64(b.Len()))
		text, _ := fs.ReadFile(r, "f"); string(text)`,
			"hi",
		},
	} {
		if got, err := newBench(t).try(c.text); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", c.text, got, err, c.want)
		}
	}
}

func TestCancelEndsRequests(t *testing.T) {
	b := newBench(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hang" {
			b.cancel()
			<-r.Context().Done()
		}
		fmt.Fprint(w, "answer")
	}))
	defer server.Close()
	b.must(fmt.Sprintf("address := %q", server.URL))
	if _, err := b.try(`http.Get(address + "/hang")`); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got := b.must("r, _ := http.Get(address)", "text, _ := io.ReadAll(r.Body); string(text)"); got != "answer" {
		t.Error(got)
	}
}

func TestCancelEndsPrograms(t *testing.T) {
	if _, err := exec.LookPath("sleep"); err != nil {
		t.Skip(err)
	}
	b := newBench(t)
	b.must(`c := exec.Command("sleep", "3600")`, "c.Start()")
	if _, err := b.try("func() { defer c.Wait(); egsh.Cancel() }()"); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got := b.must("c.ProcessState.Success()"); got != "false" {
		t.Error(got)
	}
}
