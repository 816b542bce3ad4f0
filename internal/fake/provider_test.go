package fake_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
)

// Other tests rely on the provider to notice an image that slipped through.
func TestProviderRefusesImagesUnlessTheModelSees(t *testing.T) {
	for _, test := range []struct {
		path, body string
		status     int
	}{
		{"/v1/chat/completions", `{"messages":[{"role":"tool","content":[{"type":"image_url","image_url":{"url":"data:,"}}]}]}`, 400},
		{"/v1/chat/completions", `{"model":"sighted","messages":[{"content":[{"type":"image_url"}]}]}`, 200},
		{"/v1/responses/input_tokens", `{"input":[{"type":"function_call_output","output":[{"type":"input_image"}]}]}`, 400},
		{"/anthropic/v1/messages", `{"messages":[{"content":[{"type":"tool_result","content":[{"type":"image"}]}]}]}`, 400},
		{"/v1/messages", `{"messages":[{"content":[{"type":"document","source":{"type":"base64"}}]}]}`, 400},
		{"/v1/messages", `{"tools":[{"type":"image"}],"messages":[{"content":[{"type":"tool_use","input":{"type":"image"}}]}]}`, 200},
		{"/v1beta/models/m:countTokens", `{"contents":[{"parts":[{"inline_data":{"mime_type":"image/png","data":""}}]}]}`, 400},
		{"/v1beta/models/sighted:generateContent", `{"contents":[{"parts":[{"inlineData":{"mimeType":"image/png","data":""}}]}]}`, 200},
		{"/v1/messages", `{"messages":[`, 400},
	} {
		if status := post(t, fake.NewProvider(t, "sighted").URL+test.path, test.body); status != test.status {
			t.Errorf("%s %s: status %d, want %d", test.path, test.body, status, test.status)
		}
	}
}

func TestProviderRecordsTheConversation(t *testing.T) {
	provider := fake.NewProvider(t)
	post(t, provider.URL+"/chat/completions", `{"model":"m","stream":true,
		"tools":[{"function":{"name":"a"}},{"name":"b"},{"functionDeclarations":[{"name":"c"}]}],
		"messages":[{"role":"tool","content":"one\ntwo"}]}`)
	got := provider.Requests()[0]
	slices.Sort(got.Tools)
	if got.N != 1 || got.API != "openai" || got.Model != "m" || !got.Stream || got.ToolResults != 1 ||
		!slices.Equal(got.Tools, []string{"a", "b", "c"}) || !strings.Contains(got.Text, "one\ntwo") {
		t.Errorf("recorded %+v", got)
	}
}

func post(t *testing.T, address, body string) int {
	t.Helper()
	response, err := http.Post(address, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode
}
