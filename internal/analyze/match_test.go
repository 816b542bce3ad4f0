package analyze

import (
	"image"
	"slices"
	"testing"

	"github.com/dsh-vision/dsh-vision/ocr"
)

func TestTextIsMatchedAsOCRReadsIt(t *testing.T) {
	var lines []ocr.Line
	for i, text := range []string{
		"Save changes first", "SAVE", "Save", "Unsaved", "Refund", "Refunc", "Row 4", "Plan B", "Order 1O42", "Total 12.50",
		"保存 设置", "请先保存再退出", "删除用尸", "添加用户组的说明", "Résumé", "+", "Sign-in",
	} {
		lines = append(lines, ocr.Line{Text: text, Box: image.Rect(0, 40*i, 100, 40*i+12)})
	}
	lines = append(lines,
		ocr.Line{Text: "Add to", Box: image.Rect(300, 0, 340, 12)}, ocr.Line{Text: "cart", Box: image.Rect(350, 0, 380, 12)},
		ocr.Line{Text: "See the Terms of", Box: image.Rect(300, 100, 400, 112)}, ocr.Line{Text: "Service today", Box: image.Rect(300, 118, 380, 130)})
	for wanted, want := range map[string][]string{
		"Save": {"Save", "SAVE", "Save"}, "Refund": {"Refund", "Refunc"}, "order 1042": {"Order 1O42"}, "resume": {"Résumé"}, "sign in": {"Sign-in"}, "+": {"+"},
		"保存设置": {"保存 设置"}, "保存": {"保存", "保存"}, "删除用户": {"删除用尸"},
		"Add to cart": {"Add to cart"}, "Terms of Service": {"Terms of Service"},
		"Row 5": nil, "Plan C": nil, "Order 1043": nil, "Total 1250": nil, "Sale": nil, "saved": {"SAVE", "Save", "Save"}, "保留": nil, "Refund on row 4": nil, "?": nil,
	} {
		var got []string
		for _, m := range findText(wanted, lines) {
			got = append(got, m.text())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", wanted, got, want)
		}
	}
}

func TestAWordForAControlIsNoMisreading(t *testing.T) {
	lines := []ocr.Line{{Text: "返回到项目首页", Box: image.Rect(0, 0, 100, 12)}, {Text: "New tab", Box: image.Rect(0, 40, 100, 52)}, {Text: "New", Box: image.Rect(0, 80, 100, 92)}}
	for instructions, want := range map[string]string{"返回到项目首页按钮": "返回到项目首页", "New tab": "New tab", "New button": "New"} {
		if _, got := findRequest(instructions, lines); len(got) == 0 || got[0].text() != want || got[0].edits > 0 {
			t.Errorf("%s: got %+v", instructions, got)
		}
	}
}

func TestRequestsAsAgentsWordThem(t *testing.T) {
	for instructions, want := range map[string]request{
		`the "Save changes" button`: {text: "Save changes"},
		"Click the Sign in link.":   {text: "Sign in"},
		`button labelled “Pay now”`: {text: "Pay now"},
		"Email input field":         {text: "Email", field: true},
		"the Remember me checkbox":  {text: "Remember me", checkbox: true},
		"点击“保存”按钮":                  {text: "保存"},
		"用户名输入框":                    {text: "用户名", field: true},
		"Inbox":                     {text: "Inbox"},
		"Refund button on the left": {text: "Refund button on the left"},
	} {
		if got := requestOf(instructions); got != want {
			t.Errorf("%s: got %+v", instructions, got)
		}
	}
}
