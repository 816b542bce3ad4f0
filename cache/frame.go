package cache

import (
	"regexp"
	"strings"
)

// What the store has to know of the bodies that package describe writes.
const (
	// FrameTag names the element around a text, and FrameEnd is its last line.
	FrameTag = "image_content"
	FrameEnd = "</" + FrameTag + ">"

	// IDPrefix begins an image's id, and IDPattern matches a whole one.
	IDPrefix  = "img_"
	IDPattern = IDPrefix + `[0-9a-f]{16}`

	// PageHeading comes before the id of a rendered page, in its document's text and in its link.
	PageHeading = "### The page as an image, "
)

var (
	documentFrame = regexp.MustCompile(`^<` + FrameTag + ` id="\w+" size="\d+ page`)
	pageHeadings  = regexp.MustCompile(`(?m)^` + PageHeading + `(` + IDPattern + `)$`)
)

// Unframed returns the content of a framed text, and a note as it is.
func Unframed(text string) string {
	inner, framed := strings.CutSuffix(text, "\n"+FrameEnd)
	_, content, headed := strings.Cut(inner, "\n\n")
	if framed && headed {
		return content
	}
	return text
}

// Pages returns the ids of the pages that a document's text, or a link to one of its pages, names.
func (t Text) Pages() (ids []string) {
	if t.Kind != PageLink && !documentFrame.MatchString(t.Body) {
		return nil
	}
	for _, heading := range pageHeadings.FindAllStringSubmatch(t.Body, -1) {
		ids = append(ids, heading[1])
	}
	return ids
}

// NewPageLink returns the text that names a page of the document with an id and a digest.
func NewPageLink(id, digest, page string) Text {
	return Text{ID: id, Digest: digest, Topic: page, Kind: PageLink, Body: PageHeading + page}
}
