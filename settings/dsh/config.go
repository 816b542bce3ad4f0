package dsh

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/dsh-vision/dsh-vision/internal/yamledit"
)

// Adapter is one of DSH's two ways to reach a provider. Its value is both the
// key of its section in settings.yaml and the id of its row in a patch file.
type Adapter string

// The adapters, in the order in which DSH registers their providers.
const (
	DeepSeek Adapter = "llm-deepseek"
	PiAI     Adapter = "llm-pi-ai"
)

// Config is the parsed text of each of a home's ConfigFiles, by path. A file
// that does not exist is an empty document.
type Config struct {
	Home Home
	Docs map[string]*yamledit.Doc
}

// Load reads the files that configure DSH's providers.
func (h Home) Load() (Config, error) {
	config := Config{Home: h, Docs: map[string]*yamledit.Doc{}}
	for _, file := range h.ConfigFiles() {
		text, err := ReadFile(file)
		if err != nil {
			return Config{}, err
		}
		config.Docs[file], err = Parse(file, text)
		if err != nil {
			return Config{}, err
		}
	}
	return config, nil
}

// Parse reads a settings file or a patch file, which it tells apart by name.
func Parse(file string, text []byte) (*yamledit.Doc, error) {
	doc, err := yamledit.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	kind, shape := yaml.MappingNode, `sections such as "llm-deepseek:"`
	if IsPatchFile(file) {
		kind, shape = yaml.SequenceNode, `a list of rows such as "- id: llm-deepseek"`
	}
	if root := doc.Get(); root != nil && root.Kind != kind {
		return nil, fmt.Errorf("%s: line %d: the file must hold %s", file, root.Line, shape)
	}
	return doc, nil
}

// Section returns the path of an adapter's settings in a file, or nil if the
// file has none. Of several rows the last counts, since it replaces the others.
func Section(doc *yamledit.Doc, adapter Adapter) yamledit.Path {
	if doc.Get(string(adapter)) != nil {
		return yamledit.Path{string(adapter)}
	}
	for i, row := range slices.Backward(yamledit.Items(doc.Get())) {
		if adapter.owns(row) && yamledit.Get(row, "config") != nil {
			return yamledit.Path{i, "config"}
		}
	}
	return nil
}

func (a Adapter) owns(row *yaml.Node) bool {
	return yamledit.Text(row, "id") == string(a) && yamledit.Get(row, "insert") == nil
}

// layer is one file's settings for an adapter.
type layer struct {
	file     string
	settings *yaml.Node
}

// layers returns what a profile's adapter is configured by, weakest first, and
// whether the profile has that adapter at all. The home's row replaces the
// profile's, and settings.yaml is merged over what remains.
func (c Config) layers(profile string, adapter Adapter) (layers []layer, enabled bool) {
	enabled = true
	for _, file := range []string{profile, c.Home.PatchFile(), c.Home.SettingsFile()} {
		doc := c.Docs[file]
		if doc == nil {
			continue // a profile made since Load
		}
		for _, row := range yamledit.Items(doc.Get()) {
			if disabled := yamledit.Text(row, "disabled"); adapter.owns(row) && disabled != "" {
				enabled = disabled != "true"
			}
		}
		if path := Section(doc, adapter); path != nil {
			if IsPatchFile(file) {
				layers = nil
			}
			layers = append(layers, layer{file, doc.Get(path...)})
		}
	}
	return layers, enabled
}

// merge lays over on under as DSH does: mappings by key, anything else whole.
func merge(under, over *yaml.Node) *yaml.Node {
	if over == nil {
		return under
	}
	if under == nil || under.Kind != yaml.MappingNode || over.Kind != yaml.MappingNode {
		return over
	}
	merged := &yaml.Node{Kind: yaml.MappingNode}
	seen := map[string]bool{}
	for _, side := range []*yaml.Node{under, over} {
		for key := range yamledit.Fields(side) {
			if value := merge(yamledit.Get(under, key), yamledit.Get(over, key)); value != nil && !seen[key] {
				merged.Content = append(merged.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
			}
			seen[key] = true
		}
	}
	return merged
}
