package wire

import (
	"bytes"
	"regexp"
)

// longDataURL is the size past which a data URL in text is a picture to look at,
// and no longer an icon that a model could be asked to copy.
const longDataURL = 16 << 10

const base64Mark = ";base64,"

var (
	// shownImage is how Markdown shows a data URL: inline, by reference, as HTML, or bare.
	shownImage = regexp.MustCompile(`(?i)(?:^|\s|：|\]\(<?|\]: *<|\bsrc=["']?)(data:image/[\w.+;=-]{1,60})$`)
	codeFence  = regexp.MustCompile("^\\s*(```+[^`]*|~~~+.*)$")

	// Claude Code, OpenCode and Cline put the files that they read into the user's text.
	fileOpening  = regexp.MustCompile(`^\s*(<(file|tool_res)|\[read_file for |Result of calling the Read tool)`)
	fileClosing  = regexp.MustCompile(`^\s*</(file|tool_res|system-reminder)`)
	numberedLine = regexp.MustCompile(`^\s*\d+(\t|→| ?\||: )`)
)

// searchProse finds the long data URLs in what a user or a model wrote. Code and quoted files stay.
func (r *Request) searchProse(text value) {
	if text.json != `""` || indexBase64(text.raw(), longDataURL-shortestImage) < 0 {
		return
	}
	inner := unquote(text)
	var fence []byte
	inFile, start := false, 0
	for line := range bytes.Lines(inner.body) {
		head := bytes.TrimRight(line[:min(len(line), 100)], " \r\n")
		switch marks := bytes.TrimSpace(head); {
		case fence != nil:
			if bytes.HasPrefix(marks, fence) && len(bytes.Trim(marks, "`~")) == 0 {
				fence = nil
			}
		case inFile:
			inFile = !fileClosing.Match(head)
		case fileOpening.Match(head):
			inFile = true
		case codeFence.Match(head):
			fence = marks[:len(marks)-len(bytes.TrimLeft(marks, "`~"))]
		case len(line) > longDataURL && !numberedLine.Match(head):
			r.searchLine(inner, start, start+len(line))
		}
		start += len(line)
	}
}

func (r *Request) searchLine(text *outline, start, end int) {
	line := text.body[start:end]
	backticks, lastBacktick := 0, bytes.LastIndexByte(line, '`')
	for at := 0; ; {
		gap := bytes.Index(line[at:], []byte(base64Mark))
		if gap < 0 {
			return
		}
		backticks += bytes.Count(line[at:at+gap], []byte("`"))
		mark := at + gap
		at = mark + len(base64Mark)
		at += base64Length(line[at:])
		inCode := backticks%2 == 1 && lastBacktick >= at
		if inCode || at-mark < longDataURL-shortestImage {
			continue
		}
		from := max(0, mark-100)
		if found := shownImage.FindSubmatchIndex(line[from:mark]); found != nil && at-from-found[2] > longDataURL {
			r.addSpan(text, start+from+found[2], start+at)
		}
	}
}

// addSpan adds an image that is a stretch of a string. Its text takes that stretch, and no more.
func (r *Request) addSpan(text *outline, start, end int) {
	r.add(&Media{Inline: text.body[start:end], asText: func(with string) []Edit {
		return []Edit{text.edit(start, end, []byte(with))}
	}})
}

var isBase64 = func() (set [256]bool) {
	for _, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_=" {
		set[c] = true
	}
	return set
}()

func base64Length(text []byte) int {
	for i, c := range text {
		if !isBase64[c] {
			return i
		}
	}
	return len(text)
}

// indexBase64 returns where a raw string first has a run of so many bytes that
// may be base64, escapes and all, or -1. It reads each stretch from its end, so
// of ordinary text it sees one word in each.
func indexBase64(raw []byte, length int) int {
	for start := 0; start+length <= len(raw); {
		at := start + length - 1
		for isBase64[raw[at]] || raw[at] == '\\' {
			if at == start {
				return start
			}
			at--
		}
		start = at + 1
	}
	return -1
}
