//go:build unix

package endtoend

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A browser is a tab of Chromium, driven over the DevTools protocol's pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	answers  *bufio.Reader
	sent     int
	tab      string
}

type fields = map[string]any

func startBrowser(t *testing.T) *browser {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	in, commands, _ := os.Pipe()
	answers, out, _ := os.Pipe()
	process := exec.Command(chromium, "--headless", "--disable-gpu", "--no-first-run",
		"--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--window-size=1400,1000",
		"--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		process.Args = append(process.Args, "--no-sandbox") // Chromium does not start as root without it.
	}
	process.ExtraFiles = []*os.File{in, out}
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	in.Close()
	out.Close()
	t.Cleanup(func() {
		commands.Close() // That is how it is told to leave.
		_ = process.Wait()
	})
	b := &browser{t: t, commands: commands, answers: bufio.NewReader(answers)}
	target := b.call("Target.createTarget", fields{"url": "about:blank"})["targetId"]
	b.tab = b.call("Target.attachToTarget", fields{"targetId": target, "flatten": true})["sessionId"].(string)
	b.call("Runtime.enable", fields{})
	b.call("Emulation.setFocusEmulationEnabled", fields{"enabled": true})
	return b
}

func (b *browser) call(method string, parameters fields) fields {
	b.t.Helper()
	b.sent++
	message := fields{"id": b.sent, "method": method, "params": parameters}
	if b.tab != "" {
		message["sessionId"] = b.tab
	}
	text, _ := json.Marshal(message)
	fmt.Fprintf(b.commands, "%s\x00", text)
	for {
		text, err := b.answers.ReadBytes(0)
		var answer struct {
			ID            int
			Method        string
			Result, Error fields
		}
		if err != nil || json.Unmarshal(text[:len(text)-1], &answer) != nil ||
			answer.Error != nil || answer.Method == "Runtime.exceptionThrown" {
			b.t.Fatalf("%s: %v %s", method, err, text)
		}
		if answer.ID == b.sent {
			return answer.Result
		}
	}
}

// value evaluates JavaScript, in which $ and $$ find elements.
func (b *browser) value(expression string) any {
	b.t.Helper()
	answer := b.call("Runtime.evaluate",
		fields{"expression": expression, "returnByValue": true, "includeCommandLineAPI": true})
	return answer["result"].(fields)["value"]
}

func (b *browser) await(condition string) {
	b.t.Helper()
	for start := time.Now(); b.value("!!("+condition+")") != true; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			b.t.Fatalf("never %s; the page says:\n%v", condition, b.value("document.body.innerText"))
		}
	}
}

// press types letters, or presses named keys. Control+ and Shift+ hold those down.
func (b *browser) press(keys ...string) {
	for _, key := range keys {
		event := fields{"type": "keyDown", "key": key}
		if name, held := strings.CutPrefix(key, "Control+"); held {
			event["key"], event["modifiers"] = name, 2
		} else if name, held := strings.CutPrefix(key, "Shift+"); held {
			event["key"], event["modifiers"] = name, 8
		} else if len(key) == 1 {
			event["text"] = key
		}
		b.call("Input.dispatchKeyEvent", event)
	}
}

func TestReviewByKeyboardInChromium(t *testing.T) {
	b, folder := startBrowser(t), t.TempDir()
	m, page := startReview(t, t.TempDir(), folder)
	saved := func(command string) {
		t.Helper()
		b.await(fmt.Sprintf(`$("#status").textContent.startsWith(%q) && !$(".saving")`, command))
	}
	b.call("Page.navigate", fields{"url": page + "#view=all&show=untagged"})
	b.await(`$(".cursor .chip small") && $(".cursor img").naturalWidth > 0`)

	// A guess is confirmed by its number, and a word is completed.
	guess := b.value(`$(".cursor .chip").dataset.word`)
	b.press("1")
	saved(fmt.Sprint("tag id:scene0010 ", guess))
	b.press("ArrowRight", "l", "i", "g", "h", "t", "h", "Tab")
	saved("tag id:scene0011 lighthouse")

	// Markup stays text.
	b.press(strings.Split("a<img src=x>", "")...)
	b.press("Enter")
	saved("tag id:scene0011 'word:a<img src=x>'")
	b.await(`$("#words").textContent.includes("a<img src=x>") && !$("img[src=x]")`)
	b.press("Control+z")
	saved("Undone")

	// The prompt's edits reach the page, and one key answers for several photos.
	m.do("rename lighthouse beacon")
	b.await(`$(".cursor .chip.tag[data-word=beacon]")`)
	b.value(`$("#words a[href$=beacon]").click()`)
	b.await(`$(".cursor .question")`)
	b.press("Shift+ArrowRight", "Backspace")
	b.await(`$$("#grid .no").length == 2 && !$(".saving")`)

	m.do("export labels labels.csv")
	labels := labelsIn(t, folder)
	if !strings.Contains(labels, "scene0011,beacon,present,user") ||
		strings.Count(labels, ",beacon,absent,user") != 2 ||
		strings.Contains(labels, "<img") {
		t.Errorf("the labels are:\n%s", labels)
	}

	// However long a list is, only the cards near the screen exist, and its end can be reached.
	b.value(`import("./table.js").then(table => window.shown = !table.show({rows: Array(1e6).fill(0)}))`)
	b.await("window.shown")
	b.press("End")
	b.await(`$(".cursor")?.dataset.place == 999999 && $$(".card").length < 60 &&
		$(".cursor").getBoundingClientRect().bottom <= innerHeight`)
}
