package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A sample is an image with either its whole text or some key strings from it.
type sample struct {
	name, image, truth string
	Kind               string   `json:"kind"`
	Keys               []string `json:"keys"`
}

// samplesIn returns a folder's images, in the order of their names.
func samplesIn(folder string) (samples []sample, _ error) {
	var labelled map[string]sample
	if data, err := os.ReadFile(filepath.Join(folder, "keys.json")); err == nil {
		if err := json.Unmarshal(data, &labelled); err != nil {
			return nil, fmt.Errorf("keys.json: %w", err)
		}
	}
	images, _ := filepath.Glob(filepath.Join(folder, "*.[pj][np]g"))
	for _, image := range images {
		stem := strings.TrimSuffix(image, filepath.Ext(image))
		name := filepath.Base(stem)
		s, ok := labelled[name]
		if !ok {
			truth, err := os.ReadFile(stem + ".txt")
			if err != nil {
				return nil, err
			}
			s.truth, s.Kind = string(truth), strings.TrimRight(name, "-0123456789")
		}
		s.name, s.image = name, image
		samples = append(samples, s)
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("no images in %q; make some with go run ./bench/ocr/render", folder)
	}
	return samples, nil
}
