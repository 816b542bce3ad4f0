package files

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gabriel-vasile/mimetype"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

const (
	// maxPreamble bounds the form fields that may come before the file.
	maxPreamble = 1 << 20
	sniffLength = 3072
	// longestLife is given to an upload that asks for no expiry.
	longestLife = 365 * 24 * time.Hour
)

// IsImageUpload reports whether a request uploads an image to a Files API. It
// reads only as far as the start of the file and puts that back, so that other
// uploads stream through at any size.
func IsImageUpload(r *http.Request) bool {
	if r.Method != http.MethodPost || !strings.EqualFold(path.Base(r.URL.Path), "files") {
		return false
	}
	var seen bytes.Buffer
	body := r.Body
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(&seen, body), body}

	form := formOf(r, io.TeeReader(io.LimitReader(body, maxPreamble), &seen))
	for {
		part, err := form.NextPart()
		if err != nil {
			return false
		}
		if part.FormName() == "file" {
			start, _ := io.ReadAll(io.LimitReader(part, sniffLength))
			return imageType(part, start) != ""
		}
	}
}

func formOf(r *http.Request, body io.Reader) *multipart.Reader {
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return multipart.NewReader(body, parameters["boundary"])
}

// imageType returns the type of a file that is, or is said to be, an image.
func imageType(part *multipart.Part, data []byte) string {
	for _, kind := range []string{mimetype.Detect(data).String(), part.Header.Get("Content-Type")} {
		if strings.HasPrefix(kind, "image/") {
			return kind
		}
	}
	return ""
}

// Upload stores the image in the body of a request that IsImageUpload, and answers it.
func (s *Store) Upload(w http.ResponseWriter, r *http.Request, body []byte, owner string) error {
	upload := Upload{owner: owner, Purpose: "user_data", Created: time.Now().Truncate(time.Second)}
	upload.Expires = upload.Created.Add(longestLife)
	var data []byte
	for form := formOf(r, bytes.NewReader(body)); ; {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means a form that was cut short
			break
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(part)
		}
		if err != nil {
			return invalid("the upload is not a whole multipart form; send it again")
		}
		switch part.FormName() {
		case "file":
			data, upload.Filename, upload.MIME = content, cmp.Or(part.FileName(), "image"), imageType(part, content)
		case "purpose":
			upload.Purpose = string(content)
		case "expires_after[seconds]":
			seconds, err := strconv.ParseUint(string(content), 10, 31)
			if err != nil || seconds == 0 {
				return invalid("expires_after[seconds] must be a whole number above zero")
			}
			upload.Expires = upload.Created.Add(time.Duration(seconds) * time.Second)
		}
	}
	// No error here may speak of storage or quota: DSH would delete the user's files at the provider.
	if int64(len(data)) > s.maxFile {
		return &wire.Problem{Status: http.StatusRequestEntityTooLarge, Code: "file_too_large",
			Message: fmt.Sprintf("the image is larger than %s; shrink it, or raise limits.file", humanize.IBytes(uint64(s.maxFile)))}
	}
	upload, err := s.put(r.Context(), upload, data)
	if err != nil {
		// On this status DSH sends the image inline.
		return &wire.Problem{Status: http.StatusNotImplemented, Code: "uploads_unavailable", Message: "uploads cannot be kept just now; send the image inline"}
	}
	return reply(w, upload.object(r))
}

func invalid(message string) error {
	return &wire.Problem{Status: http.StatusBadRequest, Code: "invalid_upload", Message: message}
}

// IDIn returns our file id in a path that ends with /files/ID or /files/ID/content.
func IDIn(urlPath string) string {
	_, id, _ := strings.Cut(strings.TrimSuffix(urlPath, "/content"), "/files/")
	if !IsID(id) {
		return ""
	}
	return id
}

// Serve answers a request about the upload that its path names.
func (s *Store) Serve(w http.ResponseWriter, r *http.Request, owner string) error {
	ctx, id := r.Context(), IDIn(r.URL.Path)
	upload, ok := s.Find(ctx, s.cache.View(ctx), owner, id)
	switch {
	case !ok:
		return NotFound(http.StatusNotFound, id)
	case r.Method == http.MethodDelete:
		if s.uploads.Delete(ctx, cache.BlobInfo{Name: upload.blobName()}) != nil {
			return &wire.Problem{Status: http.StatusServiceUnavailable, Code: "uploads_unavailable", Message: "the upload cannot be deleted just now; send again"}
		}
		if isMessagesForm(r.Header) {
			return reply(w, object{"id": id, "type": "file_deleted"})
		}
		return reply(w, object{"id": id, "object": "file", "deleted": true})
	case r.Method != http.MethodGet:
		return &wire.Problem{Status: http.StatusMethodNotAllowed, Code: "method_not_allowed", Message: "a file takes GET and DELETE"}
	case strings.HasSuffix(r.URL.Path, "/content"):
		data, err := s.Read(ctx, upload)
		if err != nil {
			return err
		}
		// Under its own type, an SVG would run its scripts on the console's origin.
		return send(w, "application/octet-stream", data)
	}
	return reply(w, upload.object(r))
}

type object = map[string]any

func isMessagesForm(header http.Header) bool {
	return header.Get("Anthropic-Version") != ""
}

func (u Upload) object(r *http.Request) object {
	if isMessagesForm(r.Header) {
		return object{
			"id": u.ID, "type": "file", "mime_type": u.MIME, "size_bytes": u.Size, "filename": u.Filename,
			"created_at": u.Created.UTC().Format(time.RFC3339), "downloadable": true,
		}
	}
	return object{
		"id": u.ID, "object": "file", "bytes": u.Size, "filename": u.Filename, "purpose": u.Purpose,
		"created_at": u.Created.Unix(), "expires_at": u.Expires.Unix(), "status": "processed",
	}
}

func reply(w http.ResponseWriter, body object) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return send(w, "application/json", encoded)
}

func send(w http.ResponseWriter, contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(http.StatusOK)
	_, _ = w.Write(body) // a client that has left needs no second answer
	return nil
}
