package backend

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// tokenLimit is the most tokens that a reply may take.
func tokenLimit(config Config, wanted int) int {
	wanted = cmp.Or(wanted, defaultMaxTokens)
	if strings.EqualFold(config.Model, "glm-4v-flash") {
		wanted = min(wanted, 1024) // Zhipu answers 400 to more
	}
	return cmp.Or(config.MaxTokens, wanted)
}

// thinkingSwitch returns the fields that turn a model's thinking off or down:
// it triples the wait and adds little to a description. A switch that a model
// lacks is a 400, so models that are not known here get none.
func thinkingSwitch(config Config) object {
	if setsThinking(config.Body) {
		return nil
	}
	is := func(pattern string) bool {
		return regexp.MustCompile(`(?i)^(?:` + pattern + `)`).MatchString(config.Model)
	}
	service, _ := PresetFor(config.BaseURL)
	switch config.API {
	case "openai":
		return chatThinkingSwitch(service.Name, is)
	case "responses":
		if service.Name == "deepseek" { // its other APIs take the preset's switch
			return object{"reasoning": object{"effort": "none"}}
		}
		if effort := openAIEffort(is); service.Name == "openai" && effort != "" {
			return object{"reasoning": object{"effort": effort}}
		}
	case "anthropic": // earlier models think only when asked to
		if service.Name == "anthropic" && is(`claude-[a-z]+-[5-9]`) {
			return object{"output_config": object{"effort": "low"}}
		}
	case "gemini":
		if thinking := geminiThinking(is); thinking != nil {
			return object{"generationConfig": object{"thinkingConfig": thinking}}
		}
	}
	return nil
}

func chatThinkingSwitch(service string, is func(pattern string) bool) object {
	switch {
	case service == "glm" && is(`glm-(4\.[56]|5)v`), service == "doubao" && is(`doubao-seed`):
		return object{"thinking": object{"type": "disabled"}}
	case service == "glm" && is(`glm-5\.3`), service == "gemini" && geminiThinking(is) != nil:
		return object{"reasoning_effort": "low"}
	case service == "qwen" && is(`qwen3(-vl-(plus|flash)|\.\d-(plus|flash|max|\d))`), service == "siliconflow" && is(`qwen/qwen3\.\d`):
		return object{"enable_thinking": false}
	case service == "openrouter" && is(`qwen/qwen3\.\d-(plus|flash|\d)`):
		return object{"reasoning": object{"enabled": false}}
	case service == "openrouter" && is(`google/gemini-[3-9]`):
		return object{"reasoning": object{"effort": "low"}}
	case service == "openai" && openAIEffort(is) != "":
		return object{"reasoning_effort": openAIEffort(is)}
	}
	return nil
}

func openAIEffort(is func(pattern string) bool) string {
	switch {
	case is(`.*-(pro|chat)`):
		return ""
	case is(`gpt-5\.\d(-(mini|nano|luna|sol|terra))?$|gpt-6-(luna|sol)$|gpt-6\.1-terra$`):
		return "none"
	case is(`gpt-[5-9]|o[134]`):
		return "low"
	}
	return ""
}

func geminiThinking(is func(pattern string) bool) object {
	switch {
	case is(`.*-(lite|image)`): // already at their lowest, or without the switch
		return nil
	case is(`gemini-2\.5-flash`):
		return object{"thinkingBudget": 0}
	case is(`gemini-2\.5-pro`):
		return object{"thinkingBudget": 128}
	case is(`gemini-([3-9]|(flash|pro)-latest)`):
		return object{"thinkingLevel": "LOW"}
	}
	return nil
}

// setsThinking reports whether the user has chosen. Services refuse two
// switches at once, so ours must then stay out.
func setsThinking(body object) bool {
	if generation, ok := body["generationConfig"].(object); ok {
		body = generation
	}
	return slices.ContainsFunc([]string{"thinking", "enable_thinking", "reasoning", "reasoning_effort", "output_config", "thinkingConfig"},
		func(name string) bool { _, set := body[name]; return set })
}
