// Test runs go test with its own arguments, prints what that would, and then says which tests were skipped and why.
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

func main() {
	test := exec.Command("go", append([]string{"test", "-json"}, os.Args[1:]...)...)
	test.Stderr = os.Stderr
	events, err := test.StdoutPipe()
	if err == nil {
		err = test.Start()
	}
	if err == nil {
		err = report(os.Stdout, events)
	}
	if err != nil {
		log.Fatal(err)
	}
	_ = test.Wait() // Its status says it all.
	os.Exit(test.ProcessState.ExitCode())
}

// An event is a line of go test -json; go doc test2json describes it.
type event struct{ Action, Package, Test, Output string }

type testName struct{ pkg, test string }

// report prints the packages' closing lines and the output of failures, and then the skips.
func report(out io.Writer, events io.Reader) error {
	running, skipped := map[testName]string{}, map[string][]string{}
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		var e event
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			e = event{Output: lines.Text() + "\n"}
		}
		name := testName{e.Package, e.Test}
		switch {
		case e.Test == "":
			// A crash or a time-out ends a package with no word of the tests that it was in.
			if strings.HasPrefix(e.Output, "FAIL\t") {
				flush(out, running, e.Package)
			}
			if e.Output != "PASS\n" {
				fmt.Fprint(out, e.Output)
			}
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			running[name] += e.Output
		case e.Action == "fail":
			fmt.Fprint(out, running[name])
			delete(running, name)
		case e.Action == "skip":
			reason := reasonIn(running[name])
			skipped[reason] = append(skipped[reason], e.Test)
			delete(running, name)
		case e.Action == "pass":
			delete(running, name)
		}
	}
	summarise(out, skipped)
	return lines.Err()
}

func flush(out io.Writer, running map[testName]string, pkg string) {
	for name, output := range running {
		if name.pkg == pkg {
			fmt.Fprint(out, output)
			delete(running, name)
		}
	}
}

// logged matches a call of Log or Skip, with the further lines of its message.
var logged = regexp.MustCompile(`(?m)^ +\S+\.go:\d+: (.*)\n((?: {8,}.*\n)*)`)

// reasonIn takes the last message of one line, since a transcript logs its steps after its reason.
func reasonIn(output string) (reason string) {
	for _, message := range logged.FindAllStringSubmatch(output, -1) {
		if message[2] == "" || reason == "" {
			reason = message[1]
		}
	}
	return cmp.Or(reason, "no reason given")
}

func summarise(out io.Writer, skipped map[string][]string) {
	total, reasons := 0, ""
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		tests := skipped[reason]
		total += len(tests)
		names := slices.Min(tests)
		if len(tests) > 1 {
			names += ", …"
		}
		reasons += fmt.Sprintf("%4d  %s (%s)\n", len(tests), reason, names)
	}
	fmt.Fprintf(out, "\nTests skipped: %d\n%s", total, reasons)
}
