package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

// open returns the contents of an address or a file, and their size or -1.
func open(ctx context.Context, from string) (contents io.ReadCloser, size int64, err error) {
	if scheme, _, _ := strings.Cut(strings.ToLower(from), "://"); scheme != "http" && scheme != "https" {
		info, err := os.Stat(from)
		if err != nil {
			return nil, 0, errors.Unwrap(err)
		}
		if !info.Mode().IsRegular() {
			return nil, 0, errNotArchive
		}
		file, err := os.Open(from)
		return file, info.Size(), err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from, nil)
	if err != nil {
		return nil, 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // The caller names the address.
	}
	if err != nil {
		return nil, 0, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, 0, fmt.Errorf("the server answered %s", response.Status)
	}
	return response.Body, response.ContentLength, nil
}

// A watched reader tells of each read, and fails if the one told does.
type watched struct {
	io.Reader
	heard func(bytes int) error
}

func (w watched) Read(into []byte) (int, error) {
	n, err := w.Reader.Read(into)
	if stop := w.heard(n); stop != nil {
		return 0, stop
	}
	return n, err
}

// limited fails once more than maxArchive bytes are read, or ctx is done.
func limited(ctx context.Context, r io.Reader) io.Reader {
	var total int64
	return watched{r, func(bytes int) error {
		if total += int64(bytes); total > maxArchive {
			return errTooLarge
		}
		return context.Cause(ctx)
	}}
}
