package jupyter

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"egsh/engine/work/cache"
)

// A client talks to a kernel of its own on loopback.
type client struct {
	*testing.T
	codec
	shell, control, stdin, iopub, heartbeat zmq4.Socket
	served                                  chan error
}

// A received message has the id of the request that it came of.
type received struct {
	kind, parent string
	content      object
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func freePorts(n int) (ports []int) {
	for range n {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func (c *client) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func connect(t *testing.T) *client {
	ports, path := freePorts(5), filepath.Join(t.TempDir(), "connection.json")
	file := connectionFile{"tcp", "127.0.0.1", "a key", "hmac-sha256", ports[0], ports[1], ports[2], ports[3], ports[4]}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	options := []zmq4.Option{
		zmq4.WithID(zmq4.SocketIdentity("client")), zmq4.WithDialerRetry(20 * time.Millisecond),
		zmq4.WithDialerMaxRetries(500),
	}
	c := &client{
		T: t, codec: codec{key: []byte(file.Key)}, served: make(chan error, 1),
		shell: zmq4.NewDealer(ctx, options...), control: zmq4.NewDealer(ctx, options...),
		stdin: zmq4.NewDealer(ctx, options...),
		iopub: zmq4.NewSub(ctx, options...), heartbeat: zmq4.NewReq(ctx, options...),
	}
	c.check(os.WriteFile(path, must(json.Marshal(file)), 0o600))
	go func() { c.served <- Serve(ctx, path, cache.NewStore("", 1<<28, 0), "1.2.3") }()
	for i, socket := range []zmq4.Socket{c.shell, c.control, c.stdin, c.iopub, c.heartbeat} {
		c.check(socket.Dial(file.endpoint(ports[i])))
		t.Cleanup(func() { socket.Close() })
	}
	c.check(c.iopub.SetOption(zmq4.OptionSubscribe, ""))
	// A subscription takes effect some time later, so ask until something is heard.
	heard := make(chan bool)
	go func() { _, _ = c.iopub.Recv(); close(heard) }()
	for {
		c.ask(c.shell, "kernel_info_request", object{})
		select {
		case <-heard:
			return c
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func idOf(header []byte) string {
	var fields struct {
		ID string `json:"msg_id"`
	}
	_ = json.Unmarshal(header, &fields)
	return fields.ID
}

func (c *client) send(socket zmq4.Socket, kind string, content object) (id string) {
	frames := must(c.encode(nil, message{}, kind, content))
	c.check(socket.SendMulti(zmq4.NewMsgFrom(frames...)))
	return idOf(frames[2])
}

func (c *client) next(socket zmq4.Socket) received {
	frames := must(socket.Recv()).Frames
	r := received{kind: must(c.decode(frames)).kind, parent: idOf(frames[len(frames)-3])}
	c.check(json.Unmarshal(frames[len(frames)-1], &r.content))
	return r
}

func (c *client) ask(socket zmq4.Socket, kind string, content object) object {
	c.Helper()
	id, reply := c.send(socket, kind, content), c.next(socket)
	if reply.parent != id {
		c.Fatalf("%s got the reply to another request: %v", kind, reply)
	}
	return reply.content
}

// until returns what was published for a request, up to the first message that is last. Progress is left out.
func (c *client) until(id string, last func(received) bool) (published []received) {
	for {
		if r := c.next(c.iopub); r.parent == id && r.content["transient"] == nil {
			if published = append(published, r); last(r) {
				return published
			}
		}
	}
}

func isIdle(r received) bool { return r.content["execution_state"] == "idle" }

// run executes a cell, and returns its reply and its outputs.
func (c *client) run(code string) (object, []received) {
	published := c.until(c.send(c.shell, "execute_request", object{"code": code}), isIdle)
	if published[0].content["execution_state"] != "busy" || published[1].content["code"] != code {
		c.Errorf("a cell must start with busy and its input, not %v", published[:2])
	}
	return c.next(c.shell).content, slices.Clip(published[2 : len(published)-1])
}
