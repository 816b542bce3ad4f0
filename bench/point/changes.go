package main

import (
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// scoreChanges has diff compare a page at density 1 with its edited self, in several forms.
func (s scorer) scoreChanges(page string) error {
	var edits [][4]int
	data, err := os.ReadFile(page + "-1x.edits")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &edits); err != nil {
		return err
	}
	before, after := page+"-1x-light.png", page+"-1x.edited"
	for _, form := range []struct {
		name, after string
		qualities   [2]int // of JPEG; zero: PNG
	}{
		{"PNG", after, [2]int{}}, {"JPEG-80", after, [2]int{80, 80}}, {"PNG/JPEG-75", after, [2]int{0, 75}},
		{"JPEG-90/50", after, [2]int{90, 50}}, {"1x/2x", page + "-2x.edited", [2]int{}},
	} {
		files := []string{before, form.after}
		for i, quality := range form.qualities {
			if quality > 0 {
				copied := filepath.Join(s.home, fmt.Sprint(i, ".jpg"))
				if err := saveAsJPEG(copied, files[i], quality); err != nil {
					return err
				}
				files[i] = copied
			}
		}
		got, err := s.ask(files[0], files[1], "--task", "diff")
		if err != nil {
			return err
		}
		var boxes []image.Rectangle
		for _, change := range got.Boxes {
			boxes = append(boxes, rectangle(change.Box))
		}
		name := strings.ReplaceAll(filepath.Base(page), "-", " ") + " " + form.name
		for _, edit := range edits {
			s.count("diff finds an edit", []string{form.name}, slices.ContainsFunc(boxes, rectangle(edit).Overlaps), name, edit, boxes)
		}
		others := slices.DeleteFunc(boxes, func(box image.Rectangle) bool {
			return slices.ContainsFunc(edits, func(edit [4]int) bool { return rectangle(edit).Inset(-8).Overlaps(box) })
		})
		s.count("diff finds nothing else", []string{form.name}, len(others) == 0, name, len(others), others[:min(len(others), 5)])
	}
	return nil
}

func saveAsJPEG(to, from string, quality int) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	img, err := png.Decode(source)
	if err != nil {
		return err
	}
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	defer copied.Close()
	return jpeg.Encode(copied, img, &jpeg.Options{Quality: quality})
}
