package opencode

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/agents/editor"
)

// catalog returns OpenCode's built-in providers, or at least those with some ids.
// OpenCode saves the catalog once it has fetched it, and until then only the program has it.
func (c Config) catalog(files *editor.Files, ids []string) map[string]gjson.Result {
	if saved := readJSON(c.Catalog); saved.Exists() {
		return saved.Map()
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return c.Asked[id] != nil })
	if len(ids) > 0 && files.InShell() {
		printed := listModels(ids)
		for _, id := range ids {
			c.Asked[id] = asCatalogEntry(id, printed)
		}
	}
	providers := map[string]gjson.Result{}
	for id, text := range c.Asked {
		providers[id] = gjson.ParseBytes(text)
	}
	return providers
}

// printedModel is one model in the output of "opencode models --verbose".
var printedModel = regexp.MustCompile(`(?ms)^\{\r?$.*?^\}`)

// listModels has OpenCode print the models of some providers. It runs in empty
// folders, so that it neither reads the user's settings nor writes to them.
func listModels(ids []string) []byte {
	scratch, err := os.MkdirTemp("", "dsh-vision-opencode-")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	providers := map[string]struct{}{}
	for _, id := range ids {
		providers[id] = struct{}{}
	}
	settings, _ := json.Marshal(map[string]any{"provider": providers}) // strings always encode
	cmd := exec.CommandContext(ctx, "opencode", "models", "--verbose")
	cmd.Dir, cmd.Env = scratch, slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "OPENCODE_") })
	cmd.Env = append(cmd.Env, "OPENCODE_CONFIG_CONTENT="+string(settings), "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true")
	for _, folder := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		cmd.Env = append(cmd.Env, "XDG_"+folder+"_HOME="+scratch)
	}
	printed, _ := cmd.Output() // without it the provider's address is not known, and setup says so
	return printed
}

// asCatalogEntry returns a provider as the saved catalog would have it, or null.
func asCatalogEntry(id string, printed []byte) json.RawMessage {
	var provider map[string]any
	models := map[string]any{}
	for _, text := range printedModel.FindAll(printed, -1) {
		model := gjson.ParseBytes(text)
		if model.Get("providerID").Str != id {
			continue
		}
		address, npm := model.Get("api.url").Str, model.Get("api.npm").Str
		models[model.Get("id").Str] = map[string]any{
			"provider":   map[string]string{"api": address, "npm": npm},
			"cost":       map[string]float64{"input": model.Get("cost.input").Num},
			"modalities": map[string][]string{"input": trueKeys(model.Get("capabilities.input")), "output": trueKeys(model.Get("capabilities.output"))},
		}
		provider = map[string]any{"api": address, "npm": npm, "models": models}
	}
	entry, _ := json.Marshal(provider) // strings and numbers from JSON
	return entry
}

func trueKeys(object gjson.Result) (keys []string) {
	object.ForEach(func(key, value gjson.Result) bool {
		if value.Bool() {
			keys = append(keys, key.Str)
		}
		return true
	})
	return keys
}
