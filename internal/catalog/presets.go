// Package catalog is what is known of each vision service and its models, as data.
package catalog

import (
	"net/url"
	"slices"
	"strings"
)

// Preset is what is known of a service. A zero limit is unknown or absent.
// Everything but Model holds for any of the service's models: what depends on
// the model is in models.go.
type Preset struct {
	Name           string
	Label          string
	API            string
	BaseURL        string
	OtherHosts     []string // the same service for another region, where the key is another
	Model          string   // empty: the user has to name one
	APIKeyEnv      string   // empty: the service needs no key
	MaxTokensField string
	LongEdge       int // pixels, where the service shrinks to less than the usual size
	ImageBytes     int // of one image, before base64
	ImagesPerCall  int
	MIMETypes      []string
	Body           map[string]any
}

// GeminiURL is the address of Google's own service.
const GeminiURL = "https://generativelanguage.googleapis.com"

const jpeg, png, gif, webp = "image/jpeg", "image/png", "image/gif", "image/webp"

// Presets lists the known services. Nobody may change it.
var Presets = []Preset{
	{
		Name: "deepseek", Label: "DeepSeek", API: "openai", BaseURL: "https://api.deepseek.com",
		Model: "deepseek-flash", APIKeyEnv: "DEEPSEEK_API_KEY",
		MIMETypes: []string{jpeg, png, gif, webp},
		Body:      map[string]any{"thinking": map[string]any{"type": "disabled"}},
	},
	{
		Name: "glm", Label: "Zhipu GLM", API: "openai", BaseURL: "https://open.bigmodel.cn/api/paas/v4",
		OtherHosts: []string{"api.z.ai"}, Model: "glm-4.6v-flash", APIKeyEnv: "ZHIPUAI_API_KEY",
		ImageBytes: 5_000_000, ImagesPerCall: 1, MIMETypes: []string{jpeg, png},
	},
	{
		Name: "qwen", Label: "Qwen (Alibaba Model Studio)", API: "openai", BaseURL: "https://dashscope.aliyuncs.com/compatible-mode/v1",
		OtherHosts: []string{"dashscope-intl.aliyuncs.com", "dashscope-us.aliyuncs.com"},
		Model:      "qwen3.8-flash", APIKeyEnv: "DASHSCOPE_API_KEY",
		ImageBytes: 7_000_000, MIMETypes: []string{jpeg, png, webp},
	},
	{
		Name: "doubao", Label: "Doubao (Volcengine Ark)", API: "openai", BaseURL: "https://ark.cn-beijing.volces.com/api/v3",
		Model: "doubao-seed-2-0-lite-260428", APIKeyEnv: "ARK_API_KEY",
		ImageBytes: 10_000_000, MIMETypes: []string{jpeg, png, gif, webp},
	},
	{
		Name: "siliconflow", Label: "SiliconFlow", API: "openai", BaseURL: "https://api.siliconflow.cn/v1",
		OtherHosts: []string{"api.siliconflow.com"}, Model: "Qwen/Qwen3-VL-32B-Instruct", APIKeyEnv: "SILICONFLOW_API_KEY",
		MIMETypes: []string{jpeg, png, webp},
	},
	{
		Name: "openrouter", Label: "OpenRouter", API: "openai", BaseURL: "https://openrouter.ai/api/v1",
		Model: "qwen/qwen3.8-flash", APIKeyEnv: "OPENROUTER_API_KEY",
		MIMETypes: []string{jpeg, png, webp},
	},
	{
		Name: "openai", Label: "OpenAI", API: "openai", BaseURL: "https://api.openai.com/v1",
		Model: "gpt-6-luna", APIKeyEnv: "OPENAI_API_KEY", MaxTokensField: "max_completion_tokens",
		ImageBytes: 20_000_000, MIMETypes: []string{jpeg, png, webp},
	},
	{
		Name: "anthropic", Label: "Anthropic", API: "anthropic", BaseURL: "https://api.anthropic.com",
		Model: "claude-haiku-5-5", APIKeyEnv: "ANTHROPIC_API_KEY",
		LongEdge: 1568, ImageBytes: 3_750_000, ImagesPerCall: 20, MIMETypes: []string{jpeg, png, gif, webp},
	},
	{
		Name: "gemini", Label: "Google Gemini", API: "gemini", BaseURL: GeminiURL,
		Model: "gemini-3.8-flash", APIKeyEnv: "GEMINI_API_KEY",
		ImageBytes: 14_000_000, MIMETypes: []string{jpeg, png, webp},
	},
	{
		Name: "lmstudio", Label: "LM Studio", API: "openai", BaseURL: "http://127.0.0.1:1234/v1",
		MIMETypes: []string{jpeg, png},
	},
}

// Named returns the preset of a name.
func Named(name string) (Preset, bool) {
	return find(func(p Preset) bool { return p.Name == name })
}

// At returns the preset of the service at an address.
func At(baseURL string) (Preset, bool) {
	host := hostOf(baseURL)
	if p, ok := find(func(p Preset) bool { return slices.Contains(p.OtherHosts, host) }); ok {
		p.BaseURL, p.APIKeyEnv = strings.Replace(p.BaseURL, hostOf(p.BaseURL), host, 1), ""
		return p, true
	}
	return find(func(p Preset) bool { return hostOf(p.BaseURL) == host })
}

func find(match func(Preset) bool) (Preset, bool) {
	i := slices.IndexFunc(Presets, match)
	if i < 0 {
		return Preset{}, false
	}
	return Presets[i], true
}

func hostOf(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Host), ":443")
	if port, found := strings.CutPrefix(host, "localhost:"); found {
		return "127.0.0.1:" + port
	}
	return host
}
