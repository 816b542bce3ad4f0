package main

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// mostOfEach bounds what one screenshot adds to each figure, so that no page outweighs the rest.
const mostOfEach = 10

type scorer struct {
	binary, home, only string
	misses             bool
	// tallies has the hits and the tries, by figure and then by kind of screenshot.
	tallies map[string]map[string][2]int
}

type answer struct {
	Box   [4]int
	Boxes []struct {
		Label, Colour string
		Box           [4]int
	}
}

func score(folder, binary, only string, misses bool) error {
	home, err := os.MkdirTemp("", "point")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if err := os.WriteFile(filepath.Join(home, "settings.yaml"), []byte("describers: []\n"), 0o600); err != nil {
		return err
	}
	s := scorer{binary, home, only, misses, map[string]map[string][2]int{}}
	shots, _ := filepath.Glob(filepath.Join(folder, "*.png")) // the pattern is sound
	for _, shot := range shots {
		err := s.scoreShot(shot)
		if page, isFirst := strings.CutSuffix(shot, "-1x-light.png"); isFirst && err == nil && s.wants("diff") {
			err = s.scoreChanges(page)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", shot, err)
		}
	}
	for _, figure := range slices.Sorted(maps.Keys(s.tallies)) {
		fmt.Printf("%-34s", figure)
		for _, kind := range slices.Sorted(maps.Keys(s.tallies[figure])) {
			tally := s.tallies[figure][kind]
			fmt.Printf("  %s %5.1f%% of %-4d", kind, 100*float64(tally[0])/float64(tally[1]), tally[1])
		}
		fmt.Println()
	}
	return nil
}

func (s scorer) scoreShot(shot string) error {
	var want truth
	data, err := os.ReadFile(strings.TrimSuffix(shot, ".png") + ".json")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &want); err != nil {
		return err
	}
	name := strings.TrimSuffix(filepath.Base(shot), ".png")
	words := strings.Split(name, "-")
	kinds := []string{"all", strings.Join(words[len(words)-2:], " ")}
	if !s.wants("locate") {
		want.Controls = nil
	}
	if !s.wants("measure") {
		want.Boxes = nil
	}
	for _, control := range spread(want.Controls) {
		got, err := s.ask(shot, "--task", "locate", "--instructions", control.Text)
		if err != nil {
			return err
		}
		// Where a page has the same words several times, any of the best matches may be the control.
		hit := false
		for _, match := range got.Boxes {
			box := rectangle(match.Box)
			hit = hit || strings.EqualFold(match.Label, got.Boxes[0].Label) && box.Min.Add(box.Max).Div(2).In(rectangle(control.Box))
		}
		s.count("locate hits a text control", kinds, hit, name, control, got.Boxes)
	}
	for _, element := range spread(want.Boxes) {
		got, err := s.ask(shot, "--task", "measure", "--region", fmt.Sprintf("%d,%d px", element.Point[0], element.Point[1]))
		if err != nil {
			return err
		}
		a, b := rectangle(got.Box), rectangle(element.Box)
		near := a.In(b.Inset(-2)) && b.In(a.Inset(-2))
		s.count("a box is within 2 px", kinds, near, name, element, got.Box)
		if element.IsControl {
			s.count("a control's box is within 2 px", kinds, near, name, nil, nil)
		}
		if element.Colour != "" {
			s.count("an element's flat colour is exact", kinds, got.Boxes[0].Colour == element.Colour, name, element, got.Boxes[0])
		}
	}
	return nil
}

func (s scorer) wants(task string) bool { return s.only == "" || s.only == task }

// spread returns at most mostOfEach items, evenly from the first to the last.
func spread[T any](all []T) (some []T) {
	for i := range min(len(all), mostOfEach) {
		some = append(some, all[i*len(all)/min(len(all), mostOfEach)])
	}
	return some
}

func rectangle(box [4]int) image.Rectangle {
	return image.Rect(box[0], box[1], box[0]+box[2], box[1]+box[3])
}

func (s scorer) ask(shot string, flags ...string) (got answer, err error) {
	command := exec.Command(s.binary, slices.Concat([]string{"analyze", "--json", "--config", filepath.Join(s.home, "settings.yaml"), shot}, flags)...)
	command.Env = append(os.Environ(), "DSH_HOME="+s.home)
	output, err := command.Output()
	if err != nil {
		return got, fmt.Errorf("%v: %w", flags, err)
	}
	return got, json.Unmarshal(output, &got)
}

func (s scorer) count(figure string, kinds []string, hit bool, name string, want, got any) {
	if s.tallies[figure] == nil {
		s.tallies[figure] = map[string][2]int{}
	}
	for _, kind := range kinds {
		tally := s.tallies[figure][kind]
		if hit {
			tally[0]++
		}
		tally[1]++
		s.tallies[figure][kind] = tally
	}
	if !hit && s.misses && want != nil {
		fmt.Printf("%s: %s: want %v, got %v\n", name, figure, want, got)
	}
}
