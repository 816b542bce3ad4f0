package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestAnImageIsDescribedInWhateverShapeItComes(t *testing.T) {
	r, image := start(t, oneDescriber), encoded(testenv.PNG(1, 200))
	if len(image) < 16<<10 {
		t.Fatalf("%d bytes are too few to count in prose", len(image))
	}
	const messages, responses = "/v1/messages", "/v1/responses"
	inChat := func(message string) string { return `{"model":"$MODEL","messages":[` + message + `]}` }
	fromTool := func(text string) string {
		return inChat(`{"role":"tool","tool_call_id":"c","content":` + toJSON(text) + `}`)
	}
	for name, test := range map[string]struct{ path, body string }{
		"an Anthropic block in Chat": {chatPath, inChat(`{"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"$PNG"}}]}`)},
		"OpenRouter's images":        {chatPath, inChat(`{"role":"assistant","content":null,"images":[{"type":"image_url","image_url":{"url":"$URL"},"index":0}]}`)},
		"Ollama's images":            {chatPath, inChat(`{"role":"user","content":"Look","images":["$PNG"]}`)},
		"in system":                  {messages, `{"model":"$MODEL","system":[{"type":"image","source":{"type":"base64","data":"$PNG"}}],"messages":[]}`},
		"a bare item":                {responses, `{"model":"$MODEL","input":[{"type":"input_image","image_url":"$URL"}]}`},
		"Markdown":                   {chatPath, inChat(`{"role":"assistant","content":"Here: ![chart]($URL)"}`)},
		"Code Assist":                {"/v1internal:generateContent", `{"model":"$MODEL","request":{"contents":[{"role":"user","parts":[{"inlineData":{"mimeType":"image/png","data":"$PNG"}}]}]}}`},

		"the AI SDK's media":            {chatPath, fromTool(`[{"type":"media","mediaType":"image/png","data":"$PNG"}]`)},
		"MCP's block, as in KoboldCpp":  {chatPath, fromTool(`{"type":"image","data":"$PNG","mimeType":"image/JPEG"}`)},
		"Python's str(), as in nanobot": {chatPath, fromTool(`type='image' data='$PNG' mimeType='image/png' annotations=None meta=None`)},
		"the Agents SDK's output": {responses, `{"model":"$MODEL","input":[{"type":"function_call_output","call_id":"c","output":` +
			toJSON(`{"type":"image","data":"$PNG","mimeType":"image/png","annotations":null}`) + `}]}`},
		"Claude Code's structuredContent": {messages, inChat(`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":[
			{"type":"image","source":{"type":"base64","data":"$PNG"}},
			{"type":"text","text":` + toJSON(`{"result":[{"type":"image","data":"$PNG","mimeType":"image/png"}]}`) + `}]}]}`)},
		"Cherry Studio's function response": {"/v1beta/models/$MODEL:generateContent", `{"contents":[{"role":"user","parts":[{"functionResponse":{"name":"shot",
			"response":{"name":"shot","content":{"content":[{"type":"image","data":"$PNG","mimeType":"image/png"}]}}}}]}]}`},
	} {
		send := func(model string) (sent string) {
			fill := strings.NewReplacer("$MODEL", model, "$PNG", image, "$URL", "data:image/png;base64,"+image).Replace
			if got := r.do(http.MethodPost, fill(test.path), fill(test.body)); got.status != http.StatusOK {
				t.Errorf("%s, for %s: %s", name, model, got.body)
			}
			return fill(test.body)
		}
		send("blind")
		if got := string(r.last().Body); !strings.Contains(got, describedAs) || strings.Contains(got, image[:40]) {
			t.Errorf("%s became %.400s", name, got)
		}
		if sent := send("seer"); string(r.last().Body) != sent {
			t.Errorf("%s changed for a model that sees", name)
		}
	}
	r.wantCalls(1, 0)
}

func TestAFileThatAToolReadIsSentAsItIs(t *testing.T) {
	r := start(t, oneDescriber)
	file := "# Title\n![logo](data:image/png;base64," + encoded(testenv.PNG(1, 200)) + ")\n"
	body := toJSON(object{"model": "blind", "messages": []object{{"role": "tool", "tool_call_id": "c", "content": file}}})
	if r.told(body); string(r.last().Body) != body {
		t.Errorf("it became %.400s", r.last().Body)
	}
	r.wantCalls(0, 0)
}

func TestDamagedSerialisedContentBecomesANote(t *testing.T) {
	r := start(t, oneDescriber)
	content := toJSON([]object{{"type": "text", "text": "Saved"}, {"type": "image", "mimeType": "image/png", "data": strings.Repeat("AAAA", 100)}})
	told := r.told(toJSON(object{"model": "blind", "messages": []object{{"role": "tool", "content": content}}}))
	r.wantAll(told, "Saved", "is not shown")
	r.wantNone(told, "AAAA")
}

func TestAToolMessageThatIsOnlyTextBecomesAString(t *testing.T) {
	r, image := start(t, oneDescriber), inline(newImage())
	image["cache_control"] = object{"type": "ephemeral"}
	r.told(toJSON(object{"model": "blind", "messages": []object{{"role": "tool", "content": []object{{"type": "text", "text": "Saved"}, image}}}}))
	message := gjson.GetBytes(r.last().Body, "messages.0")
	r.wantAll(message.Get("content").Str, "Saved\n", describedAs)
	r.wantAll(message.Get("cache_control.type").Str, "ephemeral")
}

func TestAnImageOnAnUnlistedPathIsLogged(t *testing.T) {
	r := start(t, oneDescriber)
	r.do(http.MethodPost, "/v1/embeddings", `{"input":"accept = \"image/png\""}`)
	r.wantNone(r.log.String(), "undescribed")

	body := toJSON(object{"messages": []object{{"content": strings.Repeat("a", 100_000), "images": []string{encoded(newImage())}}}})
	if r.do(http.MethodPost, "/api/chat?key=secret", body); string(r.last().Body) != body {
		t.Error("the body changed")
	}
	r.wantAll(r.log.String(), `level=WARN msg="an image went to the provider undescribed`, "path=/api/chat")
	r.wantNone(r.log.String(), "secret")
}

func TestPastTheLimitOnlyTheNewestImagesAreRead(t *testing.T) {
	address, fetches := site(t)
	for _, mode := range []string{"", "mode: specified\nmodel: eyes\n"} {
		r, known := start(t, allowing(address)+mode+"limits: {images: 2}\n"), newImages(1)
		r.told(chat(known...))
		history := slices.Concat(known, []object{byURL(address)}, newImages(3))
		told := r.told(chat(history...))
		if !strings.Contains(told, describedAs+" 1") || strings.Count(told, "limits.images") != 2 || strings.Count(told, describedAs) != 3 {
			t.Errorf("told %s", told)
		}
		if r.told(chat(history...)) != told || fetches.Load() != 0 {
			t.Errorf("the same request read differently, or there were %d fetches", fetches.Load())
		}
		r.wantCalls(3, 0)
	}
}

func TestAConversationOf1001ImagesCanBeCompacted(t *testing.T) {
	r, image := start(t, oneDescriber), inline(newImage())
	history := append(newImages(1), slices.Repeat([]object{image}, 1000)...)
	told := r.told(chat(append(history, object{"type": "text", "text": "Summarise this conversation."})...))
	if got := fmt.Sprint(strings.Count(told, describedAs), strings.Count(told, "limits.images")); got != "1000 1" {
		t.Errorf("descriptions and notes: %s", got)
	}
	r.wantCalls(1, 0)
}
