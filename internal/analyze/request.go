package analyze

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dsh-vision/dsh-vision/ocr"
)

// request is what someone wants found, less the words that only say that it is a control.
type request struct {
	text            string
	field, checkbox bool
}

// findRequest looks for some words as they are, and else for the label that they name.
func findRequest(instructions string, lines []ocr.Line) (request, []match) {
	asGiven := findText(instructions, lines)
	if len(asGiven) > 0 && asGiven[0].edits == 0 {
		return request{text: instructions}, asGiven
	}
	named := requestOf(instructions)
	if found := findText(named.text, lines); len(found) > 0 && (len(asGiven) == 0 || found[0].edits < asGiven[0].edits) {
		return named, found
	}
	return request{text: instructions}, asGiven
}

const (
	verb       = `(?:(?:click|press|tap|find|locate|where is|where's)(?: on)? |点击|找到)?(?:the )?`
	kindBefore = `(?:(button|link|tab|text|field|input|checkbox)(?: (?:labell?ed|named|called|that says|saying))? ["'“‘])?`
	quoted     = `["'“‘「]?(.+?)["'”’」]?\s*`
	kindAfter  = `(\b(?:button|link|tab|menu item|menu|option|label|heading|text|(?:text |input )?(?:field|box)|input|dropdown|checkbox|radio button|switch|toggle)|` +
		`按钮|链接|标签页?|菜单项?|选项|文字|输入框|文本框|下拉框|复选框|单选框|开关)?`
)

var wording = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^` + verb + kindBefore + quoted + kindAfter + `[?？.。]?$`)
})

func requestOf(instructions string) request {
	parts := wording().FindStringSubmatch(strings.Join(strings.Fields(instructions), " "))
	if parts == nil {
		return request{text: instructions}
	}
	kind := strings.ToLower(parts[1] + parts[3])
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(kind, word) })
	}
	checkbox := has("checkbox", "radio", "switch", "toggle", "选框", "开关")
	return request{text: parts[2], checkbox: checkbox, field: !checkbox && has("field", "box", "input", "dropdown", "框")}
}
