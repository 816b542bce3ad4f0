package catalog

import (
	"regexp"
	"strings"
)

// APIs lists the protocols that a describer can speak.
var APIs = []string{"openai", "responses", "anthropic", "gemini", "ollama", "copilot", "antigravity"}

// CopilotKeyName names the GitHub token that `dsh-vision login copilot` saves.
const CopilotKeyName = "GITHUB_COPILOT_TOKEN"

// MaxTokens returns the longest reply that a model may be asked for, or zero if that is not known.
func MaxTokens(model string) int {
	if strings.EqualFold(model, "glm-4v-flash") {
		return 1024 // Zhipu answers 400 to more
	}
	return 0
}

// Concurrency returns how many calls a service's model takes at once, or zero if that is not known.
func Concurrency(service, model string) int {
	if service == "glm" && strings.HasSuffix(strings.ToLower(model), "-flash") {
		return 1 // the free ones, by their users' reports
	}
	return 0
}

// Coordinates is how a model was trained to say where something is.
type Coordinates int

const (
	// Thousandths are x and y from 0 to 1000, as Qwen3-VL, GLM, Doubao, DeepSeek and most others give them.
	Thousandths Coordinates = iota
	// ThousandthsYFirst are Gemini's.
	ThousandthsYFirst
	// Pixels are x and y in the image as it was sent.
	Pixels
)

// CoordinatesOf returns a model's own convention.
func CoordinatesOf(api, model string) Coordinates {
	switch {
	case regexp.MustCompile(`(?i)claude|gpt-|^o[134]|kimi|qwen-?2[._]?5|qwen-vl-(max|plus)`).MatchString(model):
		return Pixels
	case api == "gemini" || api == "antigravity" || regexp.MustCompile(`(?i)gemini|gemma`).MatchString(model):
		return ThousandthsYFirst
	}
	return Thousandths
}

const (
	gptWithoutSwitch  = `.*-(pro|chat)`
	gptWithoutThought = `gpt-5\.\d(-(mini|nano|luna|sol|terra))?$|gpt-6-(luna|sol)$|gpt-6\.1-terra$`
	gptWithThought    = `gpt-[5-9]|o[134]`
	geminiAtLowest    = `.*-(lite|image)`
	geminiWithLevels  = `gemini-([3-9]|(flash|pro)-latest)`
)

// thinkingSwitches is read in order. Each pattern matches the start of a model's
// name, and a row without a service is for any address.
var thinkingSwitches = []struct{ api, service, model, fields string }{
	{"openai", "glm", `glm-(4\.[56]|5)v`, `{"thinking": {"type": "disabled"}}`},
	{"openai", "glm", `glm-5\.3`, `{"reasoning_effort": "low"}`},
	{"openai", "doubao", `doubao-seed`, `{"thinking": {"type": "disabled"}}`},
	{"openai", "qwen", `qwen3(-vl-(plus|flash)|\.\d-(plus|flash|max|\d))`, `{"enable_thinking": false}`},
	{"openai", "siliconflow", `qwen/qwen3\.\d`, `{"enable_thinking": false}`},
	{"openai", "openrouter", `qwen/qwen3\.\d-(plus|flash|\d)`, `{"reasoning": {"enabled": false}}`},
	{"openai", "openrouter", `google/gemini-[3-9]`, `{"reasoning": {"effort": "low"}}`},
	{"openai", "gemini", geminiAtLowest, `{}`},
	{"openai", "gemini", `gemini-2\.5-(flash|pro)|` + geminiWithLevels, `{"reasoning_effort": "low"}`},
	{"openai", "openai", gptWithoutSwitch, `{}`},
	{"openai", "openai", gptWithoutThought, `{"reasoning_effort": "none"}`},
	{"openai", "openai", gptWithThought, `{"reasoning_effort": "low"}`},
	{"responses", "deepseek", ``, `{"reasoning": {"effort": "none"}}`}, // its other APIs take the preset's switch
	{"responses", "openai", gptWithoutSwitch, `{}`},
	{"responses", "openai", gptWithoutThought, `{"reasoning": {"effort": "none"}}`},
	{"responses", "openai", gptWithThought, `{"reasoning": {"effort": "low"}}`},
	{"anthropic", "anthropic", `claude-[a-z]+-[5-9]`, `{"output_config": {"effort": "low"}}`}, // earlier ones think only if asked
	{"gemini", "", geminiAtLowest, `{}`},
	{"gemini", "", `gemini-2\.5-flash`, `{"generationConfig": {"thinkingConfig": {"thinkingBudget": 0}}}`},
	{"gemini", "", `gemini-2\.5-pro`, `{"generationConfig": {"thinkingConfig": {"thinkingBudget": 128}}}`},
	{"gemini", "", geminiWithLevels, `{"generationConfig": {"thinkingConfig": {"thinkingLevel": "LOW"}}}`},
}

// ThinkingSwitch returns the JSON fields that turn a model's thinking off or
// down: it triples the wait and adds little to a description. A switch that a
// model lacks is a 400, so a model that is not known here gets none.
func ThinkingSwitch(api, baseURL, model string) string {
	service, _ := At(baseURL)
	for _, row := range thinkingSwitches {
		applies := row.api == api && (row.service == "" || row.service == service.Name)
		if applies && regexp.MustCompile(`(?i)^(?:`+row.model+`)`).MatchString(model) {
			return row.fields
		}
	}
	return `{}`
}
