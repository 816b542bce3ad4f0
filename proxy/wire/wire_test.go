package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Short stand-ins that begin as real files do.
var (
	png = base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n-image-"))
	pdf = base64.StdEncoding.EncodeToString([]byte("%PDF-1.7 a document"))
)

var expand = strings.NewReplacer("$URL", "data:image/png;base64,"+png, "$PNG", png, "$PDF", pdf, "\n", "", "\t", "").Replace

// replaced gives the nth image the text Tn.
func replaced(t testing.TB, urlPath string, body []byte) (*Request, []byte) {
	t.Helper()
	request, err := Detect(urlPath).Find(urlPath, body, 1000)
	if err != nil {
		t.Fatalf("%v in %s", err, body)
	}
	var edits []Edit
	for i, m := range request.Media {
		edits = append(edits, m.AsText(fmt.Sprint("T", i))...)
	}
	return request, bytes.Join(Splice(body, edits), nil)
}

const (
	chatPath      = "/v1/chat/completions"
	messagesPath  = "/v1/messages"
	responsesPath = "/v1/responses"
	geminiPath    = "/v1beta/models/m:generateContent"
)

func TestEveryPosition(t *testing.T) {
	for _, test := range []struct{ name, path, body, want string }{
		{"chat: user and tool messages, with siblings", chatPath,
			`{"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"$URL","detail":"high"},"cache_control":{"type": "ephemeral"}}]},
			{"role":"tool","content":[{"new":1.50,"image_url":"$URL","type":"image_url"}]}]}`,
			`{"messages":[{"role":"user","content":[{"type":"text","text":"T0","cache_control":{"type": "ephemeral"}}]},
			{"role":"tool","content":[{"type":"text","text":"T1","new":1.50}]}]}`},
		{"chat: a PDF and DSH's flat file", chatPath,
			`{"messages":[{"content":[{"type":"file","file":{"filename":"a.pdf","file_data":"data:application/pdf;base64,$PDF"}},{"type":"file","file_id":"f"}]}]}`,
			`{"messages":[{"content":[{"type":"text","text":"T0"},{"type":"text","text":"T1"}]}]}`},
		{"chat: escaped names, and a repeated key", chatPath,
			`{"messages":[],"m\u0065ssages":[{"content":[{"type":"text","t\u0079pe":"image\u005furl","image_url":{"url":"$URL"}}]}]}`,
			`{"messages":[],"m\u0065ssages":[{"content":[{"type":"text","text":"T0"}]}]}`},
		{"chat: a text file and look-alikes stay", chatPath,
			`{"messages":[{"content":null,"tool_calls":[{"content":[{"type":"image_url","image_url":"$URL"}]}]},
			{"content":[{"type":"file","file":{"file_data":"data:text/plain;base64,aGk="}}]}],"tools":[{"type":"image_url","image_url":"$URL"}]}`, ""},

		{"messages: results of tools", messagesPath + "/count_tokens",
			`{"messages":[{"content":[{"type":"tool_result","tool_use_id":"t","is_error":false,"content":[
			{"type":"image","source":{"type":"base64","data":"$PNG"},"transformations":{},"cache_control":{}}]},
			{"type":"mcp_tool_result","content":[{"type":"image","source":{"type":"url","url":"https://example.test/a"}}]}]}]}`,
			`{"messages":[{"content":[{"type":"tool_result","tool_use_id":"t","is_error":false,"content":[
			{"type":"text","text":"T0","cache_control":{}}]},
			{"type":"mcp_tool_result","content":[{"type":"text","text":"T1"}]}]}]}`},
		{"messages: documents", messagesPath,
			`{"messages":[{"content":[{"type":"document","title":"Spec","citations":{"enabled":true},"source":{"type":"base64","data":"$PDF"}},
			{"type":"document","source":{"type":"content","content":[{"type":"image","source":{"type":"file","file_id":"f"}}]}},
			{"type":"document","source":{"type":"text","data":"plain"}}]}]}`,
			`{"messages":[{"content":[{"type":"text","text":"Spec\nT0"},
			{"type":"document","source":{"type":"content","content":[{"type":"text","text":"T1"}]}},
			{"type":"document","source":{"type":"text","data":"plain"}}]}]}`},
		{"messages: a fetched PDF remains a document", messagesPath,
			`{"messages":[{"content":[{"type":"web_fetch_tool_result","content":{"content":{"type":"document","source":{"type":"base64","data":"$PDF"},"title":"t"}}}]}]}`,
			`{"messages":[{"content":[{"type":"web_fetch_tool_result","content":{"content":{"source":{"data":"T0","media_type":"text/plain","type":"text"},"type":"document","title":"t"}}}]}]}`},
		{"messages: a batch", messagesPath + "/batches",
			`{"requests":[{"params":{"messages":[{"content":[{"type":"image","source":{"type":"base64","data":"$PNG"}}]}]}}]}`,
			`{"requests":[{"params":{"messages":[{"content":[{"type":"text","text":"T0"}]}]}}]}`},
		{"messages: a tool's input stays", messagesPath,
			`{"messages":[{"content":[{"type":"tool_use","input":{"content":[{"type":"image","source":{"type":"base64","data":"$PNG"}}]}}]}]}`, ""},

		{"responses: messages, outputs and variables", responsesPath + "/compact",
			`{"prompt":{"variables":{"a":"x","b":{"type":"input_image","image_url":"$URL"}}},"input":[
			{"role":"user","content":[{"type":"input_image","detail":"auto","image_url":"$URL","prompt_cache_breakpoint":true}]},
			{"role":"assistant","content":[{"type":"input_file","file_data":"$PDF"}]},
			{"type":"function_call_output","output":[{"type":"input_image","image_url":null,"file_id":"f"}]},
			{"type":"custom_tool_call_output","output":[{"type":"input_file","file_url":"https://example.test/a.pdf"}]}]}`,
			`{"prompt":{"variables":{"a":"x","b":{"type":"input_text","text":"T0"}}},"input":[
			{"role":"user","content":[{"type":"input_text","text":"T1","prompt_cache_breakpoint":true}]},
			{"role":"assistant","content":[{"type":"output_text","text":"T2"}]},
			{"type":"function_call_output","output":[{"type":"input_text","text":"T3"}]},
			{"type":"custom_tool_call_output","output":[{"type":"input_text","text":"T4"}]}]}`},
		{"responses: items with no text form", responsesPath + "/input_tokens",
			`{"input":[{"type":"computer_call_output","call_id":"c","output":{"type":"computer_screenshot","image_url":"$URL"}},
			{"type":"image_generation_call","result":"$PNG","id":"g"},
			{"type":"code_interpreter_call","outputs":[{"type":"image","url":"$URL"}]}]}`,
			`{"input":[{"type":"computer_call_output","call_id":"c","output":{"type":"computer_screenshot"}},
			{"content":[{"type":"input_text","text":"T0"}],"role":"user","type":"message"},
			{"type":"image_generation_call","result":null,"id":"g"},
			{"content":[{"type":"input_text","text":"T1"}],"role":"user","type":"message"},
			{"type":"code_interpreter_call","outputs":[{"logs":"T2","type":"logs"}]}]}`},

		{"gemini: both spellings; audio stays", geminiPath,
			`{"system_instruction":{"parts":{"inline_data":{"mime_type":"image/png","data":"$PNG"}}},"contents":[{"parts":[
			{"inlineData":{"mimeType":"application/octet-stream","data":"$PNG"},"thoughtSignature":"s","mediaResolution":{}},
			{"inlineData":{"mimeType":"audio/wav","data":"UklGRg=="}},{"fileData":{"mimeType":"image/jpeg","fileUri":"gs://b/a"}}]}]}`,
			`{"system_instruction":{"parts":{"text":"T0"}},"contents":[{"parts":[
			{"text":"T1","thoughtSignature":"s"},
			{"inlineData":{"mimeType":"audio/wav","data":"UklGRg=="}},{"text":"T2"}]}]}`},
		{"gemini: a function response", "/v1/models/m:countTokens",
			`{"generateContentRequest":{"contents":[{"parts":[{"functionResponse":{"name":"f","parts":[
			{"inlineData":{"mimeType":"image/png","data":"$PNG"}}, {"inlineData":{"mimeType":"audio/wav","data":""}}, {"inlineData":{"mimeType":"image/png","data":"$PNG"}}]}}]}]}}`,
			`{"generateContentRequest":{"contents":[{"parts":[{"functionResponse":{"name":"f","parts":[
			{"inlineData":{"mimeType":"audio/wav","data":""}}]}},{"text":"T0\nT1"}]}]}}`},
		{"gemini: a file with no label", geminiPath,
			`{"contents":[{"parts":[{"fileData":{"fileUri":"https://example.test/a.PNG?v=1"}},{"fileData":{"fileUri":"https://example.test/watch"}}]}]}`,
			`{"contents":[{"parts":[{"text":"T0"},{"fileData":{"fileUri":"https://example.test/watch"}}]}]}`},
		{"gemini: objects in the place of lists", geminiPath,
			`{"contents":{"parts":{"function_response":{"parts":{"inline_data":{"mime_type":"image/png","data":"$PNG"}}}}}}`,
			`{"contents":{"parts":[{"function_response":{"parts":[]}},{"text":"T0"}]}}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.want == "" {
				test.want = test.body
			}
			_, got := replaced(t, test.path, []byte(expand(test.body)))
			if diff := cmp.Diff(expand(test.want), string(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDetect(t *testing.T) {
	for urlPath, want := range map[string]*Protocol{
		"//chat/completions": Chat, "/api/v1/Chat/Completions/": Chat, "/anthropic/v1/messages": Messages, "/responses": Responses,
		"/v1beta/models/a/b:streamGenerateContent": Gemini, "/v1/embeddings": nil, "/v1/responses/resp_1": nil,
	} {
		if got := Detect(urlPath); got != want {
			t.Errorf("Detect(%q) = %v, want %v", urlPath, got, want)
		}
	}
	for urlPath, want := range map[string]string{
		"/chat/completions": "", "/v1/chat/completions": "/v1", "/anthropic/v1/messages/count_tokens": "/anthropic",
		"/v1/responses/compact": "/v1", "/g/v1beta/models/m:countTokens": "/g",
	} {
		if got := Detect(urlPath).Base(urlPath); got != want {
			t.Errorf("Base(%q) = %q, want %q", urlPath, got, want)
		}
	}
}

func TestBodiesThatAreRefused(t *testing.T) {
	for body, want := range map[string]string{
		``: "not a valid JSON", `[]`: "not a valid JSON", `{"messages":[}`: "not a valid JSON", `{"a":1}{}`: "not a valid JSON",
		`{"a":"` + strings.Repeat("x", 500): "not a valid JSON", `{"a":"\"}`: "not a valid JSON",
		`{"a":` + strings.Repeat("[", 10_000_000): "deeper than 1000",
	} {
		if _, err := Chat.Find(chatPath, []byte(body), 1000); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", body, err, want)
		}
	}
}

func TestMediaKnowsItsModelAndSource(t *testing.T) {
	long := "https://example.test/" + strings.Repeat("a", 400)
	request, _ := replaced(t, messagesPath, []byte(`{"requests":[
		{"params":{"model":"a","messages":[{"content":[{"type":"image","source":{"type":"url","url":"`+long+`"}}]}]}},
		{"params":{"model":"b","model":"c","messages":[{"content":[{"type":"document","source":{"type":"file","file_id":"f"}}]}]}}]}`))
	first, second := request.Media[0], request.Media[1]
	if !slices.Equal(first.Models, []string{"a"}) || first.URL != long || first.Document {
		t.Errorf("first: %+v", first)
	}
	if !slices.Equal(second.Models, []string{"b", "c"}) || second.FileID != "f" || !second.Document {
		t.Errorf("second: %+v", second)
	}
	if request, _ := replaced(t, "/v1beta/models/org/model:generateContent", []byte(`{}`)); request.Model != "org/model" {
		t.Errorf("Gemini's model is %q", request.Model)
	}
}

func TestPayloadSpellings(t *testing.T) {
	file := []byte("\xfb\xff\xfe some bytes!")
	standard := base64.StdEncoding.EncodeToString(file)
	for _, payload := range []string{
		standard, base64.RawURLEncoding.EncodeToString(file), "DATA:image/png;charset=x;BASE64," + standard,
		strings.NewReplacer("/", `\/`, "+", `\u002b`, "=", `\u003d`).Replace("data:image/png;base64," + standard),
		standard[:8] + `\r\n` + standard[8:] + `\n`, "data:image/x,%fb%ff%fe some%20bytes!",
	} {
		if got, err := Payload(`"` + payload + `"`).Decode(nil); err != nil || !bytes.Equal(got, file) {
			t.Errorf("%s: got %q, %v", payload, got, err)
		}
	}
	for _, payload := range []Payload{nil, Payload(`"file:///etc/a.png"`), Payload(`"\q"`)} {
		if _, err := payload.Decode(nil); err == nil {
			t.Errorf("%s was decoded", payload)
		}
	}
}

func TestFileIDsBecomeBytesOrOtherIDs(t *testing.T) {
	for _, test := range []struct{ path, body, inline string }{
		{chatPath, `{"messages":[{"content":[{"type":"file","file_id":"ours"}]}]}`,
			`{"messages":[{"content":[{"image_url":{"url":"data:image/png;base64,aGk="},"type":"image_url"}]}]}`},
		{messagesPath, `{"messages":[{"content":[{"type":"image","source":{"type":"file","file_id":"ours"}}]}]}`,
			`{"messages":[{"content":[{"type":"image","source":{"data":"aGk=","media_type":"image/png","type":"base64"}}]}]}`},
		{responsesPath, `{"input":[{"content":[{"type":"input_image","file_id":"ours","detail":"low"}]}]}`,
			`{"input":[{"content":[{"image_url":"data:image/png;base64,aGk=","type":"input_image","detail":"low"}]}]}`},
	} {
		request, _ := replaced(t, test.path, []byte(test.body))
		spliced := func(edits []Edit) string { return string(bytes.Join(Splice([]byte(test.body), edits), nil)) }
		if got := spliced(request.Media[0].AsInline("image/png", []byte("hi"))); got != test.inline {
			t.Errorf("inline: %s", got)
		}
		if got := spliced(request.Media[0].AsFile("theirs")); got != strings.Replace(test.body, "ours", "theirs", 1) {
			t.Errorf("by id: %s", got)
		}
	}
}

func TestUserMessages(t *testing.T) {
	long := "You are now" + strings.Repeat(" here", 200)
	request, _ := replaced(t, chatPath, []byte(`{"messages":[{"role":"system","content":"S"},{"role":"user","content":[{"type":"text","text":"first"}]},
		{"role":"user","content":"`+long+`"}]}`))
	if got := slices.Collect(request.UserTexts()); !slices.Equal(got, []string{"first", long}) || request.Opening() != "first" {
		t.Errorf("texts %q, opening %q", got, request.Opening())
	}
	if !request.AsksFor("You are now") || request.AsksFor("first") {
		t.Error("AsksFor must look at the last user message alone")
	}
}

func TestErrorShapes(t *testing.T) {
	for protocol, want := range map[*Protocol]string{
		Chat:      `{"error":{"code":"c","message":"m","param":null,"type":"invalid_request_error"}}`,
		Responses: `{"error":{"code":"c","message":"m","param":null,"type":"invalid_request_error"}}`,
		Messages:  `{"error":{"message":"m","type":"invalid_request_error"},"type":"error"}`,
		Gemini:    `{"error":{"code":400,"message":"m","status":"INVALID_ARGUMENT"}}`,
	} {
		if got := protocol.ErrorBody(&Problem{400, "c", "m"}); string(got) != want {
			t.Errorf("%s: %s", protocol.Name, got)
		}
	}
}

func TestAdvertiseImages(t *testing.T) {
	got := AdvertiseImages([]byte(expand(`{"data":[{"id":"a","input_modalities":["text"]},{"id":"b","input_modalities":["text","image"]},
		{"architecture":{"modality":"text->text","input_modalities":[ "text" ]}},{"capabilities":{"image_input":{"supported":false}}},
		{"id":"speech","input_modalities":["audio"]},{"id":"plain"}]}`)), 100)
	want := expand(`{"data":[{"id":"a","input_modalities":["text","image"]},{"id":"b","input_modalities":["text","image"]},
		{"architecture":{"modality":"text+image->text","input_modalities":[ "text" ,"image"]}},{"capabilities":{"image_input":{"supported":true}}},
		{"id":"speech","input_modalities":["audio"]},{"id":"plain"}]}`)
	if string(got) != want || !json.Valid(got) {
		t.Errorf("got %s", got)
	}
}
