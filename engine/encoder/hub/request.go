package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A remoteFile is what the Hub says of a file.
type remoteFile struct {
	name, commit string
	etag         string // its SHA-256 if it is large, and otherwise its hash in git
	size         int64  // -1 if the server does not say
}

// plainETag matches those that are safe as a file's name.
var plainETag = regexp.MustCompile(`^\w[\w-]{0,127}$`)

type localKey struct{}

// Local returns a context in which nothing is downloaded, for work that can do without a model.
func Local(ctx context.Context) context.Context { return context.WithValue(ctx, localKey{}, true) }

// describe asks for a file's commit, hash and size.
func (r repository) describe(ctx context.Context, revision, name string) (remoteFile, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.patience, errStalled)
	defer cancel()
	response, err := r.send(ctx, http.MethodHead, revision, name, 0)
	if err != nil {
		return remoteFile{}, err
	}
	defer response.Body.Close()
	header := response.Header
	file := remoteFile{name: name, commit: header.Get("X-Repo-Commit"), size: -1}
	if err := refusal(response); err != nil {
		// A mirror's bare 404 is not kept: the Hub itself may have the file.
		if errors.Is(err, errNotFound) && commitHash.MatchString(file.commit) {
			_ = writeFile(r.absenceMark(file.commit, name), "") // It only saves a request.
		}
		return remoteFile{}, err
	}
	file.etag = strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag")), "W/"), `"`)
	if !commitHash.MatchString(file.commit) || !plainETag.MatchString(file.etag) {
		return remoteFile{}, errNotHub
	}
	if size, err := strconv.ParseInt(header.Get("X-Linked-Size"), 10, 64); err == nil {
		file.size = size
	} else if response.StatusCode == http.StatusOK {
		file.size = response.ContentLength
	}
	return file, nil
}

// send asks for a file from an offset on.
func (r repository) send(ctx context.Context, method, revision, name string, offset int64) (*http.Response, error) {
	if r.offline {
		return nil, errOffline
	}
	if ctx.Value(localKey{}) != nil {
		return nil, errNotFetched
	}
	file := url.URL{Path: name}
	address := fmt.Sprintf("%s/%s/resolve/%s/%s", r.endpoint, r.id, url.PathEscape(revision), file.EscapedPath())
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, errNotHub
	}
	request.Header.Set("User-Agent", "egsh")
	request.Header.Set("Accept-Encoding", "identity") // Sizes and offsets are of the file itself.
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := (&http.Client{CheckRedirect: redirect}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%w (%w)", errUnreachable, cmp.Or(context.Cause(ctx), failure.Err))
	}
	return response, err
}

// redirect keeps the token from other hosts, where net/http would pass it to a subdomain or another port.
func redirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= 10 {
		return errors.New("it redirects without end")
	}
	if first := earlier[0].URL; next.URL.Scheme == first.Scheme && next.URL.Host == first.Host {
		return nil
	}
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Repo-Commit") != "" {
		return http.ErrUseLastResponse // The Hub describes a file; the store that it points to does not.
	}
	next.Header.Del("Authorization")
	return nil
}

// watch returns a context that is cancelled once alive has not been called for too long.
func (r repository) watch(ctx context.Context) (watched context.Context, alive, stop func()) {
	watched, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(r.patience, func() { cancel(errStalled) })
	return watched, func() { timer.Reset(r.patience) }, func() { timer.Stop(); cancel(nil) }
}

// host names the endpoint without any password that its address holds.
func (r repository) host() string {
	if address, err := url.Parse(r.endpoint); err == nil && address.Host != "" {
		return address.Host
	}
	return "HF_ENDPOINT"
}
