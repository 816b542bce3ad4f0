package describe

import (
	"fmt"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// layout is how the files that a describer is sent are explained, to it and to the reader of its replies.
type layout struct {
	// whole is what they make up, and part is what each is called.
	whole, part string
	// legend is what else a describer must know.
	legend string
	// lastLeads is true if the last part has the main point.
	lastLeads bool
}

func layoutOf(arrangement picture.Layout, paged bool) layout {
	switch {
	case arrangement == picture.LeftToRight:
		return layout{whole: "a capture of several screens", part: "screen", legend: "The screens go from left to right."}
	case arrangement == picture.WholeThenParts:
		return layout{whole: "a wide image", part: "view", legend: "The first view shows all of it. The others enlarge it, from left to right."}
	case arrangement == picture.Wrapped:
		return layout{whole: "a wide image", part: "part", legend: "To keep the image legible, each long row goes on below itself, indented, and a " +
			"magenta line ends it. Give each row whole, on one line, and say nothing of the wrapping or those lines."}
	case arrangement == picture.Frames && paged:
		return layout{whole: "a file of several pages", part: "part"}
	case arrangement == picture.Frames:
		return layout{whole: "an animation", part: "frame", legend: "Only distinct frames are given, and the last is how it ends.", lastLeads: true}
	}
	return layout{whole: "a long image", part: "part"}
}

func (l layout) ofAll() string {
	return strings.TrimSpace(fmt.Sprintf("The attached images are consecutive %ss of %s, in order. %s", l.part, l.whole, l.legend))
}

func (l layout) ofPart(index, count int) string {
	return strings.TrimSpace(fmt.Sprintf("This is %s %d of %d of %s. The others are read separately. %s", l.part, index+1, count, l.whole, l.legend))
}

// join puts the replies for the parts one after another, under one summary.
func (l layout) join(replies []string) string {
	lead := replies[0]
	if l.lastLeads {
		lead = replies[len(replies)-1]
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Summary: %s (%s, read in %d %ss)", SummaryOf(lead), l.whole, len(replies), l.part)
	for i, reply := range replies {
		fmt.Fprintf(&text, "\n\n## %s %d of %d\n%s", strings.ToUpper(l.part[:1])+l.part[1:], i+1, len(replies), reply)
	}
	return text.String()
}

// sizeOf is a picture's size for its frame, which tells of any pages that are not read.
func sizeOf(info picture.Info) string {
	size := fmt.Sprintf("%dx%d", info.Width, info.Height)
	switch {
	case info.Frames == 0:
		return size
	case !info.Paged:
		return fmt.Sprintf("%s, an animation of %d frames", size, info.Frames)
	case info.Shown < info.Frames:
		return fmt.Sprintf("%s, only the first %d of %d pages", size, info.Shown, info.Frames)
	}
	return fmt.Sprintf("%s, %d pages", size, info.Frames)
}

// withUndrawnText adds to a description the text of an SVG that its picture lacks.
func withUndrawnText(description string, f file) string {
	if undrawn := picture.UndrawnText(f.data); undrawn != "" {
		return description + "\n\nText in the file that could not be drawn:\n" + undrawn
	}
	return description
}
