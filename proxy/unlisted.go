package proxy

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
)

// imageSigns follow a quote in a body that carries an image: the start of its
// base64 or data URL, its media type, a block's type, or an upload's header.
var imageSigns = []string{
	"iVBORw0KGgo", "/9j/", `\/9j\/`, "R0lGOD", "data:image", "image/", `image\/`,
	`image_url"`, `input_image"`, `image",`, `image"}`, "\r\nContent-Type: image/",
}

// signRoom holds the longest sign, its quote and the byte before.
const signRoom = 32

// watchForImages warns if a body that passes through unread carries an image.
func (x *exchange) watchForImages() {
	if x.r.ContentLength == 0 || x.r.Method == http.MethodGet {
		return
	}
	// The query may hold a key.
	log, route, path := x.Log, x.Route, x.target.Path[:min(len(x.target.Path), 200)]
	warn := func() {
		log.Warn("an image went to the provider undescribed, on a path that is not listed; have the client use one of those in docs/protocols.md", "route", route, "path", path)
	}
	if strings.HasPrefix(x.r.Header.Get("Content-Type"), "image/") {
		warn()
		return
	}
	x.watcher = &imageWatcher{found: warn}
}

// imageWatcher looks at a body as it streams by, and holds none of it back.
type imageWatcher struct {
	io.ReadCloser
	found func() // nil once it has been called
	tail  []byte // of the reads before, for a sign that spans two
}

func (w *imageWatcher) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if w.found == nil {
		return n, err
	}
	w.tail = append(w.tail, p[:min(n, signRoom)]...)
	if hasImageSign(w.tail) || hasImageSign(p[:n]) {
		w.found()
		w.found = nil
	}
	last := w.tail
	if n > signRoom {
		last = p[:n]
	}
	w.tail = append(w.tail[:0], last[max(0, len(last)-signRoom):]...)
	return n, err
}

// hasImageSign skips escaped quotes, since source code in a string is no image.
func hasImageSign(text []byte) bool {
	for at := 1; at < len(text); {
		gap := bytes.IndexByte(text[at:], '"')
		if gap < 0 {
			return false
		}
		at += gap + 1
		rest := text[at:]
		begins := func(sign string) bool {
			return len(rest) >= len(sign) && rest[0] == sign[0] && string(rest[:len(sign)]) == sign
		}
		if text[at-2] != '\\' && slices.ContainsFunc(imageSigns, begins) {
			return true
		}
	}
	return false
}
