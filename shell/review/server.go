// Package review serves the page in which photos are tagged by eye.
//
// The page holds no tags of its own. It reads copies of the session, and each
// change that it makes is a command, which the shell runs and journals.
package review

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"egsh/commands"
	"egsh/commands/result"
	"egsh/commands/session"
)

// A Shell is the session that the page works in.
type Shell interface {
	// Snapshot returns the session as the last command left it, and never waits. It must not be changed.
	Snapshot() *session.Session
	// Ask lets a function compute from a snapshot, while commands go on.
	Ask(ctx context.Context, ask func(ctx context.Context) error) error
	// Table runs a question on a copy of a snapshot, from within Ask.
	Table(ctx context.Context, s *session.Session, verb string, args []string,
		options ...commands.Option) (*result.Table, error)
	// Do waits for its turn, and runs the command that it is given for the session as it then is.
	Do(ctx context.Context, command func(*session.Session) (string, error)) (notes []string, err error)
}

//go:embed page
var embedded embed.FS

// A Server is one shell's page.
type Server struct {
	shell    Shell
	token    string
	ticket   atomic.Pointer[ticket]
	listener net.Listener
	server   *http.Server
	finished chan struct{}
	awaited  atomic.Bool
	decoders chan struct{} // a place for each photo that may be decoded at once

	mu   sync.Mutex
	seen *scene
}

// A ticket stands for an address once, so that the token is on no command line for other users to read.
type ticket struct{ secret, target string }

// Start listens on a port of the loopback interface, or on any free one for 0.
func Start(shell Shell, port int) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("the page cannot be served: %w; try another port=, or none", err)
	}
	s := &Server{
		shell: shell, token: rand.Text(), listener: listener,
		finished: make(chan struct{}), decoders: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	s.server = &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second}
	go s.server.Serve(listener) //nolint:errcheck // It returns only once it is closed.
	return s, nil
}

// Port is the port that the page is served on.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// Address returns the page's address, opened at a view.
func (s *Server) Address(view url.Values) string {
	return fmt.Sprintf("http://127.0.0.1:%d/%s/#%s", s.Port(), s.token, view.Encode())
}

// Ticket returns an address that leads to the page once.
func (s *Server) Ticket(view url.Values) string {
	t := &ticket{rand.Text(), s.Address(view)}
	s.ticket.Store(t)
	return fmt.Sprintf("http://127.0.0.1:%d/%s", s.Port(), t.secret)
}

// Await shows a button on the page, and waits until it is pressed or the context ends.
func (s *Server) Await(ctx context.Context) {
	s.awaited.Store(true)
	defer s.awaited.Store(false)
	select {
	case <-s.finished:
	case <-ctx.Done():
	}
}

// Close stops serving. Answers that are on their way get a moment to arrive.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if s.server.Shutdown(ctx) != nil {
		s.server.Close()
	}
}

func (s *Server) routes() http.Handler {
	page, _ := fs.Sub(embedded, "page") // It is embedded.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /photo/{row}/{hash}", s.photo)
	mux.Handle("GET /state", s.answer(s.state))
	mux.Handle("GET /list", s.answer(s.list))
	mux.Handle("GET /cards", s.answer(s.cards))
	mux.Handle("GET /guesses", s.answer(s.guesses))
	mux.Handle("POST /tag", s.answer(s.tag))
	mux.Handle("POST /undo", s.answer(s.undo))
	mux.HandleFunc("POST /finish", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "{}")
		select {
		case s.finished <- struct{}{}:
		default:
		}
	})
	return mux
}

// maxRequest bounds a request's body: enough to tag a million photos at once.
const maxRequest = 16 << 20

// guard admits only the page itself. Any port is a good one, since an SSH tunnel may end at another.
func (s *Server) guard(next http.Handler) http.Handler {
	next = http.MaxBytesHandler(http.StripPrefix("/"+s.token, next), maxRequest)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy",
			"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		host, origin := strings.ToLower((&url.URL{Host: r.Host}).Hostname()), r.Header.Get("Origin")
		secret, _, slashed := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch t := s.ticket.Load(); {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "egsh serves this page only as localhost; from another machine, use ssh -L",
				http.StatusForbidden)
		case origin != "" && !strings.EqualFold(origin, "http://"+r.Host):
			http.Error(w, "egsh takes no requests from other pages", http.StatusForbidden)
		case t != nil && same(secret, t.secret) && s.ticket.CompareAndSwap(t, nil):
			http.Redirect(w, r, t.target, http.StatusSeeOther)
		case !same(secret, s.token):
			http.Error(w, "this is not the address of the page; review prints it", http.StatusForbidden)
		case !slashed:
			http.Redirect(w, r, "/"+s.token+"/", http.StatusSeeOther)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

var errOtherImages = errors.New("the shell has moved to other images")

// answer serves a function of the present scene as JSON.
func (s *Server) answer(reply func(*http.Request, *scene) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var value any
		now, err := s.scene()
		if err == nil && !now.isMeantBy(r) {
			err = errOtherImages
		} else if err == nil {
			value, err = reply(r, now)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			value = map[string]string{"error": err.Error()}
		}
		_ = json.NewEncoder(w).Encode(value) // It fails only if the page has gone.
	})
}
