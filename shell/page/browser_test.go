package page

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"testing"

	"egsh/commands/result"
	"egsh/engine/dataset"
)

// probe opens the report in a frame, clicks on it, and writes down what it finds.
const probe = `<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,">
<output></output><iframe src="/report"></iframe><script>
onload = () => {
  const page = frames[0].document, all = query => [...page.querySelectorAll(query)], table = all("table").at(-1);
  const click = column => {
    table.querySelectorAll("th button")[column].click();
    return [...table.tBodies[0].rows].map(row => row.cells[0].textContent).join(" ");
  };
  document.querySelector("output").textContent = JSON.stringify({
    Orders: [click(1), click(1), click(1), click(0)],
    Texts: [page.title, ...["h1", "h2", "code", ".command", ".note", ".text",
			"th", "td", ".strip-label", ".tile .label"]
			.map(query => all(query)[0].textContent)],
    Scripts: page.scripts.length,
    Widths: all("img").map(image => image.naturalWidth > 0),
    Fetched: frames[0].performance.getEntriesByType("resource").length,
  });
};
</script>`

func TestInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	const tag = `</title></pre>"><script>document.title="ran"</script><img src=/fetched>&amp;.jpg`
	report := everywhere(tag, dataset.Image{Scene: 1, Hash: "drawn"})
	// r9 and r2 look equal when rounded, and as text 100 would come before 20.
	scores := result.NewTable("name", "F1:%.0f").Add("r10", 100.0).Add("r1", nil).Add("r9", 20.2).Add("r2",
		20.1).Add("r3", -3.0)
	report.Cells = append(report.Cells, Cell{Result: result.Of(scores)})
	pages := map[string]string{"/": probe, "/report": written(t, report)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if pages[r.URL.Path] == "" {
			t.Errorf("the page asked for %s", r.URL)
		}
		_, _ = io.WriteString(w, pages[r.URL.Path])
	}))
	defer server.Close()

	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom", server.URL}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it.
	}
	dom, err := exec.CommandContext(t.Context(), chromium, args...).Output()
	found := regexp.MustCompile(`<output>(.+)</output>`).FindSubmatch(dom)
	if found == nil {
		t.Fatalf("the probe found nothing (%v):\n%s", err, dom)
	}
	type findings struct {
		Orders, Texts    []string
		Widths           []bool
		Scripts, Fetched int
	}
	var got findings
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &got); err != nil {
		t.Fatal(err)
	}
	want := findings{
		Orders: []string{"r3 r2 r9 r10 r1", "r10 r9 r2 r3 r1", "r10 r1 r9 r2 r3", "r1 r2 r3 r9 r10"},
		Widths: []bool{true, true}, Scripts: 1,
	}
	for range 11 {
		want.Texts = append(want.Texts, tag)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
