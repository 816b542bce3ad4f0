package proxy

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/proxy/files"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// findUploads looks up the file ids in a request. DSH uploads again, once, the
// ids that an error names, so the error names all that it could mend.
func (x *exchange) findUploads(view cache.View, media ...[]*wire.Media) (map[string]files.Upload, error) {
	uploads := map[string]files.Upload{}
	var lost []string
	for _, m := range slices.Concat(media...) {
		if m.FileID == "" {
			continue
		}
		if upload, ok := x.files.Find(x.r.Context(), view, x.token.Name, m.FileID); ok {
			uploads[m.FileID] = upload
		} else if (files.IsID(m.FileID) || isDSH(x.r)) && !slices.Contains(lost, m.FileID) {
			lost = append(lost, m.FileID)
		}
	}
	if len(lost) > 0 {
		return nil, files.NotFound(http.StatusBadRequest, lost...)
	}
	return uploads, nil
}

// restoreUploads gives a model that sees the images behind our ids. They go
// inline as far as the provider's limit allows, and the oldest are uploaded.
func (x *exchange) restoreUploads(view cache.View, protocol *wire.Protocol, media []*wire.Media, uploads map[string]files.Upload) ([]wire.Edit, error) {
	const blockOverhead = 128
	inlineSize := func(m *wire.Media) int64 {
		return int64(base64.StdEncoding.EncodedLen(int(uploads[m.FileID].Size)) + blockOverhead)
	}
	size := int64(len(x.body.bytes))
	for _, m := range media {
		size += inlineSize(m)
	}

	edits := make([][]wire.Edit, len(media))
	group, ctx := errgroup.WithContext(x.r.Context())
	group.SetLimit(4)
	for i, m := range media {
		upload, relay := uploads[m.FileID], size > int64(x.route.RequestLimit)
		if relay {
			size -= inlineSize(m)
		}
		group.Go(func() error {
			if relay {
				id, err := x.files.Relay(ctx, view, upload, x.provider(protocol))
				edits[i] = m.AsFile(id)
				return err
			}
			data, err := x.files.Read(ctx, upload)
			edits[i] = m.AsInline(upload.MIME, data)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(edits...), nil
}

// provider is the Files API beside the endpoint of this request.
func (x *exchange) provider(protocol *wire.Protocol) files.Provider {
	base := protocol.Base(x.target.Path)
	if protocol == wire.Messages {
		base += "/v1"
	}
	header := http.Header{"Via": {Via}}
	for name, values := range x.r.Header {
		if slices.Contains([]string{"Authorization", "X-Api-Key", "Api-Key", "User-Agent"}, name) || strings.HasPrefix(name, "Anthropic-") || strings.HasPrefix(name, "Openai-") {
			header[name] = values
		}
	}
	return files.Provider{URL: x.route.URL.JoinPath(base, "files"), Header: header, Transport: transport}
}
