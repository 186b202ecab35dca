package main

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestReport(t *testing.T) {
	var events, got strings.Builder
	for _, e := range []event{
		{"output", "a", "TestQuiet", "    a_test.go:1: chatter\n"}, {"pass", "a", "TestQuiet", ""},
		{"output", "a", "TestData", "    a_test.go:2: chatter\n    a_test.go:3: needs data\n"},
		{"skip", "a", "TestData", ""},
		{"output", "a", "TestScript", "    cmd.go:4: needs data\n    script.go:5: # steps\n        > skip\n"},
		{"skip", "a", "TestScript", ""},
		{"output", "a", "", "PASS\n"}, {"output", "a", "", "ok  \ta\t0.1s\n"},
		{"output", "b", "TestBad", "=== RUN   TestBad\n"}, {"output", "b", "TestBad", "wrong\n"},
		{"fail", "b", "TestBad", ""},
		{"output", "b", "TestHung", "panic: timed out\n"}, {"output", "b", "", "FAIL\tb\t9s\n"},
		{"output", "c", "", "?   \tc\t[no test files]\n"}, {"skip", "c", "", ""},
	} {
		if err := json.NewEncoder(&events).Encode(e); err != nil {
			t.Fatal(err)
		}
	}
	const want = "ok  \ta\t0.1s\nwrong\npanic: timed out\nFAIL\tb\t9s\n?   \tc\t[no test files]\n" +
		"\nTests skipped: 2\n   2  needs data (TestData, …)\n"
	if err := report(&got, strings.NewReader(events.String())); err != nil || got.String() != want {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
