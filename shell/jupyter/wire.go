package jupyter

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	protocolVersion = "5.3"
	delimiter       = "<IDS|MSG>"
	// signedFrames counts the header, parent header, metadata and content.
	signedFrames = 4
)

// object is a JSON object to be sent.
type object = map[string]any

// A message is one that was received.
type message struct {
	route   [][]byte // the identities before the delimiter
	kind    string
	header  json.RawMessage
	content content
}

// content has the fields of every message that the kernel reads.
type content struct {
	Code         string `json:"code"`
	Cursor       int    `json:"cursor_pos"` // in code points
	Silent       bool   `json:"silent"`
	StoreHistory bool   `json:"store_history"`
	AllowStdin   bool   `json:"allow_stdin"`
	StopOnError  bool   `json:"stop_on_error"`
	Restart      bool   `json:"restart"`
	Value        string `json:"value"`
}

// A codec signs messages and checks them. With no key, as the specification has it, it does neither.
type codec struct {
	key     []byte
	session string
	seen    sync.Map // signatures, so that no message is obeyed twice
}

func (c *codec) sign(frames [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, c.key)
	for _, frame := range frames {
		mac.Write(frame)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) decode(frames [][]byte) (message, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, []byte(delimiter)) })
	if at < 0 || len(frames) < at+2+signedFrames {
		return message{}, errors.New("it has too few parts")
	}
	signature, body := frames[at+1], frames[at+2:][:signedFrames]
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(body)) {
			return message{}, errors.New("its signature is wrong")
		}
		if _, repeated := c.seen.LoadOrStore(string(signature), true); repeated {
			return message{}, errors.New("it was sent before")
		}
	}
	m := message{route: frames[:at], header: body[0], content: content{StoreHistory: true, StopOnError: true}}
	var header struct {
		Kind string `json:"msg_type"`
	}
	err := errors.Join(json.Unmarshal(body[0], &header), json.Unmarshal(body[3], &m.content))
	m.kind = header.Kind
	return m, err
}

func (c *codec) encode(route [][]byte, parent message, kind string, content object) ([][]byte, error) {
	header := object{
		"msg_id": rand.Text(), "session": c.session, "username": "egsh", "msg_type": kind,
		"version": protocolVersion, "date": time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
	}
	if parent.header == nil {
		parent.header = []byte("{}")
	}
	body := make([][]byte, signedFrames)
	for i, part := range []any{header, parent.header, object{}, content} {
		var err error
		if body[i], err = json.Marshal(part); err != nil {
			return nil, err
		}
	}
	return slices.Concat(route, [][]byte{[]byte(delimiter), c.sign(body)}, body), nil
}
