package document

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// mappedPDF returns a page of text whose font's Unicode map is mapping.
func mappedPDF(mapping func(code rune) rune, lines ...string) []byte {
	table := bytes.NewBufferString("1 begincodespacerange <00> <ff> endcodespacerange 94 beginbfchar\n")
	for code := '!'; code <= '~'; code++ {
		fmt.Fprintf(table, "<%02x> <%04x>\n", code, mapping(code))
	}
	// The second page's content, object 8, serves as the map. PDFium finds the objects that this moves.
	pdf := testenv.PDF(testenv.PDFText(lines...), table.String()+"endbfchar")
	return bytes.ReplaceAll(pdf, []byte("/Type/Font/Subtype/Type1/BaseFont/Helvetica"), []byte("/Subtype/Type1/BaseFont/Arial/ToUnicode 8 0 R"))
}

func TestAPageWhoseMapGivesGibberishIsLookedAt(t *testing.T) {
	prose := []string{"The quarterly report shows that revenue grew by twelve percent,", "while the cost of shipping fell for the third year in a row."}
	for name, mapping := range map[string]func(rune) rune{
		"glyph numbers":    func(code rune) rune { return max(code-29, '!') },
		"the next letter":  func(code rune) rune { return code + 1 },
		"shuffled letters": func(code rune) rune { return 'a' + code*7%26 },
		"signs":            func(code rune) rune { return '!' + code%15 },
		"accents":          func(code rune) rune { return 0xa1 + code*5%94 },
		"Cyrillic":         func(code rune) rune { return 0x410 + code*5%64 },
		"ideographs":       func(code rune) rune { return 0x4e00 + code*131 },
	} {
		page := mustCollect(t, mappedPDF(mapping, prose...), Options{Pages: []int{1}})[0]
		if page.Text != "" || page.Image == nil {
			t.Errorf("%s: served as %q", name, page.Text)
		}
	}
}

func TestOddButHonestTextIsKept(t *testing.T) {
	for _, line := range []string{
		"The quarterly report shows that revenue grew by twelve percent.",
		"MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj",
		"if [[ ${xs[@]} != *$y* ]]; then printf '%s' $y >&2; fi",
		"Contents ........ 1   Results ........ 12   -4.2% $1,300.50",
	} {
		page := mustCollect(t, mappedPDF(func(code rune) rune { return code }, line), Options{Pages: []int{1}})[0]
		if page.Text == "" || page.Image != nil {
			t.Errorf("%q was taken for gibberish", line)
		}
	}
	for _, text := range []string{
		"本季度报告显示，收入增长了百分之十二，运输成本连续第三年下降。",
		"本季度報告顯示，營業額增長了百分之十二，運輸成本連續第三年下降。",
		"四半期報告によると、売上は十二パーセント増加し、輸送費は三年連続で減少した。",
		"Báo cáo quý cho thấy doanh thu đã tăng mười hai phần trăm.",
		"Квартальный отчёт показывает, что выручка выросла.",
	} {
		if isJumble(text) {
			t.Errorf("%q was taken for gibberish", text)
		}
	}
}
