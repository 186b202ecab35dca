package goeval

import (
	"context"
	"go/types"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
)

// readsWorld reports whether something compiled depends on files, programs, the network, the clock or chance.
func readsWorld(object types.Object) bool {
	if object.Pkg() == nil {
		return false
	}
	path, name := object.Pkg().Path(), object.Name()
	function, ok := object.(*types.Func)
	switch {
	case !ok:
		return false
	case path == "os/exec" || path == "net/http" || path == "mime/multipart":
		return true
	case path == "text/template":
		return slices.Contains([]string{"ParseFiles", "ParseGlob", "ParseFS"}, name)
	case function.Signature().Recv() != nil:
		return false
	}
	switch path {
	case "os", "io/fs":
		return name != "Exit"
	case "io/ioutil":
		return name != "ReadAll" && name != "NopCloser"
	case "archive/zip":
		return name == "OpenReader"
	case "context":
		return strings.HasPrefix(name, "WithTimeout") || strings.HasPrefix(name, "WithDeadline")
	case "path/filepath":
		return slices.Contains([]string{"Abs", "EvalSymlinks", "Glob", "Walk", "WalkDir"}, name)
	case "time":
		return slices.Contains([]string{"Now", "Since", "Until", "LoadLocation"}, name)
	case "math/rand", "math/rand/v2":
		return !strings.HasPrefix(name, "New")
	}
	return false
}

// tieToInterrupts lets Ctrl-C end the programs and requests that scripts start, which might otherwise wait for ever.
func (in *Interpreter) tieToInterrupts(all map[string]Symbols) {
	maps.Copy(all["os/exec"], functions(map[string]any{
		"Command": func(name string, args ...string) *exec.Cmd {
			return exec.CommandContext(in.untilInterrupt(), name, args...)
		},
	}))
	client := &http.Client{Transport: interruptible{&in.machine}}
	maps.Copy(all["net/http"], functions(map[string]any{
		"Get": client.Get, "Head": client.Head, "Post": client.Post, "PostForm": client.PostForm,
		"NewRequest": func(method, url string, body io.Reader) (*http.Request, error) {
			return http.NewRequestWithContext(in.untilInterrupt(), method, url, body)
		},
	}))
}

type interruptible struct{ *machine }

func (i interruptible) RoundTrip(request *http.Request) (*http.Response, error) {
	return http.DefaultTransport.RoundTrip(request.WithContext(i.untilInterrupt()))
}

// A span lasts from one interrupt to the next. Unlike a command's context, it outlives the command.
type span struct {
	ctx context.Context
	end context.CancelFunc
}

func newSpan() *span {
	ctx, end := context.WithCancel(context.Background())
	return &span{ctx, end}
}

func (m *machine) untilInterrupt() context.Context {
	if m.turn.ctx.Err() != nil {
		return m.turn.ctx
	}
	return m.span.Load().ctx
}
