package jupyter

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/engine/method"
	"egsh/engine/work"
)

func init() {
	commands.Builtins.Add(commands.Command{Info: method.Info{Name: "wait"},
		Run: func(ctx context.Context, _ *commands.Call) (*result.Output, error) {
			work.Note(ctx, "waiting")
			<-ctx.Done()
			return nil, nil
		}})
	commands.Builtins.Add(commands.Command{Info: method.Info{Name: "ask"},
		Run: func(_ context.Context, c *commands.Call) (*result.Output, error) {
			return &result.Output{Text: fmt.Sprint("agreed: ", c.Host.Confirm("Really?"))}, nil
		}})
}

func (c *client) expect(got any, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			c.Errorf("no %q in %.2000s", part, fmt.Sprint(got))
		}
	}
}

func TestCells(t *testing.T) {
	c := connect(t)
	reply, outputs := c.run("load demo images=60\nextract rgb; fit none; annotate 0")
	c.expect(reply, "status:ok", "execution_count:1")
	c.expect(outputs, "display_data", "text/html:", "<table>", "data:image/jpeg", "text/plain:", "text:by default")

	reply, outputs = c.run("echo before; anotate 0; echo after")
	c.expect(reply, "status:error", "execution_count:2", "annotate")
	if len(outputs) != 2 || outputs[0].content["text"] != "before\n" || outputs[1].kind != "error" {
		t.Errorf("a cell must stop at its error, and gave %v", outputs)
	}
	c.run("quit")
	_, outputs = c.run("echo still here")
	c.expect(outputs, "still here")

	if published := c.until(c.send(c.shell, "execute_request", object{"code": "echo hush", "silent": true}),
		isIdle); len(published) != 2 {
		t.Errorf("a silent cell published %v", published)
	}
	c.expect(c.next(c.shell), "execution_count:4")
}

func TestAssistance(t *testing.T) {
	c := connect(t)
	c.expect(c.ask(c.shell, "kernel_info_request", object{}), "protocol_version:5.3", "implementation_version:1.2.3")
	c.expect(c.ask(c.shell, "complete_request", object{"code": "echo 🙂\nanno 42", "cursor_pos": 11}),
		"matches:[annotate]", "cursor_start:7", "cursor_end:11")
	c.expect(c.ask(c.shell, "complete_request", object{"code": "fit kc", "cursor_pos": 99}), "matches:[kcca]")
	c.expect(c.ask(c.shell, "inspect_request", object{"code": "fit kcca rank=5", "cursor_pos": 5}), "found:true",
		"kappa")
	c.expect(c.ask(c.shell, "inspect_request", object{"code": "eval; annotate 42", "cursor_pos": 17}), "found:true",
		"Tag images")
	c.expect(c.ask(c.shell, "inspect_request", object{"code": "nonsense", "cursor_pos": -1}), "found:false")
	for code, status := range map[string]string{"eval": "complete", "for k in 1 {": "incomplete", "}": "invalid"} {
		c.expect(c.ask(c.shell, "is_complete_request", object{"code": code}), "status:"+status)
	}
}

func TestInterruptAbortsWaitingCells(t *testing.T) {
	c := connect(t)
	id := c.send(c.shell, "execute_request", object{"code": "wait"})
	c.send(c.shell, "execute_request", object{"code": "echo queued"})
	c.until(id, func(r received) bool { return r.kind == "stream" })
	// The round trips also give the second cell time to arrive.
	for range 100 {
		c.check(c.heartbeat.Send(zmq4.NewMsgString("ping")))
		c.expect(string(must(c.heartbeat.Recv()).Bytes()), "ping")
	}
	c.expect(c.ask(c.control, "interrupt_request", object{}), "status:ok")
	c.expect(c.next(c.shell), "status:error", "interrupted")
	c.expect(c.next(c.shell), "status:aborted")
	reply, _ := c.run("echo again")
	c.expect(reply, "status:ok")

	id = c.send(c.shell, "execute_request", object{"code": "wait"})
	c.until(id, func(r received) bool { return r.kind == "stream" })
	c.expect(c.ask(c.control, "shutdown_request", object{"restart": true}), "restart:true")
	c.check(<-c.served)
}

func TestQuestions(t *testing.T) {
	c := connect(t)
	_, outputs := c.run("ask")
	c.expect(outputs, "agreed: false")
	id := c.send(c.shell, "execute_request", object{"code": "ask", "allow_stdin": true})
	c.expect(c.next(c.stdin), "input_request", "Really?")
	c.send(c.stdin, "input_reply", object{"value": "Y"})
	c.expect(c.until(id, isIdle), "agreed: true")
}

func TestOnlySignedMessagesAreObeyed(t *testing.T) {
	c := connect(t)
	request := func(key string) [][]byte {
		return must((&codec{key: []byte(key)}).encode(nil, message{}, "execute_request", object{"code": "echo hello"}))
	}
	good, altered := request("a key"), request("a key")
	altered[5] = []byte(`{"code": "echo goodbye"}`)
	for _, frames := range [][][]byte{request("another key"), request(""), altered, good[:3], good, good} {
		c.check(c.shell.SendMulti(zmq4.NewMsgFrom(frames...)))
	}
	if reply := c.next(c.shell); reply.parent != idOf(good[2]) {
		t.Errorf("the kernel answered %v", reply)
	}
	c.expect(c.ask(c.shell, "execute_request", object{"code": ""}), "execution_count:2")
}

func TestBadConnectionFiles(t *testing.T) {
	const ports = `"shell_port": 1, "control_port": 2, "stdin_port": 3, "iopub_port": 4, "hb_port": 5`
	for text, want := range map[string]string{
		`load demo`:                           "not a Jupyter connection file",
		`{"transport": "tcp", ` + ports + `}`: "must give an ip",
		`{"transport": "udp", "ip": "127.0.0.1", ` + ports +
			`}`: "use tcp or ipc",
		`{"transport": "tcp", "ip": "127.0.0.1", "key": "k", "signature_scheme": "hmac-md5", ` + ports +
			`}`: "use hmac-sha256",
	} {
		path := filepath.Join(t.TempDir(), "connection.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readConnectionFile(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func TestCellsSentWithAFailingOneAreAborted(t *testing.T) {
	c := connect(t)
	for range 3 {
		for _, code := range []string{"nonsense", "echo a", "echo b"} {
			c.send(c.shell, "execute_request", object{"code": code})
			time.Sleep(time.Millisecond)
		}
		for _, status := range []string{"error", "aborted", "aborted"} {
			c.expect(c.next(c.shell), "status:"+status)
		}
	}
}

func TestAScriptsStderrReachesTheNotebook(t *testing.T) {
	c := connect(t)
	_, outputs := c.run(`go fmt.Fprintln(os.Stderr, "half way")`)
	c.expect(outputs, "name:stderr", "half way")
}

func TestARelativeDataHomeIsIgnored(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", "")
	t.Setenv("XDG_DATA_HOME", "relative")
	if dir := must(dataDir()); !filepath.IsAbs(dir) || !filepath.IsAbs(commands.StateDir()) {
		t.Errorf("the folders are %s and %s", dir, commands.StateDir())
	}
}
