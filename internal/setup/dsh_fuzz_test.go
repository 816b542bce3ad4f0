package setup

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/yamledit/yamltest"
)

type object = map[string]any

func randomProvider(random *rand.Rand, inputKey string) object {
	var models []any
	for i := range 1 + random.IntN(3) {
		model := object{"id": fmt.Sprint("model-", i)}
		if input := [][]any{nil, nil, {"text"}, {"text", "image"}}[random.IntN(4)]; input != nil {
			model[inputKey] = input
		}
		if random.IntN(3) == 0 {
			model["name"] = "模型 one"
		}
		models = append(models, model)
	}
	return object{"baseURL": []string{"https://a.test/v1", "https://b.test/"}[random.IntN(2)], "models": models}
}

func randomSections(random *rand.Rand) object {
	providers := object{}
	for _, name := range []string{"one", "two words", "default"}[:1+random.IntN(3)] {
		provider := randomProvider(random, "input")
		provider["api"] = "openai-completions"
		providers[name] = provider
	}
	// The bystander often comes out as an alias of what setup must change.
	return object{
		"llm-deepseek": randomProvider(random, "inputModalities"),
		"llm-pi-ai":    object{"providers": providers},
		[]string{"before", "other"}[random.IntN(2)]: object{"bystander": providers["one"]},
	}
}

// withoutOurs drops the keys that setup may set from the adapters' sections.
func withoutOurs(value any, inside bool) any {
	switch value := value.(type) {
	case object:
		rest := object{}
		id, _ := value["id"].(string)
		for key, inner := range value {
			ours := slices.Contains([]string{"baseURL", "input", "inputModalities", "imagePixelBudget", "imageMaxBytes", "requestImageMaxBytes"}, key)
			if !inside || !ours {
				rest[key] = withoutOurs(inner, inside || strings.HasPrefix(key, "llm-") || strings.HasPrefix(id, "llm-"))
			}
		}
		return rest
	case []any:
		var rest []any
		for _, item := range value {
			rest = append(rest, withoutOurs(item, inside))
		}
		return rest
	}
	return value
}

// FuzzSetupThenUndo runs on homes saved in every style of YAML.
func FuzzSetupThenUndo(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		sections := randomSections(random)
		version, file, value := "0.1.1-rc.2", dshSettings, any(sections)
		if random.IntN(2) == 0 {
			var rows []any
			for _, id := range []string{"before", "llm-deepseek", "llm-pi-ai", "other"} {
				rows = append(rows, object{"id": id, "config": sections[id]})
			}
			version, file, value = "0.1.7-rc.2", webPatch, rows
		}
		before := files{
			file: string(yamltest.Write(random, value)),
			"profiles/node_modules/@deepseek-ai/dsh/package.json": fmt.Sprintf(`{"version": %q}`, version),
		}
		h := newHome(t, version, before)
		providers := h.connection().Providers

		for _, outcome := range h.setUp().Providers {
			if outcome.Obstacle != nil {
				t.Fatalf("%s: %s\n%s", outcome.Provider, outcome.Obstacle, before[file])
			}
		}
		h.same(withoutOurs(value, false), withoutOurs(h.value(file), false))
		declared, err := h.Providers()
		h.must(err)
		for _, provider := range declared {
			for _, model := range provider.Models {
				h.same(true, model.Sees)
			}
		}
		h.same(providers, h.connection().Providers)
		h.undo()
		h.same(before, h.all())

		// Touched since, the file must be undone change by change.
		h.setUp()
		h.write(file, h.read(file)+"\n# touched\n")
		h.undo()
		h.same(value, h.value(file))
		h.holds(file, "# touched")
	})
}
