package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	// screenshot is long enough to count in any text, and its base64 has "+" and "/".
	screenshot = []byte("\x89PNG\r\n\x1a\n" + strings.Repeat("\xfb\xff\xfe pixels", 1300))
	big        = base64.StdEncoding.EncodeToString(screenshot)
)

// shapes are the blocks in which clients send an image, with %[1]s for its base64.
var shapes = map[string]string{
	"Chat":             `{"type":"image_url","image_url":{"url":"data:image/png;base64,%[1]s","detail":"low"}}`,
	"Chat, untyped":    `{"image_url":{"url":"data:image/png;base64,%[1]s"}}`,
	"Chat's file":      `{"type":"file","file":{"file_data":"%[1]s"}}`,
	"Messages":         `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"%[1]s"}}`,
	"Responses":        `{"type":"input_image","image_url":"data:image/png;base64,%[1]s"}`,
	"Gemini":           `{"inlineData":{"mimeType":"image/png","data":"%[1]s"}}`,
	"Bedrock":          `{"image":{"format":"png","source":{"bytes":"%[1]s"}}}`,
	"MCP":              `{"type":"image","data":"%[1]s","mimeType":"image/JPEG"}`,
	"MCP's resource":   `{"type":"resource","resource":{"mimeType":"image/png","blob":"%[1]s"}}`,
	"AI SDK 5":         `{"type":"media","mediaType":"image/png","data":"%[1]s"}`,
	"AI SDK 6":         `{"type":"image-data","data":"%[1]s","mediaType":"image/png"}`,
	"AI SDK 6, file":   `{"type":"file-data","data":"%[1]s","mediaType":"application/octet-stream"}`,
	"AI SDK 6, prompt": `{"type":"image","image":"%[1]s"}`,
	"AI SDK 7":         `{"type":"file","mediaType":"image","data":{"type":"data","data":"%[1]s"}}`,
	"LangChain 0.3":    `{"type":"image","source_type":"base64","data":"%[1]s","mime_type":"image/png"}`,
	"LangChain 1":      `{"type":"image","base64":"%[1]s","mime_type":"image/png"}`,
}

// places are where a block can stand, with the text block that belongs there.
var places = []struct{ path, body, text string }{
	{chatPath, `{"messages":[{"role":"system","content":[%s]}]}`, `{"type":"text","text":"T0"}`},
	{chatPath, `{"messages":[{"role":"user","content":[{"type":"tool_result","content":[%s]}]}]}`, `{"type":"text","text":"T0"}`},
	{chatPath, `{"messages":[{"role":"tool","content":%s}]}`, `"T0"`},
	{chatPath, `{"messages":[%s]}`, `{"role":"user","content":[{"type":"text","text":"T0"}]}`},
	{messagesPath, `{"system":[%s],"messages":[]}`, `{"type":"text","text":"T0"}`},
	{messagesPath, `{"messages":[{"role":"user","content":[{"type":"tool_result","content":[%s]}]}]}`, `{"type":"text","text":"T0"}`},
	{responsesPath, `{"input":[%s]}`, `{"type":"message","role":"user","content":[{"type":"input_text","text":"T0"}]}`},
	{responsesPath, `{"instructions":[{"role":"developer","content":[%s]}]}`, `{"type":"input_text","text":"T0"}`},
	{responsesPath, `{"input":[{"content":[%s],"role":"assistant"}]}`, `{"type":"output_text","text":"T0"}`},
	{responsesPath, `{"input":[{"type":"function_call_output","output":[%s]}]}`, `{"type":"input_text","text":"T0"}`},
	{geminiPath, `{"contents":[%s]}`, `{"role":"user","parts":[{"text":"T0"}]}`},
	{"/v1internal:generateContent", `{"model":"m","request":{"systemInstruction":{"parts":[%s]}}}`, `{"text":"T0"}`},
	{geminiPath, `{"contents":[{"parts":[{"functionResponse":{"response":{"content":[%s]}}}]}]}`, `{"type":"text","text":"T0"}`},
}

// results are where a tool's string can stand, after a call of $TOOL with $ARGS.
var results = []struct{ path, body string }{
	{chatPath, `{"messages":[{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"$TOOL","arguments":"{\"path\":\"$ARGS\"}"}}]},{"role":"tool","tool_call_id":"c","content":%s}]}`},
	{messagesPath, `{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"$TOOL","input":{"path":"$ARGS"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":%s}]}]}`},
	{messagesPath, `{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"$TOOL","input":{"path":"$ARGS"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":[{"type":"text","text":%s}]}]}]}`},
	{responsesPath, `{"input":[{"type":"function_call","id":"f","call_id":"c","name":"$TOOL","arguments":"{\"path\":\"$ARGS\"}"},{"type":"function_call_output","call_id":"c","output":%s}]}`},
	{geminiPath, `{"contents":[{"role":"model","parts":[{"functionCall":{"name":"$TOOL","args":{"path":"$ARGS"}}}]},{"parts":[{"functionResponse":{"name":"$TOOL","response":{"output":%s}}}]}]}`},
}

// proses are where a user's or a model's words can stand.
var proses = []struct{ path, body string }{
	{chatPath, `{"messages":[{"role":"assistant","content":%s}]}`},
	{messagesPath, `{"messages":[{"role":"user","content":[{"type":"text","text":%s}]}]}`},
	{responsesPath, `{"input":%s}`},
	{geminiPath, `{"contents":[{"role":"model","parts":[{"text":%s}]}]}`},
}

func quote(text string) string { return string(encode(text)) }

// wantSwap checks a body's every byte, and that each image found is the screenshot.
func wantSwap(t *testing.T, urlPath, body, want string) {
	t.Helper()
	short := strings.NewReplacer(big, "$BIG").Replace
	request, got := replaced(t, urlPath, []byte(body))
	if string(got) != want {
		t.Errorf("%.700s\n got %.700s\nwant %.700s", short(body), short(string(got)), short(want))
	}
	for _, m := range request.Media {
		if file, err := m.Inline.Decode(nil); !bytes.Equal(file, screenshot) {
			t.Errorf("%.700s: found %d bytes, %v", short(body), len(file), err)
		}
	}
}

func TestEveryShapeInEveryPlace(t *testing.T) {
	for name, shape := range shapes {
		for _, at := range places {
			want := at.text
			if strings.Contains(at.body, "functionResponse") && name == "LangChain 0.3" {
				want = `{"type":"text","text":"T0","source_type":"base64"}`
			}
			wantSwap(t, at.path, fmt.Sprintf(at.body, fmt.Sprintf(shape, big)), fmt.Sprintf(at.body, want))
		}
	}
}

var envelopes = []string{
	`%s`, `[{"type":"text","text":"é \"x\"\n"}, %s]`, "\n {\n  \"content\": [%s],\n  \"isError\": false\n}\n",
	`{"type":"content","value":[%s]}`, `{"result":{"structuredContent":{"result":[%s]}},"id":1.50}`,
}

func TestSerialisedContent(t *testing.T) {
	for name, shape := range shapes {
		text := `{"type":"text","text":"T0"}`
		if name == "LangChain 0.3" {
			text = `{"type":"text","text":"T0","source_type":"base64"}`
		}
		for _, envelope := range envelopes {
			sent, want := quote(fmt.Sprintf(envelope, fmt.Sprintf(shape, big))), quote(fmt.Sprintf(envelope, text))
			for _, at := range results {
				wantSwap(t, at.path, fmt.Sprintf(at.body, sent), fmt.Sprintf(at.body, want))
				wantSwap(t, at.path, fmt.Sprintf(at.body, quote(sent)), fmt.Sprintf(at.body, quote(want)))
			}
		}
	}
}

func TestOtherSerialisations(t *testing.T) {
	for sent, want := range map[string]string{
		`type='image' data='$' mimeType='image/png' annotations=None`:                   `type='image' data='T0' mimeType='image/png' annotations=None`,
		`[TextContent(type='text', text="it's"), ImageContent(type='image', data='$')]`: `[TextContent(type='text', text="it's"), ImageContent(type='image', data='T0')]`,
		`[{'type': 'image', 'data': '$'}, {'type': 'image', 'data': '$'}]`:              `[{'type': 'image', 'data': 'T0'}, {'type': 'image', 'data': 'T1'}]`,
		"data:image/png;base64,$\n": "T0\n",
		`{"contents":[{"uri":"screen://1","mimeType":"image/png","blob":"$"}]}`:             `{"contents":[{"type":"text","text":"T0","uri":"screen://1"}]}`,
		`{"type":"resource","resource":{"uri":"screen://1","blob":"$"}}`:                    `{"type":"text","text":"screen://1\nT0"}`,
		`{"type":"image","data":"$","url":"https://example.test/page","_meta":{"tab":"2"}}`: `{"type":"text","text":"T0","url":"https://example.test/page","_meta":{"tab":"2"}}`,
	} {
		for _, at := range results {
			wantSwap(t, at.path, fmt.Sprintf(at.body, quote(strings.ReplaceAll(sent, "$", big))), fmt.Sprintf(at.body, quote(want)))
		}
	}
}

func TestContentAmongLinesIsDescribedUnlessTheToolReadsFiles(t *testing.T) {
	const image, text = `{"type":"image","data":"$"}`, `{"type":"text","text":"T0"}`
	for sent, want := range map[string]string{
		"Wall time: 0.2 seconds\nOutput:\n[" + image + "]":             "Wall time: 0.2 seconds\nOutput:\n[" + text + "]",
		"{\"step\":1}\n" + image + "\nDone 界":                          "{\"step\":1}\n" + text + "\nDone 界",
		"Saved\n{\n  \"type\": \"image\",\n  \"data\": \"$\"\n}\nDone": "Saved\n" + text + "\nDone",
		"Saved\ntype='image' data='$'":                                 "Saved\ntype='image' data='T0'",
	} {
		sent = quote(strings.ReplaceAll(sent, "$", big))
		for _, at := range results {
			body := strings.ReplaceAll(at.body, "$TOOL", "screenshot")
			wantSwap(t, at.path, fmt.Sprintf(body, sent), fmt.Sprintf(body, quote(want)))
			body = fmt.Sprintf(strings.ReplaceAll(at.body, "$TOOL", "bash"), sent)
			wantSwap(t, at.path, body, body)
		}
	}
}

func TestSpaceMayComeBeforeSerialisedContent(t *testing.T) {
	for _, at := range results {
		body := strings.ReplaceAll(at.body, "$TOOL", "bash")
		wantSwap(t, at.path, fmt.Sprintf(body, quote("\r\n\t "+`[{"type":"image","data":"`+big+`"}]`)), fmt.Sprintf(body, quote("\r\n\t "+`[{"type":"text","text":"T0"}]`)))
	}
}

func TestWhatAToolReadStays(t *testing.T) {
	content := `{"content":[{"type":"image","data":"$","mimeType":"image/png"}]}`
	for _, at := range results {
		stays := func(tool, arguments, text string) {
			body := strings.NewReplacer("$TOOL", tool, "$ARGS", arguments).Replace(at.body)
			body = fmt.Sprintf(body, quote(strings.ReplaceAll(text, "$", big)))
			wantSwap(t, at.path, body, body)
		}
		for _, text := range []string{
			"# Title\n![logo](data:image/png;base64,$)\n", `[![logo](data:image/png;base64,$)](/)`, `<img src="data:image/png;base64,$">`,
			`{"name":"app","image":"data:image/png;base64,$"}`, `{"cells":[{"outputs":[{"data":{"image/png":"$"}}]}]}`,
			`{"messages":[` + content + `]}`, "1\t" + content, "const a = " + content, content + ";", content[:len(content)-1],
			`{"content":[{"type":"text","text":` + quote(content) + `}]}`, `[{"type":"audio","mimeType":"audio/wav","data":"AAAA$"}]`,
			`[{"type":"image","url":"https://example.test/$"}]`, `(a, data='$')`,
		} {
			stays("tool", "", text)
		}
		stays("read_file", "testdata/reply.json", content)
		stays("read_file", "src/image.yaml", content)
		stays("read", "fixture", "data:image/png;base64,$")
		stays("bash", "cat reply.json", content)
		stays("bash", "cat fixture", content)

		for tool, arguments := range map[string]string{"read_media_file": "shot.png", "read": "shot.png", "bash": "node shot.js", "plot": "sales.json"} {
			body := strings.NewReplacer("$TOOL", tool, "$ARGS", arguments).Replace(at.body)
			wantSwap(t, at.path, fmt.Sprintf(body, quote(strings.ReplaceAll(content, "$", big))), fmt.Sprintf(body, quote(`{"content":[{"type":"text","text":"T0"}]}`)))
		}
	}
}

func TestDataURLsInProse(t *testing.T) {
	const stays = ""
	for sent, want := range map[string]string{
		`看 ![a chart]($ "title") and ![](<$>).`:                       `看 ![a chart](T0 "title") and ![](<T1>).`,
		"![][1]\n\n[1]: <$>\n":                                        "![][1]\n\n[1]: <T0>\n",
		`<img alt="a" src="$">`:                                       `<img alt="a" src="T0">`,
		"$\nWhat is this?":                                            "T0\nWhat is this?",
		"````md\n```\n````\n`code` ![a]($)":                           "````md\n```\n````\n`code` ![a](T0)",
		"<file>\n![a]($)\n</file>\nand ![b]($)":                       "<file>\n![a]($)\n</file>\nand ![b](T0)",
		"```md\n![a]($)\n```":                                         stays,
		"write `![a]($)` there":                                       stays,
		"     1→# Title\n     2→![a]($)":                              stays,
		"[read_file for 'a.md'] Result:\n![a]($)":                     stays,
		`.logo { background: url($) }`:                                stays,
		"![icon](data:image/png;base64," + big[:longDataURL-24] + ")": stays,
		"[a](data:application/zip;base64," + big + ")":                stays,
	} {
		if want == stays {
			want = sent
		}
		for _, at := range proses {
			fill := func(text string) string {
				return fmt.Sprintf(at.body, quote(strings.ReplaceAll(text, "$", "data:image/png;base64,"+big)))
			}
			wantSwap(t, at.path, fill(sent), fill(want))
		}
	}
}

func TestChatMessages(t *testing.T) {
	fill := strings.NewReplacer("$IMAGE", fmt.Sprintf(shapes["Chat"], big), "$BIG", big).Replace
	for sent, want := range map[string]string{
		`"role":"assistant","content":"Here.","images":[$IMAGE,$IMAGE]`:     `"role":"assistant","content":"Here.\nT0\nT1"`,
		`"images":[$IMAGE] , "role":"assistant","content":null`:             ` "role":"assistant","content":"T0"`,
		`"role":"user","images":["$BIG"],"name":"n"`:                        `"role":"user","name":"n","content":"T0"`,
		`"role":"user","content":[$IMAGE],"images":["$BIG"]`:                `"role":"user","content":[{"type":"text","text":"T0"},{"type":"text","text":"T1"}]`,
		`"role":"user","content":"a","images":["a.png"]`:                    `"role":"user","content":"a","images":["a.png"]`,
		`"role":"tool","content":[{"type":"text","text":"\u0041"}, $IMAGE]`: `"role":"tool","content":"\u0041\nT0"`,
		`"role":"tool","content":[{"type":"text","text":"a"}]`:              `"role":"tool","content":[{"type":"text","text":"a"}]`,

		`"role":"tool","content":[$IMAGE,{"text":"a","type":"text","cache_control":{"ttl": "1h"}}],"tool_call_id":"c"`: `"role":"tool","content":"T0\na","cache_control":{"ttl": "1h"},"tool_call_id":"c"`,
		`"role":"tool","content":[$IMAGE,{"type":"input_audio"}]`:                                                      `"role":"tool","content":[{"type":"text","text":"T0"},{"type":"input_audio"}]`,
		`"role":"tool","content":[{"type":"text","text":"{\"type\":\"image\",\"data\":\"$BIG\"}"},$IMAGE]`:             `"role":"tool","content":"{\"type\":\"text\",\"text\":\"T0\"}\nT1"`,
		`"role":"user","content":[{"type":"image","data":"$BIG","annotations":{},"_meta":{},"cache_control":{}}]`:      `"role":"user","content":[{"type":"text","text":"T0","cache_control":{}}]`,
	} {
		wantSwap(t, chatPath, `{"messages":[{`+fill(sent)+`}]}`, `{"messages":[{`+fill(want)+`}]}`)
	}
}

func TestCodeAssistNamesItsModelInTheBody(t *testing.T) {
	for _, body := range []string{`{"model":"m","request":{}}`, `{"request":{"model":"models/m"}}`} {
		if request, _ := replaced(t, "/v1internal:countTokens", []byte(body)); request.Model != "m" {
			t.Errorf("the model of %s is %q", body, request.Model)
		}
	}
}

// oddlyQuoted writes a string with the escapes of PHP, Python and .NET, at random.
func oddlyQuoted(random *rand.Rand, text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch odd := random.IntN(3) == 0; {
		case odd && r == '/':
			quoted.WriteString(`\/`)
		case odd && r == '😀':
			quoted.WriteString(`\ud83d\ude00`)
		case odd && strings.ContainsRune(`+"<界`, r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.Write(escape(string(r)))
		}
	}
	return quoted.String()
}

func TestTheEscapesAroundAnImageInAStringAreKept(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 3))
		words := quote(strings.Repeat("界😀 </a> \"b\" \\ +\n", random.IntN(20)))
		before, after := oddlyQuoted(random, `[`+words+`,`), oddlyQuoted(random, `,`+words+`]`)
		image := oddlyQuoted(random, fmt.Sprintf(shapes["MCP"], big))
		at := results[random.IntN(len(results))]
		wantSwap(t, at.path, fmt.Sprintf(at.body, `"`+before+image+after+`"`), fmt.Sprintf(at.body, `"`+before+`{\"type\":\"text\",\"text\":\"T0\"}`+after+`"`))

		before, after = oddlyQuoted(random, words+" ![界]("), oddlyQuoted(random, ")"+words)
		image = oddlyQuoted(random, "data:image/png;base64,"+big)
		at = proses[random.IntN(len(proses))]
		wantSwap(t, at.path, fmt.Sprintf(at.body, `"`+before+image+after+`"`), fmt.Sprintf(at.body, `"`+before+"T0"+after+`"`))
	}
}

func TestAnAppendedTurnLeavesEarlierTurnsKnown(t *testing.T) {
	const ask = `{"role":"user","content":[{"type":"image_url","image_url":"https://example.test/a"}]}`
	const reply = `,{"role":"assistant","content":"ok"},`
	var earlier []Turn
	for count := range 4 {
		request, _ := replaced(t, chatPath, []byte(`{"messages":[`+strings.Repeat(ask+reply, count)+ask+`,{"role":"assistant","content":"prefill"}]}`))
		turnOf, asked := request.Turns(), map[string]bool{}
		var turns []Turn
		for i, m := range request.Media {
			turn := turnOf(m)
			turns = append(turns, turn)
			if asked[turn.Asked] || turn.Newest != (i == count) || i < count && turn.Asked != earlier[i].Asked {
				t.Errorf("turn %d of %d is %+v", i, count, turn)
			}
			asked[turn.Asked] = true
		}
		if count > 1 && !cmp.Equal(turns[:count-1], earlier[:count-1]) {
			t.Errorf("%+v became %+v", earlier, turns)
		}
		earlier = turns
	}
}

// FuzzStrings puts any text where strings are searched. In it, $ is an image's base64.
func FuzzStrings(f *testing.F) {
	for _, shape := range shapes {
		for _, envelope := range envelopes {
			f.Add(fmt.Sprintf(envelope, fmt.Sprintf(shape, "$")))
		}
	}
	f.Add(quote(fmt.Sprintf(shapes["MCP"], "$")))
	f.Add("Saved\ntype='image' data='$'\n[\n {\"type\":\"image\",\"data\":\"$\"}\n]")
	f.Add("```\n```\n界 ![a](data:image/png;base64,$) `b`")
	f.Fuzz(func(t *testing.T, template string) {
		text := strings.Replace(template, "$", big, 3)
		for _, body := range []string{results[0].body, `{"messages":[{"role":"user","content":%s}]}`} {
			sent := fmt.Appendf(nil, body, quote(text))
			request, got := replaced(t, chatPath, sent)
			if !json.Valid(got) || (len(request.Media) == 0) != bytes.Equal(got, sent) {
				t.Fatalf("%d images, and %.500s", len(request.Media), got)
			}
			told := read(got).at("messages/#/content")[0].text
			if json.Valid([]byte(text)) && !json.Valid([]byte(told)) {
				t.Fatalf("JSON became %.500s", told)
			}
			for i := range request.Media {
				if !strings.Contains(told, fmt.Sprint("T", i)) {
					t.Fatalf("text %d is missing from %.500s", i, told)
				}
			}
		}
	})
}
