package document

import (
	"fmt"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const filledField = "<</Subtype/Widget/FT/Tx/F 4/Rect[100 400 300 440]/AP<</N 4 0 R>>>>"

func numberedPages(count int) []byte {
	contents := make([]string, count)
	for i := range contents {
		contents[i] = testenv.PDFText(fmt.Sprint("page ", i+1))
	}
	return testenv.PDF(contents...)
}
