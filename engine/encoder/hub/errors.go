package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
)

var (
	errOffline     = errors.New("it is not in the cache, and HF_HUB_OFFLINE is set")
	errNotFetched  = errors.New("it has not been downloaded")
	errUnreachable = errors.New("the server cannot be reached")
	errStalled     = errors.New("the server stopped answering")
	errCutOff      = errors.New("the download was cut off")
	errCorrupt     = errors.New("what arrived does not match its hash, and was discarded")
	errNotPinned   = errors.New("the server offers other weights than the published ones")
	errNotHub      = errors.New("the server does not answer as the Hugging Face Hub does")
	errGated       = errors.New("the model is gated")
	errBadToken    = errors.New("the server refuses the token")
	errForbidden   = errors.New("the server refuses to give it")
	errUnknown     = errors.New("there is no such folder, and no such model that is public")
	errNoRevision  = errors.New("the model has no such revision")
	errNotFound    = errors.New("the server has no such model or file")
)

const orFolder = "or give model= a folder that holds a copy"

var waysOut = []struct {
	cause  error
	wayOut string
}{
	{errOffline, "unset it, " + orFolder},
	{errUnreachable, "connect and try again, copy the cache from a machine that has the model, " + orFolder},
	{errCutOff, "run the command again, and it will resume"},
	{errCorrupt, "try again, " + orFolder},
	{errNotPinned, "check HF_ENDPOINT, " + orFolder},
	{errNotHub, "check HF_ENDPOINT and any proxy, " + orFolder},
	{errGated, "accept its terms on its page at the Hub, and set HF_TOKEN to your access token"},
	{errBadToken, "set HF_TOKEN to a valid one, or unset it"},
	{errForbidden, "check its name and that HF_TOKEN may read it, " + orFolder},
	{errUnknown, "check its name, or set HF_TOKEN if it is private"},
	{errNoRevision, "check what follows the @"},
	{errNotFound, "check its name, " + orFolder},
}

// refusal gives the cause of a response that is not the file or a redirect to it.
func refusal(response *http.Response) error {
	status, code := response.StatusCode, response.Header.Get("X-Error-Code")
	switch {
	case status < http.StatusBadRequest:
		return nil
	case code == "GatedRepo":
		return errGated
	case code == "RevisionNotFound":
		return errNoRevision
	case response.Header.Get("X-Error-Message") == "Invalid credentials in Authorization header":
		return errBadToken
	case code == "RepoNotFound", status == http.StatusUnauthorized: // The Hub does not tell private from absent.
		return errUnknown
	case status == http.StatusNotFound:
		return errNotFound
	case status == http.StatusForbidden:
		return fmt.Errorf("%w (%s)", errForbidden, response.Status)
	}
	return fmt.Errorf("the server answered %s", response.Status)
}

// explain says what could not be had, why, and what to do about it.
func (m *Model) explain(ctx context.Context, file string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, errNotFetched) {
		return fmt.Errorf("model %s has not been downloaded; fetch gets it", m.Name)
	}
	wayOut := "try again later, " + orFolder
	_, isPath := errors.AsType[*fs.PathError](err)
	if _, isLink := errors.AsType[*os.LinkError](err); isPath || isLink {
		wayOut = "make room there, or set HF_HOME to a folder that can be written"
	}
	for _, known := range waysOut {
		if errors.Is(err, known.cause) {
			wayOut = known.wayOut
		}
	}
	what := file + " of " + m.Name
	if file == ConfigFile {
		what = "model " + m.Name
	}
	// The cause is not wrapped: only a file that the model lacks is fs.ErrNotExist.
	return fmt.Errorf("cannot get %s from %s: %s; %s", what, m.repository.host(), err.Error(), wayOut)
}
