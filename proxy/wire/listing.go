package wire

import (
	"bytes"
	"slices"
	"strings"
)

// Where model listings say what a model takes.
var (
	modalityLists = [][]string{
		{"input_modalities"},                 // DeepSeek, Codex
		{"architecture", "input_modalities"}, // OpenRouter
		{"modalities", "input"},              // models.dev and the gateways that copy it
	}
	visionFlags = [][]string{
		{"capabilities", "image_input", "supported"}, // Anthropic
		{"capabilities", "vision"},                   // LM Studio, Mistral
		{"capabilities", "supports", "vision"},       // Copilot
	}
)

// AdvertiseImages makes a model listing say that its text models take images,
// so that clients do not hold them back. It changes only fields that are there.
func AdvertiseImages(listing []byte, maxDepth int) []byte {
	root, err := parse(listing, maxDepth)
	if err != nil {
		return listing
	}
	models := slices.AppendSeq(slices.AppendSeq([]value{root}, root.all("data", items)), root.all("models", items))
	var edits []Edit
	for _, model := range models {
		for _, path := range modalityLists {
			list := model.get(path...)
			if inputs := list.texts(items); slices.Contains(inputs, "text") && !slices.Contains(inputs, "image") {
				edits = append(edits, insert(list.end()-1, []byte(`,"image"`)))
			}
		}
		for _, path := range visionFlags {
			if flag := model.get(path...); flag.json == "false" {
				edits = append(edits, replace(flag, []byte("true")))
			}
		}
		modality := model.get("architecture", "modality") // OpenRouter's older field
		if output, ok := strings.CutPrefix(modality.text(), "text->"); ok {
			edits = append(edits, replace(modality, encode("text+image->"+output)))
		}
	}
	return bytes.Join(Splice(listing, edits), nil)
}
