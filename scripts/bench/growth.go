//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"egsh/commands/result"
)

// growingTour uses the everyday commands whose work grows with the dataset and that need no photos.
var growingTour = []string{
	"load DATA",
	"annotate 42", "annotate 43", "neighbours 42", "neighbours 43", "explain 42", "search w5", "search w6", "show 42",
	"first = eval", "eval min=auto", "eval by=word", "audit", "suggest", "suggest w5", "duplicates",
	"export tags test DIR/tags.csv", "export labels DIR/labels.csv", "export scores DIR/scores.npy",
	"save DIR/work.egz", "open DIR/work.egz", "annotate 42",
	"tag train:7 w7", "annotate 42", "undo", "annotate 42", "rename w9 nine", "undo", "accept",
	"lin = fit cca", "tagger 2pknn", "annotate 42", "second = eval", "compare first second", "results",
	"neighbours w5", "info projection", "graph", "rwr", "annotate 42", "link w1 w2 0.5",
	"sweep gamma=0.2,0.8 split=test", "plot sweep DIR/sweep.png", "plot graph w5 DIR/graph.png",
	"plot isomap w5 w6 DIR/isomap.png", "report DIR/report.html", "ls", "rm lin", "split",
}

// clicks are what the page of review asks for as it opens, and as a tag is given and taken back.
var clicks = []struct{ path, body string }{
	{"state", ""}, {"list?view=all", ""}, {"cards?rows=1,2,3,4,5,6,7,8", ""}, {"guesses?rows=1,2,3,4,5,6,7,8", ""},
	{"list?view=word&q=sky", ""}, {"tag", `{"photos":[{"row":1,"present":["tiger"]}]}`}, {"state", ""},
	{"guesses?rows=1,2,3,4,5,6,7,8", ""}, {"undo", "{}"},
}

// growth times that tour on generated data of Corel5k's shape and of multiples of it, through each interface.
// A command that is stopped at the prompt, or refused, is left out of the script.
func growth() *result.Table {
	dir := must(os.MkdirTemp("", "egsh-bench"))
	defer os.RemoveAll(dir)
	t := result.NewTable("size", "command", "prompt:%.3f", "script:%.3f", "Go:%.3f", "longest silence:%.1f", "note")
	for size := range strings.SplitSeq(*sizes, ",") {
		times := must(strconv.Atoi(size))
		data := fmt.Sprintf("synthetic images=%d test_images=%d untagged_images=%[2]d words=260 embedding_dims=384",
			4500*times, min(500*times, 10000))
		tourAt(t, size+"x", data, dir)
		reviewAt(t, size+"x", 5000*times)
	}
	return t
}

func tourAt(t *result.Table, size, data, dir string) {
	const scriptColumn, goColumn = 3, 4
	var finished []string
	var rows [][]any
	p := startPrompt()
	for i, command := range filledIn(growingTour, data, dir) {
		step, turn := growingTour[i], p.enter(command)
		t.Add(size, strings.ReplaceAll(step, "DIR/", ""), turn.seconds, nil, nil, turn.silence, turn.outcome())
		fmt.Fprintf(os.Stderr, "done: %s %s, in %.1f s\n", size, step, turn.seconds)
		if turn.outcome() == "" {
			finished, rows = append(finished, step), append(rows, t.Rows[len(t.Rows)-1])
		}
	}
	p.quit()
	if *promptOnly {
		return
	}
	script, inGo := fromScript(filledIn(finished, data, dir)), fromGo(filledIn(finished, data, dir))
	for i, row := range rows {
		row[scriptColumn], row[goColumn] = script[i], inGo[i]
	}
}

// filledIn gives each run of a tour an empty folder, or egsh would stop to ask before replacing a file.
func filledIn(steps []string, data, dir string) []string {
	must(0, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)))
	return strings.Split(strings.NewReplacer("DATA", data, "DIR", dir).Replace(strings.Join(steps, "\n")), "\n")
}

func (t turn) outcome() string {
	if t.stopping > 0 {
		return fmt.Sprintf("stopped, %.2f s after Ctrl-C", t.stopping)
	}
	return string(complaint.Find(t.shown))
}

var (
	pageAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w+/`)
	complaint   = regexp.MustCompile(`error: [^\r\x1b]*`)
)

// reviewAt uses the demo's scenes, since review needs pictures.
func reviewAt(t *result.Table, size string, images int) {
	p := startPrompt()
	defer p.quit()
	turn := p.enter(fmt.Sprintf("load demo images=%d; extract lbp; annotate 1; review browser=false", images))
	t.Add(size, "load demo; extract lbp; annotate 1; review", turn.seconds, nil, nil, turn.silence, turn.outcome())
	if turn.outcome() != "" {
		return
	}
	address := string(pageAddress.Find(turn.shown))
	for _, click := range clicks {
		start := time.Now()
		request(address+click.path, click.body)
		t.Add(size, "review: "+click.path, time.Since(start).Seconds(), nil, nil, nil, "")
	}
}

func request(address, body string) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	response := must(http.DefaultClient.Do(must(http.NewRequest(method, address, strings.NewReader(body)))))
	answer := must(io.ReadAll(response.Body))
	if must(0, response.Body.Close()); response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", address, bytes.TrimSpace(answer))
	}
}
