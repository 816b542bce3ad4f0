package tomledit

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// renderPairs writes a table's keys in order, a line each.
func renderPairs(table map[string]any) []string {
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).Encode(table) // a failure leaves text that load rejects
	return strings.Split(strings.TrimSpace(text.String()), "\n")
}

func render(value any) string {
	return strings.TrimPrefix(renderPairs(map[string]any{"v": value})[0], "v = ")
}

func renderKey(path []string) string {
	parts := make([]string, len(path))
	for i, key := range path {
		parts[i] = strings.TrimSuffix(renderPairs(map[string]any{key: 0})[0], " = 0")
	}
	return strings.Join(parts, ".")
}
