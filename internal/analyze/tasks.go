package analyze

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
)

// Task is what to do with an image.
type Task string

// The tasks that the code tells apart.
const (
	Glance   Task = "glance"
	ReadText Task = "ocr"
	InRegion Task = "region"
	Compare  Task = "compare"
	Custom   Task = "custom"
	Locate   Task = "locate"
	Measure  Task = "measure"
	Diff     Task = "diff"
	Crop     Task = "crop"
)

// Tasks lists every task.
var Tasks = []Task{Glance, ReadText, InRegion, Compare, Custom, Locate, Measure, Diff, Crop, "slide_review", "figure_semantics", "caption_grounding", "flowchart_extract"}

// measures reports whether a task works from the pixels, and gives boxes or a file.
func (t Task) measures() bool {
	return t == Locate || t == Measure || t == Diff || t == Crop
}

var taskPrompts = map[Task]string{
	ReadText:            `Transcribe all the text, pane by pane in reading order, and write nothing else. Put code, logs and terminal output in fenced blocks, with their line breaks and indentation. Write tables as Markdown tables. If there is no text, write [no text].`,
	Compare:             `Compare the images. Begin with one line that says what they are and how they differ most. Then list every difference, most important first: where it is, and what each image has there, with changed text and numbers quoted exactly. Include changes of position, size, colour and state. End with what is the same. If you find no difference, say so.`,
	"slide_review":      `Review this slide. Begin with one line that gives its message. Transcribe its text and say what its figures show. Then list its faults, worst first, each with its place and a fix: text that overflows, overlaps or is too small; weak contrast; misalignment; clutter; typos; numbers or claims that disagree; a title that does not match the content. If it has none, say so.`,
	"figure_semantics":  `Explain this figure. Begin with one line that gives its finding. Then give its type, title and panels; each axis with its unit, range and scale; each series and how it is marked; the values, exact where they are printed and marked as estimates where you read them off an axis; trends, crossings, outliers and error bars; and what the figure does not support.`,
	"caption_grounding": `Check a caption against the image: the one given below, or else the one in the image itself. Begin with a one-line verdict. Then take the caption's claims one at a time, mark each as supported, contradicted or not visible, and point to the evidence. End with anything important that the caption leaves out.`,
	"flowchart_extract": `Extract this diagram. Begin with one line that says what it shows. List the nodes (a short id, the exact label, the shape, and any group or lane), then the edges (from, to, and the exact label), following each arrow to its head. Then give the same graph as a fenced mermaid flowchart, with every label in double quotes. End with any link whose ends or direction are unclear.`,
}

const answerTask = `Answer the request below from the image alone. Give the answer first, then the evidence for it: the exact text and where it is. If the image does not settle it, say what is missing.`

const evidenceFormat = `Reply with one JSON object and nothing else. Its members:
"summary": one line.
"text": the image's text that bears on the task, verbatim, as one string.
"layout": up to 8 strings, each a region and what it holds.
"entities": up to 8 strings, the things that matter most, such as files, errors, controls, series or nodes.
"relations": up to 8 strings, each of the form "A -> B: how".
"uncertainty": up to 8 strings, for what is cut off, blurred or ambiguous.
"answer": your whole response to the task above, as one string.`

// prompt words a query for the describer.
func (q Query) prompt() string {
	task, ok := taskPrompts[q.Task]
	switch {
	case ok:
	case q.Instructions != "":
		task = answerTask
	default:
		task = describe.DescribePrompt
	}
	sections := []string{task}
	if q.region.box != nil {
		sections = append(sections, "What you see is a part of a larger picture, cut out at full resolution. Text may be cut at its edges.")
	}
	if q.region.words != "" {
		sections = append(sections, fmt.Sprintf("Attend only to this part of the image, and say so if it is not there: %s", q.region.words))
	}
	if q.Instructions != "" {
		sections = append(sections, "The request:\n"+q.Instructions)
	}
	if q.JSON {
		sections = append(sections, evidenceFormat)
	}
	return strings.Join(sections, "\n\n")
}

const (
	answerForm = `Lay your reply out under these three headings, whatever is said above of its form.
Summary: one line, with the answer or the main finding.
Text: the text in the image that bears on it, verbatim.
Meaning: the rest of what is asked for, if there is more.`
	transcriptForm = `Lay your reply out under these two headings, whatever is said above of its form.
Summary: one line that says what the image is.
Text: the transcription.`
)

var beforeTranscript = regexp.MustCompile(`(?is)^.*?\n[^\p{L}\n]*text[*_ \t]*(?:[:：][*_]*[ \t]?\n?|\n)`)

// askForForm has a question ask for the headings by which a reply is told from a notice or a refusal.
func (q Query) askForForm(question *describe.Question) {
	question.TestPrompt = Query{Task: Custom, Instructions: "What does the text in this image say?", JSON: q.JSON}.prompt()
	form := answerForm
	switch {
	case q.JSON:
		question.Join = joinEvidence
		return
	case strings.HasPrefix(question.Prompt, describe.DescribePrompt):
		question.TestPrompt = describe.DescribePrompt
		return
	case q.Task == ReadText:
		form = transcriptForm
		question.Edit = func(reply string) string { return cmp.Or(beforeTranscript.ReplaceAllString(reply, ""), reply) }
	}
	question.Prompt += "\n\n" + form
	question.TestPrompt += "\n\n" + form
}
