package backend

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestServiceErrorsAreClassifiedByTheirWords(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		want   Kind
	}{
		{429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`, Denied},
		{429, `{"error":{"code":"1113","message":"余额不足或无可用资源包,请充值。"}}`, Denied},
		{402, `{"error":{"message":"Insufficient Balance"}}`, Denied},
		{400, `{"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`, Denied},
		{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, Denied},
		{400, `{"error":{"code":"Arrearage","message":"Access denied"}}`, Denied},
		{200, `{"code":401,"msg":"token expired or incorrect","success":false}`, Denied},

		{429, `{"error":{"message":"Rate limit reached: image requests exceed 5 a minute; lower max_tokens"}}`, Busy},
		{429, `{"error":{"code":429,"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED"}}`, Busy},
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, Busy},
		{403, `{"message":"API rate limit exceeded for user"}`, Busy},
		{200, `{"error":{"code":502,"message":"Provider returned error"}}`, Busy},
		{200, `{"choices":[{"error":{"code":429,"message":"slow down"}}]}`, Busy},
		{500, `{"error":"model runner has unexpectedly stopped"}`, Busy},
		{503, `{"error":{"message":"Failed to process image: no worker is free"}}`, Busy},
		{503, `{"error":{"message":"The content filter is unavailable"}}`, Busy},

		{400, "{\"error\":{\"message\":\"messages[0]: unknown variant `image_url`, expected `text`\"}}", Misconfigured},
		{400, `{"error":{"message":"Invalid content type. image_url is only supported by certain models."}}`, Misconfigured},
		{400, `{"error":{"code":"invalid_image","message":"This model does not support image input."}}`, Misconfigured},
		{404, `{"error":{"message":"No endpoints found that support image input","code":404}}`, Misconfigured},
		{400, `{"code":20041,"message":"The model is not a VLM (Vision Language Model)."}`, Misconfigured},
		{500, `{"error":{"message":"image input is not supported - hint: you may need to provide the mmproj","type":"server_error"}}`, Misconfigured},
		{400, `{"error":{"code":"1210","message":"API 调用参数有误，请检查文档。"}}`, Misconfigured},
		{400, `{"error":{"message":"Unsupported parameter: 'max_tokens' is not supported with this model."}}`, Misconfigured},
		{400, `{"error":{"message":"Invalid image URL: only http and https are allowed","code":"invalid_image_url"}}`, Misconfigured},
		{400, `{"error":{"message":"Invalid image detail: original"}}`, Misconfigured},
		{422, `{"detail":[{"msg":"Input should be a valid string","input":[{"type":"image_url"},{"text":"flagged: too large"}]}]}`, Misconfigured},
		{404, `404 page not found`, Misconfigured},

		{400, `{"error":{"message":"You uploaded an unsupported image.","code":"image_parse_error"}}`, Rejected},
		{400, `{"error":{"message":"The image length and width do not meet the model restrictions."}}`, Rejected},
		{400, `{"error":{"code":"data_inspection_failed","message":"Input data may contain inappropriate content."}}`, Rejected},
		{400, `{"error":{"code":"1301","message":"系统检测到输入或生成内容可能包含不安全或敏感内容"}}`, Rejected},
		{400, `{"error":{"code":"1210","message":"图片输入格式/解析错误"}}`, Rejected},
		{400, `{"error":{"code":"InputImageSensitiveContentDetected","message":"The request failed"}}`, Rejected},
		{400, `{"error":{"message":"Content Exists Risk"}}`, Rejected},
		{400, `{"error":{"message":"Unsupported MIME type: image/gif"}}`, Rejected},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"Unable to process input image."}}}`, Rejected},
		{403, `{"error":{"code":403,"message":"Your input was flagged for violence"}}`, Rejected},
		{500, `{"error":"failed to process inputs: image: unknown format"}`, Rejected},
		{200, `{"status":"failed","error":{"code":"image_too_small","message":"Too few pixels"}}`, Rejected},
	} {
		if got := serviceError(test.status, nil, []byte(test.body)); got.Kind != test.want || strings.HasPrefix(got.Message.Text, "{") {
			t.Errorf("%d %s: got %v %q, want %v", test.status, test.body, got.Kind, got.Message.Text, test.want)
		}
	}
}

func TestLimitsAreNotTheImagesFault(t *testing.T) {
	for _, test := range []struct {
		status  int
		message string
		want    Limit
	}{
		{429, "Too many requests", Calls},
		{400, "您当前使用该API的并发数过高，请降低并发", Calls},
		{413, "", Bytes},
		{400, "messages.0.content.0.image.source.base64: image exceeds 5 MB maximum", Bytes},
		{400, "图片大小超过限制", Bytes},
		{400, "At least one of the image dimensions exceed max allowed size: 8000 pixels", Pixels},
		{400, "Trying to keep the first 5127 tokens when context the overflows", Pixels},
		{400, "request (583 tokens) exceeds the available context size (256 tokens)", Pixels},
		{400, "max_tokens must be in the range [1,1024]", Tokens},
		{400, "Input data may contain inappropriate content.", NoLimit},
	} {
		got := serviceError(test.status, nil, []byte(test.message))
		if got.Limit != test.want || (got.Kind == Rejected) != (test.want == NoLimit) {
			t.Errorf("%d %s: got %+v", test.status, test.message, got)
		}
	}
}

func TestWhatAFailureTeaches(t *testing.T) {
	for message, want := range map[string]Learnt{
		"max_tokens must be in the range [1,1024]":                            {MaxTokens: 1024},
		"max_tokens: 4096 > 2048, which is the maximum for claude-3-20240307": {MaxTokens: 2048},
		"max_tokens参数非法：限制数值范围[1,1024]":                                       {MaxTokens: 1024},
		"max_tokens is too large":                                             {MaxTokens: 2048},
		"'max_tokens' is not supported. Use 'max_completion_tokens' instead.": {CompletionTokens: true},
		"Unknown parameter: enable_thinking":                                  {NoThinkingSwitch: true},
		"max_tokens must be an integer":                                       {},
		"no such model":                                                       {},
	} {
		config := Config{API: "openai", BaseURL: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", Model: "qwen3.8-flash"}
		got, news := lesson(config, Request{MaxTokens: 4096}, serviceError(400, nil, []byte(message)))
		if got != want || news != (want != Learnt{}) {
			t.Errorf("%s: got %+v", message, got)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for _, test := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{header: http.Header{"Retry-After": {"1.5"}}, want: 1500 * time.Millisecond},
		{header: http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"250"}}, want: 250 * time.Millisecond},
		{header: http.Header{"Retry-After": {"1e30"}}, want: 24 * time.Hour},
		{header: http.Header{"Retry-After": {"-3"}}},
		{header: http.Header{"Retry-After": {"Mon, 02 Jan 2006 15:04:05 GMT"}}},
		{body: `{"error":{"details":[{"@type":"QuotaFailure"},{"@type":"RetryInfo","retryDelay":"34s"}]}}`, want: 34 * time.Second},
	} {
		if got := serviceError(429, test.header, []byte(test.body)).RetryAfter; got != test.want {
			t.Errorf("%v %s: got %v, want %v", test.header, test.body, got, test.want)
		}
	}
	inAnHour := http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}
	if got := retryAfter(inAnHour); got < 50*time.Minute || got > time.Hour {
		t.Errorf("a date an hour away gives %v", got)
	}
}
