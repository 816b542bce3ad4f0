package backend

import (
	"cmp"
	"strings"
)

// tokenLimit is the most tokens that a reply may take.
func tokenLimit(config Config, wanted int) int {
	if strings.EqualFold(config.Model, "glm-4v-flash") {
		wanted = min(cmp.Or(wanted, defaultMaxTokens), 1024) // Zhipu answers 400 to more
	}
	return cmp.Or(config.MaxTokens, wanted, defaultMaxTokens)
}

// thinkingSwitch returns the fields that turn a model's thinking off or down.
func thinkingSwitch(Config) object { return nil }
