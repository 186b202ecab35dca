//go:build unix

package endtoend

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var pageAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w+/`)

// startReview opens the page from a prompt, on the demo with most of its training images untagged.
func startReview(t *testing.T, home, folder string) (*mortalShell, string) {
	m := startMortal(t, home, folder)
	m.await(freshPrompt)
	m.do("load demo images=60; export labels all.csv")
	all, err := os.ReadFile(filepath.Join(folder, "all.csv"))
	if err != nil {
		t.Fatal(err)
	}
	few := regexp.MustCompile(`(?m)^(scene00[1-3]\d),.*$`).ReplaceAll(all, []byte("$1,,,,untagged"))
	if err := os.WriteFile(filepath.Join(folder, "few.csv"), few, 0o600); err != nil {
		t.Fatal(err)
	}
	shown := m.do("load demo images=60 tags=few.csv; extract hsv; review browser=false")
	if !pageAddress.Match(shown) {
		t.Fatalf("no address in:\n%s", shown)
	}
	return m, string(pageAddress.Find(shown))
}

// request returns a response's status and body. It posts if there is a body, and headers come in pairs.
func request(t *testing.T, address, body string, headers ...string) (int, string) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	r, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

const tagZebra = `{"photos": [{"row": 12, "present": ["zebra; quit"]}]}`

func TestReviewAdmitsOnlyItsOwnPage(t *testing.T) {
	m, page := startReview(t, t.TempDir(), t.TempDir())
	address, _ := url.Parse(page)
	var cards []struct{ Hash string }
	if _, text := request(t, page+"cards?rows=3", ""); json.Unmarshal([]byte(text), &cards) != nil {
		t.Fatal(text)
	}
	for _, c := range []struct {
		want          int
		address, body string
		headers       []string
	}{
		{200, page, "", nil},
		{200, page + "photo/3/" + cards[0].Hash, "", nil},
		{200, page + "state", "", []string{"Host", "localhost:9000", "Origin", "http://localhost:9000"}}, // a tunnel
		{403, "http://" + address.Host + "/", "", nil},
		{403, "http://" + address.Host + "/WRONG/tag", tagZebra, nil},
		{403, page + "state", "", []string{"Host", "other.example:" + address.Port()}},
		{403, page + "tag", tagZebra, []string{"Origin", "http://other.example"}},
		{403, page + "tag", tagZebra, []string{"Origin", "http://127.0.0.1:1"}},
		{404, page + "photo/4/" + cards[0].Hash, "", nil},
		{404, page + "photo/60/" + cards[0].Hash, "", nil},
		{404, page + "few.csv", "", nil},
		{400, page + "cards?rows=-1", "", nil},
		{400, page + "tag?images=others", tagZebra, nil},
		{400, page + "tag", `{"photos": [{"row": 60, "present": ["zebra"]}]}`, nil},
	} {
		if got, text := request(t, c.address, c.body, c.headers...); got != c.want {
			t.Errorf("%s %v: got %d, want %d: %.80s", c.address, c.headers, got, c.want, text)
		}
	}
	if shown := m.send("undo").await("nothing to undo|undone"); !strings.Contains(string(shown), "nothing to undo") {
		t.Errorf("a refused request changed the tags:\n%s", shown)
	}
	m.do("load demo images=70")
	if _, text := request(t, page+"guesses?rows=1", ""); !strings.Contains(text, "have not been extracted") {
		t.Errorf("the page extracted features out of sight: %s", text)
	}
}

func labelsIn(t *testing.T, folder string) string {
	t.Helper()
	labels, err := os.ReadFile(filepath.Join(folder, "labels.csv"))
	if err != nil {
		t.Fatal(err)
	}
	return string(labels)
}

func TestAKillInMidReviewLosesNoTag(t *testing.T) {
	home, folder := t.TempDir(), t.TempDir()
	m, page := startReview(t, home, folder)
	request(t, page+"tag", tagZebra)
	m.do("accept min=0.5; untag id:scene0013 snow")
	request(t, page+"tag", `{"others": "absent", "photos": [{"row": 14}, {"row": 15, "present": ["2019"]}]}`)
	m.do("export labels labels.csv")
	before := labelsIn(t, folder)
	for _, row := range []string{"scene0012,zebra; quit,present,user", "scene0014,,absent,user",
		"scene0015,2019,present,user"} {
		if !strings.Contains(before, row) {
			t.Errorf("the labels lack %s", row)
		}
	}
	m.kill()
	m = startMortal(t, home, folder)
	m.await(restoreQuestion)
	m.send("y").await("restored")
	m.do("export labels labels.csv")
	if after := labelsIn(t, folder); after != before {
		t.Errorf("before the kill:\n%s\nafter it:\n%s", before, after)
	}
}

func TestAScriptWaitsForThePageAndKeepsAJournal(t *testing.T) {
	for _, killed := range []bool{false, true} {
		home, folder := t.TempDir(), t.TempDir()
		script := func(text string) *exec.Cmd {
			command := exec.CommandContext(t.Context(), "egsh", "--no-cache", "-c", text+"; export labels labels.csv")
			command.Dir, command.Env = folder, append(os.Environ(), "XDG_DATA_HOME="+home)
			return command
		}
		command := script("load demo images=30; extract hsv; tag 0 okapi; review browser=false")
		out, _ := command.StdoutPipe()
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		page := ""
		for lines := bufio.NewScanner(out); page == "" && lines.Scan(); {
			page = pageAddress.FindString(lines.Text())
		}
		request(t, page+"tag", tagZebra)
		if killed {
			_ = command.Process.Kill()
			_ = command.Wait() // It reports the kill.
			command = script("restore")
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
		} else {
			request(t, page+"finish", "{}")
		}
		if err := command.Wait(); err != nil {
			t.Fatal(err)
		}
		if labels := labelsIn(t, folder); !strings.Contains(labels, "zebra; quit,present") ||
			!strings.Contains(labels, "okapi,present") {
			t.Errorf("killed is %v, and a tag is lost:\n%s", killed, labels)
		}
	}
}
