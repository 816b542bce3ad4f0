package testenv

import (
	"bytes"
	"fmt"
	"strings"
)

// PDF writes a US Letter PDF with a page for each content stream. The streams
// can use the font /F, the grey image /Photo and the blend mode /Darken.
func PDF(contents ...string) []byte { return AnnotatedPDF("", contents...) }

// AnnotatedPDF is PDF with annotations on each page. Object 4 is an appearance for them.
func AnnotatedPDF(annotations string, contents ...string) []byte {
	stream := func(dictionary, data string) string {
		return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", dictionary, len(data), data)
	}
	const font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"", // the page tree
		stream("/Subtype/Image/Width 2/Height 2/ColorSpace/DeviceGray/BitsPerComponent 8", "\x20\x80\x80\xe0"),
		stream("/Subtype/Form/BBox[0 0 200 40]/Resources<<"+font+">>", "BT /F 12 Tf 4 14 Td (A filled field) Tj ET"),
		stream("/Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</Photo 3 0 R>>>>", "/Photo Do"),
	}
	var kids []string
	for _, content := range contents {
		objects = append(objects, stream("", content), fmt.Sprintf(
			"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<<%s/XObject<</Photo 3 0 R/Group 5 0 R>>/ExtGState<</Darken<</BM/Darken>>>>>>/Annots[%s]/Contents %d 0 R>>",
			font, annotations, len(objects)+1))
		kids = append(kids, fmt.Sprintf("%d 0 R", len(objects)))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(kids), strings.Join(kids, " "))

	file, offsets := bytes.NewBufferString("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		offsets += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file.Bytes(), "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, offsets, file.Len())
}

// PDFText is a content stream that shows lines of ASCII text.
func PDFText(lines ...string) string {
	return "BT /F 11 Tf 14 TL 72 720 Td (" + strings.Join(lines, ") Tj T* (") + ") Tj ET\n"
}
