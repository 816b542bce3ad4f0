package describe

import (
	"context"
	"image"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// Task is a text that someone wants. With only an Image, it is the description that the proxy serves.
type Task struct {
	Image Image
	Redo  Redo
	// Question, if it has a Topic, is answered instead. Answers are stored apart from descriptions.
	Question

	rank int // among its request's images: the lowest starts first
	// history, if set, is its request's images, and position is its first place among them.
	history  *requestImages
	position int
}

// Redo says what to do about a description that there is already.
type Redo int

const (
	// Reuse serves a stand-in or a note at once, and tries for better in the background.
	Reuse Redo = iota
	// Improve waits for that try.
	Improve
	// Replace makes a new description, whatever there is.
	Replace
)

// Question is something to find out about an image, or about several together.
type Question struct {
	// Topic is equal for questions that have the same answer.
	Topic  string
	Others []Image
	// Crop, if set, is the part of each image to look at.
	Crop *picture.Region
	// ByOCR has the image's text read, and no model asked.
	ByOCR bool
	// Find names a thing to point at, in the place of Prompt. [Places] reads the answer.
	Find string
	// Positions lets the answer say where things are, in the original's pixels.
	Positions bool

	// Prompt must ask for the headings Summary and Text. So must TestPrompt, which
	// asks a test image for its text. Empty: Prompt does that itself.
	Prompt, TestPrompt string
	// Edit, if set, changes each well-formed reply.
	Edit  func(reply string) string
	Depth Depth
	// Whole sends a long image's tiles in one call, for a short answer that
	// needs them all. Otherwise each tile has a call and a budget of its own.
	Whole bool
	// Join merges the replies for the tiles. Nil: one after another, as prose.
	Join func(replies []string) string
}

func (t Task) images() []Image {
	return append([]Image{t.Image}, t.Others...)
}

// fence covers the task's images, and the document that they are a page of.
func (s *Session) fence(images ...Image) cache.Fence {
	ids := slices.Clone(s.documents)
	for _, image := range images {
		ids = append(ids, image.ID())
	}
	return s.view.Fence(ids...)
}

var kindsByWorth = []cache.Kind{cache.ByModel, cache.ByOCR, cache.Refusal}

// pick returns which of an image's texts does for a task, or the zero Text. For
// a description in auto mode that is the oldest by any model, so that it never
// depends on who is healthy now; failing that, the oldest by OCR. Otherwise it
// must be from a describer of the plan.
func (s *Session) pick(t Task, texts []cache.Text) cache.Text {
	byAnyone := t.Topic == "" && !s.Plan.Specified
	for _, kind := range kindsByWorth {
		for _, text := range texts {
			if text.Kind != kind || text.Topic != t.Topic || text.Digest != t.Image.Digest {
				continue
			}
			if d := text.Difference; d.Base != "" && s.caller.Owner != "" && d.Owner != s.caller.Owner {
				continue
			}
			if byAnyone && kind != cache.Refusal || !byAnyone && s.allows(text.Source) {
				return text
			}
		}
	}
	return cache.Text{}
}

func (s *Session) allows(source string) bool {
	return s.Plan.Includes(source) || s.Plan.OCR && source == s.ocrSource()
}

func (s *Session) ocrSource() string {
	return "ocr " + s.OCR.Name()
}

// file is an Image that has been loaded and found readable.
type file struct {
	id    string
	data  []byte
	size  string // for the frame
	isPDF bool
	info  picture.Info
	// area is the part of the original that is asked about. After crop, data holds only that.
	area image.Rectangle
	// base, if set, is what it may be read as a difference from.
	base *base
}

func (s *Session) open(source Image) (file, error) {
	data, err := source.Load()
	if err != nil {
		return file{}, err
	}
	f := file{id: source.ID(), data: data, isPDF: document.IsPDF(data)}
	if f.isPDF {
		return f, CheckSize(int64(len(data)), s.Limits.Bytes)
	}
	f.info, err = picture.Inspect(data, s.Limits)
	f.size, f.area = sizeOf(f.info), image.Rect(0, 0, f.info.Width, f.info.Height)
	return f, err
}

func (s *Session) openAll(t Task) ([]file, error) {
	var files []file
	for _, image := range t.images() {
		f, err := s.open(image)
		if err != nil {
			return nil, err
		}
		if f.isPDF && t.Topic != "" {
			return nil, ErrDocument
		}
		if t.Crop != nil {
			f.size += ", region " + t.Crop.String()
			f.area, err = t.Crop.In(f.area.Size())
			if err != nil {
				return nil, err
			}
		}
		files = append(files, f)
	}
	return files, nil
}

// crop cuts a region out of each file. They keep their ids.
func crop(ctx context.Context, files []file, region picture.Region) (err error) {
	for i := range files {
		files[i].data, err = picture.Crop(ctx, files[i].data, region)
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckSize refuses a file that is past the limit on files.
func CheckSize(size, limit int64) error {
	if limit == 0 || size <= limit {
		return nil
	}
	return &picture.UnreadableError{Reason: message.New("file_too_large", "the file is larger than %s; shrink or split it, or raise limits.file", humanize.IBytes(uint64(limit)))}
}
