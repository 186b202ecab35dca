//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A process is one finished run.
type process struct {
	seconds, mebibytes float64
	output             []byte
}

func measure(command *exec.Cmd) process { return must(attempt(command)) }

// attempt runs a command that may fail.
func attempt(command *exec.Cmd) (process, error) {
	var complaints bytes.Buffer
	command.Stderr = &complaints
	start := time.Now()
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%v: %w\n%s", command, err, &complaints)
	}
	if command.ProcessState == nil {
		return process{}, err
	}
	usage := command.ProcessState.SysUsage().(*syscall.Rusage)
	p := process{time.Since(start).Seconds(), float64(usage.Maxrss) / 1024, output}
	if runtime.GOOS == "darwin" {
		p.mebibytes /= 1024 // It counts bytes there.
	}
	return p, err
}

// A line is what --json prints for one command.
type line struct {
	Command, Text string
	Seconds       float64
	Rows          []map[string]any
}

func (l line) number(key string) float64 {
	value, _ := l.Rows[0][key].(float64)
	return value
}

// runEgsh runs commands with no disk cache, unless env names one.
func runEgsh(text string, env ...string) (p process, lines []line) {
	command := exec.Command(*egsh, "--json", "-c", text)
	if !strings.Contains(strings.Join(env, " "), "EGSH_CACHE=") {
		command.Args = append(command.Args, "--no-cache")
	}
	command.Env = append(os.Environ(), env...)
	p = measure(command)
	for text := range bytes.Lines(p.output) {
		lines = append(lines, decode[line](text))
	}
	return p, lines
}

// runPython leaves out the variables that would hold OpenBLAS to older instructions.
func runPython(args ...string) process {
	command := exec.Command(*python, args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	return measure(command)
}

func decode[T any](text []byte) (value T) {
	if err := json.Unmarshal(text, &value); err != nil {
		log.Fatalf("%v in %s", err, text)
	}
	return value
}
