package jupyter

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"

	"github.com/go-zeromq/zmq4"
)

// connectionFile is what Jupyter writes to tell a kernel where to listen.
type connectionFile struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Key       string `json:"key"`
	Scheme    string `json:"signature_scheme"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	Stdin     int    `json:"stdin_port"`
	IOPub     int    `json:"iopub_port"`
	Heartbeat int    `json:"hb_port"`
}

func readConnectionFile(path string) (f connectionFile, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return f, fmt.Errorf("%w; egsh kernel takes install, or the connection file that Jupyter gives it", err)
	}
	switch err := json.Unmarshal(text, &f); {
	case err != nil:
		return f, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	case f.IP == "" || min(f.Shell, f.Control, f.Stdin, f.IOPub, f.Heartbeat) <= 0:
		// Left empty, an address would mean every interface.
		return f, fmt.Errorf("%s must give an ip and five ports; let Jupyter start the kernel", path)
	case f.Transport != "tcp" && f.Transport != "ipc":
		return f, fmt.Errorf("%s asks for the transport %q; use tcp or ipc", path, f.Transport)
	case f.Key != "" && f.Scheme != "hmac-sha256":
		return f, fmt.Errorf("%s asks for %q signatures; use hmac-sha256", path, f.Scheme)
	}
	return f, nil
}

func (f connectionFile) endpoint(port int) string {
	if f.Transport == "ipc" {
		return fmt.Sprintf("ipc://%s-%d", f.IP, port)
	}
	return "tcp://" + net.JoinHostPort(f.IP, strconv.Itoa(port))
}

// A connection is the kernel's five sockets.
type connection struct {
	codec
	shell, control, stdin, iopub, heartbeat zmq4.Socket
}

func listen(ctx context.Context, f connectionFile) (*connection, error) {
	c := &connection{
		codec: codec{key: []byte(f.Key), session: rand.Text()},
		shell: zmq4.NewRouter(ctx), control: zmq4.NewRouter(ctx), stdin: zmq4.NewRouter(ctx),
		iopub: zmq4.NewPub(ctx), heartbeat: zmq4.NewRouter(ctx),
	}
	for i, port := range []int{f.Shell, f.Control, f.Stdin, f.IOPub, f.Heartbeat} {
		if err := c.sockets()[i].Listen(f.endpoint(port)); err != nil {
			c.close()
			return nil, err
		}
	}
	go receive(ctx, c.heartbeat, func(frames [][]byte) { c.write(c.heartbeat, frames) })
	return c, nil
}

func (c *connection) sockets() []zmq4.Socket {
	return []zmq4.Socket{c.shell, c.control, c.stdin, c.iopub, c.heartbeat}
}

func (c *connection) close() {
	for _, socket := range c.sockets() {
		socket.Close()
	}
}

// receive hands on what a socket receives until ctx ends. An error is only one client leaving.
func receive(ctx context.Context, socket zmq4.Socket, handle func(frames [][]byte)) {
	for ctx.Err() == nil {
		if received, err := socket.Recv(); err == nil {
			handle(received.Frames)
		}
	}
}

// queued is how many messages may wait, which is more cells than a notebook has.
const queued = 4096

// messages returns those that a socket receives and that are properly signed.
func (c *connection) messages(ctx context.Context, socket zmq4.Socket) <-chan message {
	queue := make(chan message, queued)
	go receive(ctx, socket, func(frames [][]byte) {
		if m, err := c.decode(frames); err != nil {
			log.Print("egsh ignored a message: ", err)
		} else {
			queue <- m
		}
	})
	return queue
}

func (c *connection) write(socket zmq4.Socket, frames [][]byte) {
	if err := socket.SendMulti(zmq4.NewMsgFrom(frames...)); err != nil {
		log.Print("egsh could not send a message: ", err)
	}
}

func (c *connection) send(socket zmq4.Socket, route [][]byte, parent message, kind string, content object) {
	frames, err := c.encode(route, parent, kind, content)
	if err != nil {
		log.Print("egsh could not write a message: ", err)
		return
	}
	c.write(socket, frames)
}

// publish tells every client of something that came of a request.
func (c *connection) publish(parent message, kind string, content object) {
	c.send(c.iopub, [][]byte{[]byte(kind)}, parent, kind, content)
}
