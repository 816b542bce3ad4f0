package wire

import (
	"iter"
)

// Gemini is Google's generateContent API.
var Gemini = &Protocol{
	Name:        "gemini",
	API:         "gemini",
	endpoints:   []string{":generatecontent", ":streamgeneratecontent", ":counttokens"},
	resource:    "/models/",
	versions:    []string{"/v1", "/v1beta", "/v1alpha"},
	history:     "contents",
	userMessage: `{"role":"user","parts":[`,
	wrappers:    []string{"generate_content_request", "request"}, // countTokens may wrap a request, and Code Assist always does
	modelPrefix: "models/",
	errorBody:   googleError,
}

// searchFunctionResponse searches a part that answers a call. Its own parts have
// no text variant: each image is taken out, and the texts follow it together as one part.
func (r *Request) searchFunctionResponse(parts, part value, at place) {
	var found []*Media
	for response := range part.all("function_response") {
		at.result, at.free = response, true
		for content := range response.all("response") {
			r.search(content, at)
		}
		for results := range response.all("parts") {
			for m, removal := range removable(results) {
				m.MayBeOther = false
				m.asText = func(string) []Edit { return []Edit{removal} }
				found = append(found, m)
				r.add(m)
			}
		}
	}
	if len(found) > 0 {
		found[len(found)-1].finish = func() []Edit { return follow(parts, part, textPart{at.textType, joinTexts(found)}) }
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
			m, removal = shapeOf(entry).media(), replace(entry, nil)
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
