// Package jupyter is the shell as a Jupyter kernel, by version 5.3 of the messaging specification.
package jupyter

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"

	"egsh/engine/work/cache"
	"egsh/shell"
)

type kernel struct {
	*connection
	sh      *shell.Shell
	output  *output
	stop    context.CancelFunc
	running atomic.Pointer[context.CancelFunc] // of the latest cell

	requests, answers <-chan message
	count             int // of cells run
	doomed            int // requests that were waiting when a cell failed
}

// Serve listens where a connection file says, until Jupyter shuts the kernel down or ctx ends.
func Serve(ctx context.Context, path string, store *cache.Store, version string) error {
	file, err := readConnectionFile(path)
	if err != nil {
		return err
	}
	// The sockets outlive the work, so that the last replies are sent.
	open, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	c, err := listen(open, file)
	if err != nil {
		hangUp()
		return err
	}
	defer c.close()
	defer hangUp()
	k := &kernel{
		connection: c, output: &output{connection: c}, requests: c.messages(open, c.shell),
		answers: c.messages(open, c.stdin),
	}
	k.sh = shell.New(k.output, store, version)
	ctx, k.stop = context.WithCancel(ctx)
	defer k.stop()
	go k.supervise(ctx, c.messages(open, c.control))
	c.publish(message{}, "status", object{"execution_state": "starting"})
	for {
		select {
		case <-ctx.Done():
			return nil
		case m := <-k.requests:
			doomed := k.doomed > 0
			k.doomed = max(k.doomed-1, 0)
			k.answer(c.shell, m, func() object { return k.onShell(ctx, m, doomed) })
		}
	}
}

// supervise attends to what cannot wait for a cell: the control channel, SIGINT, and Jupyter's own end.
func (k *kernel) supervise(ctx context.Context, control <-chan message) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	for parent, tick := os.Getppid(), time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case m := <-control:
			k.answer(k.control, m, func() object { return k.onControl(m) })
		case <-interrupts:
			k.interrupt()
		case <-tick:
			if os.Getenv("JPY_PARENT_PID") != "" && os.Getppid() != parent {
				k.stop()
			}
		}
	}
}

func (k *kernel) interrupt() {
	if cancel := k.running.Load(); cancel != nil {
		(*cancel)()
	}
}

// answer replies between a busy and an idle status. A nil reply is for a request that the kernel does not know.
func (k *kernel) answer(socket zmq4.Socket, m message, reply func() object) {
	k.publish(m, "status", object{"execution_state": "busy"})
	if content := reply(); content != nil {
		if content["status"] == nil {
			content["status"] = "ok"
		}
		k.send(socket, m.route, m, strings.TrimSuffix(m.kind, "_request")+"_reply", content)
	}
	k.publish(m, "status", object{"execution_state": "idle"})
	if m.kind == "shutdown_request" {
		k.stop()
	}
}

func (k *kernel) onControl(m message) object {
	switch m.kind {
	case "interrupt_request":
		k.interrupt()
		return object{}
	case "shutdown_request":
		return object{"restart": m.content.Restart}
	case "kernel_info_request":
		version := k.sh.Version()
		return object{
			"protocol_version": protocolVersion, "implementation": "egsh", "implementation_version": version,
			"banner": "egsh " + version + ". Try load demo; fit kcca; annotate 42, or help.", "help_links": []object{},
			"language_info": object{
				"name": "egsh", "version": version, "mimetype": "text/x-sh", "file_extension": ".egsh",
				"codemirror_mode": "shell", "pygments_lexer": "bash",
			},
		}
	}
	return nil
}

func (k *kernel) onShell(ctx context.Context, m message, doomed bool) object {
	switch m.kind {
	case "execute_request":
		if doomed {
			return object{"status": "aborted", "execution_count": k.count}
		}
		return k.execute(ctx, m)
	case "complete_request":
		return complete(k.sh, m.content)
	case "inspect_request":
		return inspect(ctx, k.sh, m.content)
	case "is_complete_request":
		return isComplete(m.content.Code)
	case "history_request":
		return object{"history": []any{}}
	case "comm_info_request":
		return object{"comms": object{}}
	}
	return k.onControl(m)
}

func (k *kernel) execute(ctx context.Context, m message) object {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k.running.Store(&cancel)
	if !m.content.Silent && m.content.StoreHistory {
		k.count++
	}
	k.output.begin(ctx, m)
	k.output.emit("execute_input", object{"code": m.content.Code, "execution_count": k.count})
	err := k.sh.RunCell(ctx, m.content.Code, func(question string) bool { return k.confirm(ctx, m, question) })
	k.output.endProgress()
	if err == nil {
		return object{"execution_count": k.count, "user_expressions": object{}, "payload": []object{}}
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	failure := object{"ename": "error", "evalue": err.Error(), "traceback": traceback(err)}
	if m.content.StopOnError && !m.content.Silent {
		k.doomed = k.awaitQueued()
	}
	k.output.emit("error", failure)
	failure["status"], failure["execution_count"] = "error", k.count
	return failure
}

// awaitQueued counts the requests behind a failed cell. One that fails at once outruns those sent with it,
// so this waits for a lull. No client knows of the failure yet, so none can have sent a cell in answer to it.
func (k *kernel) awaitQueued() int {
	const lull, mostLulls = 100 * time.Millisecond, 20
	for range mostLulls {
		before := len(k.requests)
		if time.Sleep(lull); len(k.requests) == before {
			break
		}
	}
	return len(k.requests)
}

// confirm asks the user of the client that sent a cell, if that client can ask.
func (k *kernel) confirm(ctx context.Context, m message, question string) bool {
	if !m.content.AllowStdin {
		return false
	}
	for len(k.answers) > 0 {
		<-k.answers // It came too late for an earlier question.
	}
	// Sending waits for the client to connect, and an interrupt must not.
	go k.send(k.stdin, m.route, m, "input_request", object{"prompt": question + " [y/N] ", "password": false})
	select {
	case answer := <-k.answers:
		said := strings.ToLower(strings.TrimSpace(answer.content.Value))
		return said == "y" || said == "yes"
	case <-ctx.Done():
		return false
	}
}
