package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// The lifetimes that DeepSeek and OpenAI accept for a file.
const (
	shortestRelay = time.Hour
	longestRelay  = 30 * 24 * time.Hour

	relayTimeout = 2 * time.Minute
)

// Provider is a provider's own Files API, and the caller's credentials for it.
type Provider struct {
	URL       *url.URL
	Header    http.Header
	Transport http.RoundTripper
}

// Relay uploads an image to the provider, once, and returns the provider's id.
// Should the provider lose that, its error makes DSH upload to us again, and a
// new id of ours has no relay yet.
func (s *Store) Relay(ctx context.Context, view cache.View, upload Upload, to Provider) (string, error) {
	// A file belongs to the account that uploaded it.
	name := describe.Digest(fmt.Append(nil, upload.blobName(), to.URL, to.Header["Authorization"], to.Header["X-Api-Key"], to.Header["Api-Key"]))
	id, err, _ := s.relaying.Do(name, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), relayTimeout)
		defer cancel()
		if relay, err := s.relays.Stat(ctx, view, name); err == nil {
			return relay.Meta, nil
		}
		data, err := s.Read(ctx, upload)
		if err != nil {
			return "", err
		}
		life := min(max(time.Until(upload.Expires), shortestRelay), longestRelay)
		id, err := to.upload(ctx, upload, data, life)
		if err != nil {
			return "", &wire.Problem{Status: http.StatusBadGateway, Code: "upload_failed", Message: fmt.Sprintf(
				"the images are too many to send inline, and %s did not take one as an upload: %v; send again, or compact the conversation", to.URL.Host, err)}
		}
		// Unrecorded, it is only uploaded again on the next turn.
		_ = s.relays.Put(ctx, cache.Fence{}, cache.BlobInfo{Name: name, Meta: id, Expires: time.Now().Add(life - 10*time.Minute)}, nil)
		return id, nil
	})
	return id.(string), err
}

func (p Provider) upload(ctx context.Context, upload Upload, data []byte, life time.Duration) (string, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	var fields [][2]string
	if !isMessagesForm(p.Header) {
		fields = append(fields, [2]string{"purpose", upload.Purpose})
	}
	// Anthropic's own API has no expiry, and a client of it sends none.
	if upload.Expires.Sub(upload.Created) != longestLife {
		fields = append(fields, [2]string{"expires_after[anchor]", "created_at"}, [2]string{"expires_after[seconds]", strconv.Itoa(int(life.Seconds()))})
	}
	// Writing to a buffer cannot fail.
	for _, field := range fields {
		_ = form.WriteField(field[0], field[1])
	}
	file, _ := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {multipart.FileContentDisposition("file", upload.Filename)}, "Content-Type": {upload.MIME}})
	_, _ = file.Write(data)
	form.Close()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.URL.String(), &body)
	if err != nil {
		return "", err
	}
	request.Header = p.Header.Clone()
	request.Header.Set("Content-Type", form.FormDataContentType())
	reply, err := p.Transport.RoundTrip(request) // no redirects: the key is for this host alone
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(reply.Body, 1<<20))
	if id := gjson.GetBytes(answer, "id").Str; err == nil && reply.StatusCode/100 == 2 && id != "" {
		return id, nil
	}
	return "", errors.Join(fmt.Errorf("it answered %s", reply.Status), err)
}
