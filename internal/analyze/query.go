package analyze

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// MaxInputs is how many files and ids one Query takes.
const MaxInputs = 8

// Input is a file to look at, or the id of one seen before.
type Input struct {
	// Name is the id when Data is nil. Otherwise it only labels errors.
	Name string
	Data []byte
}

// ReadInput reads the Data of an Input, and stops at once if it is past a limit.
func ReadInput(file io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	return data, cmp.Or(describe.CheckSize(int64(len(data)), limit), err)
}

// Query is a request to look at images. Its zero value asks what the proxy would serve.
type Query struct {
	Inputs       []Input        `json:"-"`
	Task         Task           `json:"task,omitempty"`
	Instructions string         `json:"question,omitempty"`
	Region       string         `json:"region,omitempty"`
	Depth        describe.Depth `json:"depth,omitempty"`
	Describer    string         `json:"describer,omitempty"`
	// Pages chooses a document's pages, as in "1-3,7".
	Pages string `json:"pages,omitempty"`
	// JSON asks for Evidence.
	JSON bool `json:"json,omitempty"`
	// SaveCrop has a crop saved as a file on this machine. Otherwise it only gets an id.
	SaveCrop bool `json:"saveCrop,omitempty"`
	// Progress, if set, is told of each finished page of a document.
	Progress func(done, total int) `json:"-"`

	region region
	pages  []int
}

// Check reports what is wrong with a query of so many inputs, before they are read.
func (q Query) Check(inputs int) error {
	_, err := q.checked(inputs)
	return err
}

func (q Query) checked(inputs int) (_ Query, err error) {
	q.Task, q.Instructions = cmp.Or(q.Task, Glance), strings.TrimSpace(q.Instructions)
	switch {
	case !slices.Contains(Tasks, q.Task):
		return q, fmt.Errorf("there is no task %q; choose one of %s", q.Task, strings.Join(Names(Tasks), ", "))
	case q.Depth != "" && !slices.Contains(describe.Depths, q.Depth):
		return q, fmt.Errorf("there is no depth %q; choose one of %s", q.Depth, strings.Join(Names(describe.Depths), ", "))
	case inputs == 0:
		return q, errors.New("there is no image to look at; give a file or an id")
	case inputs > MaxInputs:
		return q, fmt.Errorf("%d images are too many; give at most %d at a time", inputs, MaxInputs)
	case q.Task == Compare && inputs < 2:
		return q, message.Errorf("compare_needs_two", "compare needs a second image; give two or more")
	case q.Task == Diff && inputs != 2:
		return q, message.Errorf("diff_needs_two", "diff takes two images; give the earlier one and then the later one")
	case q.Task == Locate && q.Instructions == "":
		return q, message.Errorf("locate_needs_words", `locate needs to know what to find; give its text, or words such as "the gear icon", as the question`)
	case q.Task == Custom && q.Instructions == "":
		return q, message.Errorf("custom_needs_question", "the custom task needs a question; add one, or use glance")
	case q.Task == InRegion && strings.TrimSpace(q.Region) == "":
		return q, message.Errorf("region_needed", `the region task needs a region; give x,y,w,h in pixels or fractions, or words such as "top right"`)
	}
	q.region, err = parseRegion(q.Region)
	if err != nil {
		return q, err
	}
	if q.region.words != "" && q.Task.measures() && q.Task != Locate {
		return q, message.Errorf("region_needs_numbers", "%s needs the region as numbers or as a side, such as \"top right\"; use locate to find the box of %q", q.Task, q.region.words)
	}
	if q.Pages != "" && (q.Task == Diff || q.Task == Compare) {
		return q, describe.ErrDocument
	}
	q.pages, err = document.ParsePages(q.Pages)
	return q, err
}

// plain reports whether the query asks for the text that the proxy serves.
func (q Query) plain() bool {
	return q.Task == Glance && q.Instructions == "" && q.region == region{} && q.Depth == "" && q.Describer == "" && !q.JSON
}

// Names returns tasks or depths as plain strings.
func Names[T ~string](choices []T) []string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return names
}
