package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The tests here compare the finders with a second reading of the same body,
// which is made with encoding/json and shares no code with them.

// node is a JSON value and where it stands. An object keeps its repeated keys.
type node struct {
	start, end int
	text       string
	keys       []string
	children   []*node
	kind       json.Delim
}

func readNode(decoder *json.Decoder, body []byte) *node {
	n := &node{start: int(decoder.InputOffset())}
	n.start += len(body[n.start:]) - len(bytes.TrimLeft(body[n.start:], " \t\r\n,:"))
	token, _ := decoder.Token()
	n.text, _ = token.(string)
	if n.kind, _ = token.(json.Delim); n.kind != 0 {
		for decoder.More() {
			if n.kind == '{' {
				key, _ := decoder.Token()
				n.keys = append(n.keys, key.(string))
			}
			n.children = append(n.children, readNode(decoder, body))
		}
		_, _ = decoder.Token()
	}
	n.end = int(decoder.InputOffset())
	return n
}

func read(body []byte) *node {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	return readNode(decoder, body)
}

// at follows a path such as "messages/#/content/#". A step may offer spellings, as in "a|b",
// or keep only the objects of some types, as in "?image|document".
func (n *node) at(path string) (found []*node) {
	step, rest, deeper := strings.Cut(path, "/")
	among := func(choices, word string) bool {
		return word != "" && !strings.Contains(word, "|") && strings.Contains("|"+choices+"|", "|"+word+"|")
	}
	if types, filters := strings.CutPrefix(step, "?"); filters {
		for _, kind := range n.at("type") {
			if among(types, kind.text) {
				found = []*node{n}
			}
		}
	}
	for i, child := range n.children {
		if n.kind == '[' && step == "#" || n.kind == '{' && (step == "*" || among(step, n.keys[i])) {
			found = append(found, child)
		}
	}
	if !deeper {
		return found
	}
	var below []*node
	for _, next := range found {
		below = append(below, next.at(rest)...)
	}
	return below
}

// dialect is how to write one protocol's bodies, and where its images are.
type dialect struct {
	path      string
	body      string   // with %s for a list of messages
	messages  []string // each with %s for a list of parts
	text      string   // a text part, with %s for its string
	image     string   // an image part, with %s for its payload
	positions []string
}

var dialects = map[*Protocol]dialect{
	Chat: {
		path: chatPath, body: `"messages":%s`, text: `"type":"text","text":%s`, image: `"type":"image_url","image_url":{"url":%s}`,
		messages:  []string{`"role":"user","content":%s`, `"role":"assistant","content":%s`},
		positions: []string{"messages/#/content/#/?image_url"},
	},
	Messages: {
		path: messagesPath, body: `"messages":%s`, text: `"type":"text","text":%s`, image: `"type":"image","source":{"type":"base64","data":%s}`,
		messages: []string{`"role":"user","content":%s`, `"content":[{"content":%s,"type":"tool_result"}]`, `"content":[{"type":"document","source":{"type":"content","content":%s}}]`},
		positions: []string{
			"messages/#/content/#/?image", "messages/#/content/#/?tool_result|mcp_tool_result/content/#/?image",
			"messages/#/content/#/?document/source/content/#/?image",
		},
	},
	Responses: {
		path: responsesPath, body: `"input":%s`, text: `"type":"input_text","text":%s`, image: `"type":"input_image","image_url":%s`,
		messages: []string{`"role":"user","content":%s`, `"type":"function_call_output","output":%s`},
		positions: []string{
			"input/#/content/#/?input_image", "input/#/?function_call_output|custom_tool_call_output/output/#/?input_image", "prompt/variables/*/?input_image",
		},
	},
	Gemini: {
		path: geminiPath, body: `"contents":%s`, text: `"text":%s`, image: `"inlineData":{"mimeType":"image/png","data":%s}`,
		messages:  []string{`"role":"user","parts":%s`},
		positions: []string{"contents/#/parts/#", "contents/#/parts/#/functionResponse|function_response/parts/#"},
	},
}

func (d dialect) images(body []byte) (images []*node) {
	root := read(body)
	for _, position := range d.positions {
		for _, block := range root.at(position) {
			isImage := d.path != geminiPath
			for _, mime := range block.at("inlineData|inline_data/mimeType|mime_type") {
				isImage = isImage || strings.HasPrefix(mime.text, "image/")
			}
			if isImage {
				images = append(images, block)
			}
		}
	}
	return images
}

// writer writes bodies as oddly as JSON allows.
type writer struct {
	*rand.Rand
	dialect
}

func (w writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w writer) space() string { return w.pick("", "", "", " ", "\n\t", "\r\n  ") }

func (w writer) prose() string {
	var text strings.Builder
	for range w.IntN(3) * w.IntN(120) {
		text.WriteString(w.pick("a", "界", `\"`, `\\`, `\\\"`, "{", "]", `\u00e9`, `\ud83d\ude00`, `\/`, `\"type\":\"image\"`))
	}
	return `"` + text.String() + `"`
}

func (w writer) list(most int, element func() string) string {
	elements := make([]string, w.IntN(most+1))
	for i := range elements {
		elements[i] = w.space() + element() + w.space()
	}
	return "[" + strings.Join(elements, ",") + "]"
}

// object surrounds members with others that mean nothing here, or only look like images.
func (w writer) object(members string) string {
	noise := func() string {
		depth := w.IntN(40)
		return `"x` + w.pick("1", "2", `\n`) + `"` + w.space() + ":" + w.space() + w.pick("1.50", "-0", "1E+400", "null", w.prose(),
			`[{`+fmt.Sprintf(w.image, `"`+png+`"`)+`}]`, strings.Repeat("[", depth)+"{}"+strings.Repeat("]", depth))
	}
	for range w.IntN(3) {
		members = w.pick(members+","+w.space()+noise(), noise()+w.space()+","+members)
	}
	return "{" + w.space() + members + w.space() + "}"
}

// escaped spells some letters of a template as \u escapes.
func (w writer) escaped(template string) string {
	var spelled strings.Builder
	for i, r := range template {
		if r >= 'a' && r <= 'z' && template[i-1] != '%' && w.IntN(12) == 0 {
			fmt.Fprintf(&spelled, `\u%04x`, r)
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

func (w writer) request() []byte {
	part := func() string {
		if w.IntN(2) == 0 {
			return w.object(fmt.Sprintf(w.escaped(w.text), w.prose()))
		}
		return w.object(fmt.Sprintf(w.escaped(w.image), w.escaped(`"`+png+strings.Repeat("abc/", w.IntN(100))+`"`)))
	}
	history := func() string {
		return fmt.Sprintf(w.escaped(w.body), w.list(4, func() string {
			return w.object(fmt.Sprintf(w.escaped(w.pick(w.messages...)), w.list(3, part)))
		}))
	}
	return []byte(w.space() + w.object(w.pick(history(), history(), history()+","+history())) + w.space())
}

func TestEveryByteOutsideTheImagesIsKept(t *testing.T) {
	for protocol, d := range dialects {
		total := 0
		for seed := range uint64(300) {
			body := writer{rand.New(rand.NewPCG(seed, 1)), d}.request()
			request, got := replaced(t, d.path, body)
			images := map[int]*node{}
			for _, image := range d.images(body) {
				images[image.start] = image
			}
			if total += len(images); len(request.Media) != len(images) {
				t.Fatalf("%s, seed %d: found %d of %d images in %s", protocol.Name, seed, len(request.Media), len(images), body)
			}

			// Walk both bodies together. They may differ only where an image begins.
			for at, count := 0, 0; at < len(body) || len(got) > 0; {
				image := images[at]
				if image == nil {
					if at == len(body) || len(got) == 0 || got[0] != body[at] {
						t.Fatalf("%s, seed %d: byte %d of %s changed", protocol.Name, seed, at, body)
					}
					at, got = at+1, got[1:]
					continue
				}
				block := read(got)
				if text := block.at("text"); len(text) != 1 || text[0].text != fmt.Sprint("T", count) {
					t.Fatalf("%s, seed %d: image %d became %s", protocol.Name, seed, count, got[:block.end])
				}
				for _, sibling := range image.at("x1|x2|x\n") {
					if !bytes.Contains(got[:block.end], body[sibling.start:sibling.end]) {
						t.Fatalf("%s, seed %d: image %d lost %s", protocol.Name, seed, count, body[sibling.start:sibling.end])
					}
				}
				at, got, count = image.end, got[block.end:], count+1
			}
		}
		if total < 300 {
			t.Errorf("%s: the bodies held only %d images", protocol.Name, total)
		}
	}
}

var searched = strings.Fields("messages requests input prompt contents systeminstruction generatecontentrequest request system instructions")

func fuzzFinder(f *testing.F, protocol *Protocol, more ...string) {
	d := dialects[protocol]
	for seed := range uint64(20) {
		f.Add(writer{rand.New(rand.NewPCG(seed, 2)), d}.request())
	}
	small := big[:2*shortestImage]
	for _, shape := range shapes {
		block := fmt.Sprintf(shape, small)
		for _, at := range places {
			if Detect(at.path) == protocol {
				f.Add(fmt.Appendf(nil, at.body, block))
			}
		}
		for _, at := range results {
			if Detect(at.path) == protocol {
				f.Add(fmt.Appendf(nil, at.body, quote(block)))
			}
		}
	}
	for _, body := range more {
		f.Add([]byte(expand(body)))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		request, err := protocol.Find(d.path, body, 10_000)
		if !json.Valid(body) {
			return // the contents of long strings are not checked, so it may pass or not
		}
		if isObject := read(body).kind == '{'; isObject != (err == nil) {
			t.Fatalf("an object: %t, but the error is %v", isObject, err)
		}
		if err != nil {
			return
		}
		var edits []Edit
		turnOf := request.Turns()
		for _, m := range request.Media {
			_, _ = m.Inline.Decode(nil)
			_ = turnOf(m)
			edits = append(edits, m.AsText("T")...)
		}
		got := bytes.Join(Splice(body, edits), nil)
		if !json.Valid(got) || len(d.images(got)) > 0 {
			t.Fatalf("broken, or an image is left: %s", got)
		}
		// Whatever is not inside a message's list of parts must be as it was.
		before, after := read(body), read(got)
		for i, member := range before.children {
			if !slices.Contains(searched, strings.ToLower(strings.ReplaceAll(before.keys[i], "_", ""))) &&
				!bytes.Equal(body[member.start:member.end], got[after.children[i].start:after.children[i].end]) {
				t.Fatalf("%q changed: %s", before.keys[i], got)
			}
		}
		for _, text := range before.at("messages|input|contents/#/content|parts/#/?text|input_text") {
			if len(text.at("type")) != 1 || len(text.children) != 2 || len(text.at("text")) != 1 {
				continue
			}
			// Its words stay even where a tool's parts become one string, unless they hold an image.
			words := body[text.at("text")[0].start:text.at("text")[0].end]
			if words[0] == '"' && indexBase64(words, shortestImage) < 0 && !bytes.Contains(got, words[1:len(words)-1]) {
				t.Fatalf("a text part changed: %s", got)
			}
		}
	})
}

func FuzzChat(f *testing.F) {
	fuzzFinder(f, Chat, `{"messages":[{"content":[{"type":"file","file_id":"f"},{"type":"text","type":"image_url","image_url":"$URL"}]}]}`,
		`{"messages":[{"images":["$PNG"],"role":"assistant","content":"a","images":[{"type":"image_url"}]},{"images":["$PNG"]}]}`,
		`{"messages":[{"role":"tool","content":[{"type":"text","text":"a","cache_control":{}},{"type":"image","data":"$PNG"}]}]}`)
}

func FuzzMessages(f *testing.F) {
	fuzzFinder(f, Messages,
		`{"messages":[{"content":[{"type":"web_fetch_tool_result","content":{"content":{"type":"document","source":{"type":"base64","data":"$PDF"}}}}]}]}`,
		`{"messages":[{"content":[{"type":"document","type":"tool_result","content":[{"type":"image"}]}]}]}`)
}

func FuzzResponses(f *testing.F) {
	fuzzFinder(f, Responses,
		`{"input":[{"type":"computer_call_output","output":{"image_url":"$URL"}},{"type":"image_generation_call","result":"$PNG"}]}`,
		`{"input":[{"type":"message","type":"function_call_output","content":[{"type":"input_image"}]}],"prompt":{"variables":{"a":{"type":"input_image"}}}}`)
}

func FuzzGemini(f *testing.F) {
	fuzzFinder(f, Gemini,
		`{"contents":[{"parts":[{"functionResponse":{"parts":[{"inline_data":{"mime_type":"image/png"}},{},{"inlineData":{"mimeType":"image/gif"}}]}}]}]}`,
		`{"contents":[{"parts":[{"inlineData":{"mimeType":"image/png","mimeType":"audio/wav"}},
		{"inlineData":{"mimeType":"image/png"},"functionResponse":{"parts":[{"inlineData":{"mimeType":"image/png"}}]}}]}]}`)
}
