package wire

import (
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"
)

// kind is a set of what a block says that it is. A block that repeats "type" can be several.
type kind uint

const (
	typedKind kind = 1 << iota // it has a type, known or not
	textKind
	imageKind
	fileKind     // it may hold an image, a PDF, or anything else
	documentKind // Anthropic's
	resultKind   // of a tool
	fetchKind    // the result of Anthropic's web fetch
)

// kindOf knows the types of the four protocols, MCP, the AI SDK and LangChain.
// Clients and gateways mix them up, so each is taken in every protocol.
func kindOf(name string) kind {
	switch name {
	case "text", "input_text", "output_text":
		return textKind
	case "image", "image_url", "input_image", "output_image", "computer_screenshot", "image-data", "image-url", "image-file-id":
		return imageKind
	case "file", "input_file", "file-data", "file-url", "media", "resource":
		return fileKind
	case "document":
		return documentKind
	case "tool_result", "mcp_tool_result", "tool-result":
		return resultKind
	case "web_fetch_tool_result":
		return fetchKind
	}
	return 0
}

var (
	// sourceKeys hold a file's bytes or its address, or an object that does.
	sourceKeys = strings.Fields("image_url image inline_data file_data source file document resource data base64 bytes blob url file_url")
	// labelKeys hold its media type.
	labelKeys = []string{"mime_type", "media_type"}
	// mediaKeys go with the image: no provider takes them on a text block. A
	// document's citations are an object and a text block's are a list.
	mediaKeys = slices.Concat(sourceKeys, labelKeys, strings.Fields(`type text file_id filename detail source_type
		title context citations transformations media_resolution video_metadata function_response
		annotations meta provider_options id index metadata extras`))
)

// maxSourceDepth is that of Bedrock's image.source.bytes.
const maxSourceDepth = 2

// shape is what one pass over a block's members tells.
type shape struct {
	block value
	kind  kind
	text  value
	// named is the kind that a key gives a block without a type, as in Gemini and Bedrock.
	named kind
	// hasInline is true for Gemini's inlineData, which counts whatever the type.
	hasInline bool
}

func shapeOf(block value) shape {
	s := shape{block: block}
	for key, member := range block.members() {
		switch {
		case sameKey(key, "type"):
			s.kind |= typedKind | kindOf(member.short())
		case sameKey(key, "text"):
			s.text = member
		case member.json == "null":
		case sameKey(key, "inline_data"):
			s.hasInline = true
		case sameKey(key, "image_url"), sameKey(key, "image"):
			s.named |= imageKind
		case sameKey(key, "function_response"), sameKey(key, "tool_result"):
			s.named |= resultKind
		case s.kind == 0 && among(key, sourceKeys):
			s.named |= fileKind
		}
	}
	return s
}

func (s shape) is(k kind) bool {
	return s.kind&k != 0 || s.kind == 0 && s.named&k != 0
}

// media returns the image or PDF that the block is, or nil.
func (s shape) media() *Media {
	if !s.is(imageKind|fileKind|documentKind) && !s.hasInline {
		return nil
	}
	var from source
	from.read(s.block, 0)
	if from.uri.exists() && !from.content.exists() {
		return from.geminiFile()
	}
	m := new(Media).locate(from.content, from.fileID)
	switch {
	case s.is(imageKind):
		return m
	case s.is(documentKind) && isFile(s.block):
		m.Document = true
		return m
	case s.is(documentKind) && !s.hasInline:
		return nil
	case m.Inline == nil && len(from.labels) == 0 && s.kind&fileKind != 0 && (m.URL != "" || m.FileID != ""):
		// DSH sends its images as a file with nothing but an id.
		m.Document = s.block.get("file").exists() || !s.block.has("type", "file")
		m.MayBeOther = true
		return m
	case !from.content.exists() && m.FileID == "" && !s.hasInline: // such as a resource that is SVG text
		return nil
	case isVisual(from.content.head(), from.labels...):
		m.Document = slices.Contains(from.labels, "application/pdf")
		return m
	}
	return nil
}

// heading returns the words of a block that must not go with its image.
func (s shape) heading() string {
	var lines []string
	for _, path := range [][]string{{"title"}, {"context"}, {"resource", "uri"}, {"text"}} {
		if line := s.block.get(path...).text(); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func isFile(document value) bool {
	return slices.ContainsFunc(document.texts("source", "type"), func(kind string) bool { return kind == "base64" || kind == "url" || kind == "file" })
}

// source is where a block says that its file is.
type source struct {
	content, fileID, uri value
	labels               []string
}

func (s *source) read(holder value, depth int) {
	for key, member := range holder.members() {
		switch {
		case member.json == "null":
		case among(key, labelKeys):
			s.labels = append(s.labels, member.text())
		case sameKey(key, "file_id"):
			s.fileID = member
		case sameKey(key, "file_uri"):
			s.uri = member
		case !among(key, sourceKeys):
		case !member.isString() && depth < maxSourceDepth:
			s.read(member, depth+1)
		case member.isString() && member.head() != "" && (!s.content.exists() || !isAddress(member.head())):
			s.content = member // bytes outrank an address
		}
	}
	if depth == 0 && holder.has("source_type", "id") { // LangChain 0.3
		s.fileID = holder.get("id")
	}
}

// geminiFile returns the media of Gemini's fileData, whose URI may name a file in Google's own store.
func (s *source) geminiFile() *Media {
	address, err := url.Parse(s.uri.text())
	if len(s.labels) == 0 && err == nil { // the label is optional
		s.labels = []string{mime.TypeByExtension(path.Ext(address.Path))}
	}
	m := &Media{Document: slices.Contains(s.labels, "application/pdf")}
	switch {
	case !isVisual("", s.labels...):
		return nil
	case err == nil && isAddress(s.uri.head()) && address.Host != "generativelanguage.googleapis.com":
		return m.locate(s.uri, value{})
	case m.Document: // it is the provider's to read
		return nil
	}
	return m.locate(value{}, s.uri)
}
