package fake

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// read fills in what a body says. It looks for images at any depth rather than
// in the positions that the product knows, so that a missed position shows.
func (r *Request) read(body gjson.Result) {
	r.Model = cmp.Or(geminiModel(r.Path), body.Get("model").Str)
	r.Stream = body.Get("stream").Bool() || strings.HasSuffix(r.Path, ":streamGenerateContent")
	for _, name := range body.Get(`[tools.#.name,tools.#.function.name,tools.#.functionDeclarations.#.name].@flatten:{"deep":true}`).Array() {
		r.Tools = append(r.Tools, name.Str)
	}
	var text strings.Builder
	r.walk(body, &text)
	r.Text = text.String()
}

func (r *Request) walk(value gjson.Result, text *strings.Builder) {
	if value.Type == gjson.String {
		text.WriteString(value.Str + "\n")
	}
	if value.Type != gjson.JSON {
		return
	}
	fields := value.Map()
	kind := fields["type"].Str
	if isMedia(kind, fields) {
		r.Images++
		return
	}
	if fields["role"].Str == "tool" || kind == "tool_result" || strings.HasSuffix(kind, "_call_output") ||
		fields["functionResponse"].Exists() || fields["function_response"].Exists() {
		r.ToolResults++
	}
	value.ForEach(func(name, inner gjson.Result) bool {
		// Schemas and a tool's arguments may look like anything.
		if name.Str != "tools" && name.Str != "args" && (name.Str != "input" || !strings.HasSuffix(kind, "tool_use")) {
			r.walk(inner, text)
		}
		return true
	})
}

func isMedia(kind string, fields map[string]gjson.Result) bool {
	switch kind {
	case "image", "image_url", "input_image", "computer_screenshot", "file", "input_file":
		return true
	case "image_generation_call":
		return fields["result"].Str != ""
	case "document":
		source := fields["source"].Get("type").Str
		return source != "text" && source != "content"
	}
	mime := cmp.Or(fields["mimeType"].Str, fields["mime_type"].Str)
	holdsData := fields["data"].Exists() || fields["fileUri"].Exists() || fields["file_uri"].Exists()
	return holdsData && (strings.HasPrefix(mime, "image/") || mime == "application/pdf")
}
