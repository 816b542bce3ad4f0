package wire

import (
	"iter"
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Gemini is Google's generateContent API.
var Gemini = &Protocol{
	Name:      "gemini",
	API:       "gemini",
	endpoints: []string{":generatecontent", ":streamgeneratecontent", ":counttokens"},
	resource:  "/models/",
	versions:  []string{"/v1", "/v1beta", "/v1alpha"},
	history:   "contents",
	find:      findInGemini,
	errorBody: googleError,
}

var geminiMediaKeys = []string{"text", "inline_data", "file_data", "media_resolution", "video_metadata", "function_response"}

func findInGemini(r *Request, root value) {
	_, call, _ := strings.Cut(r.urlPath, "/models/")
	r.addressTo(call[:max(0, strings.LastIndex(call, ":"))])

	// countTokens may wrap a whole request.
	for _, request := range slices.AppendSeq([]value{root}, root.all("generate_content_request")) {
		for _, key := range []string{"system_instruction", "contents"} {
			for parts := range request.all(key, items, "parts") {
				findInParts(r, parts)
			}
		}
	}
}

func findInParts(r *Request, parts value) {
	for part := range parts.all(items) {
		if m := geminiMedia(part); m != nil {
			m.asText = inPlace(part, "", geminiMediaKeys...)
			r.add(m)
			continue
		}
		// A function response has no text variant of a part: each image is
		// taken out of it, and the texts follow it together as one part.
		var texts []string
		var found []*Media
		for results := range part.all("function_response", "parts") {
			for m, removal := range removable(results) {
				position := len(found)
				found, texts = append(found, m), append(texts, "")
				m.asText = func(text string) []Edit {
					texts[position] = text
					if position < len(found)-1 {
						return []Edit{removal}
					}
					return append(follow(parts, part, textPart{Text: strings.Join(texts, "\n")}), removal)
				}
				r.add(m)
			}
		}
	}
}

// removable yields the media in a list, each with the edit that takes it and
// one comma out. The list stays valid as long as all the edits are made.
func removable(list value) iter.Seq2[*Media, Edit] {
	return func(yield func(*Media, Edit) bool) {
		var (
			m           *Media // of the entry before, whose removal may reach up to this one
			removal     Edit
			anyKept     bool
			previousEnd int
		)
		for entry := range list.all(items) {
			if !anyKept {
				removal.end = entry.start()
			}
			if m != nil && !yield(m, removal) {
				return
			}
			m, removal = geminiMedia(entry), replace(entry, nil)
			switch {
			case m == nil:
				anyKept = true
			case !list.isArray():
				removal.with = []byte("[]")
			case anyKept:
				removal.start = previousEnd
			}
			previousEnd = entry.end()
		}
		if m != nil {
			yield(m, removal)
		}
	}
}

func geminiMedia(part value) *Media {
	for inline := range part.all("inline_data") {
		if labels, content := inline.texts("mime_type"), inline.get("data"); isVisual(content, labels...) {
			return (&Media{Document: slices.Contains(labels, "application/pdf")}).locate(content, value{})
		}
	}
	for file := range part.all("file_data") {
		labels, uri := file.texts("mime_type"), file.get("file_uri")
		address, err := url.Parse(uri.text())
		if len(labels) == 0 && err == nil { // the label is optional
			labels = []string{mime.TypeByExtension(path.Ext(address.Path))}
		}
		if !isVisual(value{}, labels...) {
			continue
		}
		m := &Media{Document: slices.Contains(labels, "application/pdf")}
		if err == nil && strings.HasPrefix(address.Scheme, "http") && address.Host != "generativelanguage.googleapis.com" {
			return m.locate(uri, value{})
		}
		if !m.Document { // a PDF in the provider's own store is the provider's to read
			return m.locate(value{}, uri)
		}
	}
	return nil
}

func googleError(p Problem) any {
	status, ok := map[int]string{
		401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED",
		500: "INTERNAL", 502: "UNAVAILABLE", 503: "UNAVAILABLE",
	}[p.Status]
	if !ok {
		status = "INVALID_ARGUMENT"
	}
	return object{"error": object{"code": p.Status, "message": p.Message, "status": status}}
}
