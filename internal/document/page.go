package document

import (
	"image"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/dsh-vision/dsh-vision/internal/picture"
)

func (r *reader) read(number int, render bool) (Page, error) {
	page := Page{Number: number, Of: r.pages}
	if err := r.fill(&page, render); err != nil {
		return Page{}, unreadable("page_damaged", "page %d of the PDF is damaged or too complex; export it again, or choose other pages", number)
	}
	return page, nil
}

func (r *reader) fill(page *Page, render bool) error {
	ref, err := r.load(page.Number - 1)
	if err != nil {
		return err
	}
	defer r.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: *ref.ByReference}) //nolint:errcheck // the page has been read
	if page.Text, err = r.text(ref); err != nil {
		return err
	}
	drawn, err := r.survey(ref)
	if err != nil {
		return err
	}
	switch {
	case page.Text == "" && drawn.objects > 0:
		const forOCR = 2200 // 200 dots an inch
		page.Image, err = r.render(ref, forOCR, drawn.isPhotographic())
	case render || drawn.hasFigure():
		const forDescribers = 1600
		page.Image, err = r.render(ref, forDescribers, drawn.isPhotographic())
	}
	return err
}

// load opens a page with its filled-in fields and typed notes made part of its content.
func (r *reader) load(index int) (requests.Page, error) {
	request := &requests.FPDF_LoadPage{Document: r.document, Index: index}
	loaded, err := r.FPDF_LoadPage(request)
	if err != nil {
		return requests.Page{}, err
	}
	ref := requests.Page{ByReference: &loaded.Page}
	annotations, err := r.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: ref})
	if err != nil || annotations.Count == 0 {
		return ref, err
	}
	if _, err := r.FPDFPage_Flatten(&requests.FPDFPage_Flatten{Page: ref, Usage: requests.FPDFPage_FlattenUsageNormalDisplay}); err != nil {
		return ref, err
	}
	if _, err := r.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: loaded.Page}); err != nil {
		return ref, err
	}
	if loaded, err = r.FPDF_LoadPage(request); err != nil {
		return ref, err
	}
	return requests.Page{ByReference: &loaded.Page}, nil
}

// text asks for a page's text at once; GetPageText makes a call for each character.
func (r *reader) text(ref requests.Page) (string, error) {
	layer, err := r.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: ref})
	if err != nil {
		return "", err
	}
	defer r.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: layer.TextPage}) //nolint:errcheck // the text has been read
	chars, err := r.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: layer.TextPage})
	if err != nil || chars.Count <= 0 {
		return "", err
	}
	all, err := r.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: layer.TextPage, Count: chars.Count})
	if err != nil {
		return "", err
	}
	if isJumble(all.Text) || r.shapesDisagree(layer.TextPage, chars.Count) {
		return "", nil // so that the page is looked at
	}
	return clean(all.Text), nil
}

// clean tidies a text layer. One that is largely codes with no meaning, as from
// a font with no Unicode map, counts as none, so that the page is looked at.
func clean(text string) string {
	const lineEndHyphen = "\ufffe" // PDFium's stand-in
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", lineEndHyphen, "-").Replace(text)
	legible := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) && r != utf8.RuneError || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, text)
	if 4*utf8.RuneCountInString(legible) < 3*utf8.RuneCountInString(text) {
		return ""
	}
	return strings.TrimSpace(legible)
}

func (r *reader) render(ref requests.Page, longEdge int, lossy bool) ([]byte, error) {
	rendered, err := r.RenderPageInPixels(&requests.RenderPageInPixels{Page: ref, Width: longEdge, Height: longEdge, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT})
	if err != nil {
		return nil, err
	}
	defer rendered.Cleanup()
	img := rendered.Result.RenderedImage.(*image.RGBA) // no other format was asked for
	if rendered.Result.HasTransparency {
		layOnPaper(img)
	}
	if lossy {
		return picture.EncodeJPEG(img, 90)
	}
	return picture.EncodePNG(img), nil
}

// layOnPaper puts PDFium's pixels, whose alpha is not premultiplied, on white.
func layOnPaper(img *image.RGBA) {
	for p := img.Pix; len(p) >= 4; p = p[4:] {
		for i, v := range p[:3] {
			p[i] = 0xff - byte(int(0xff-v)*int(p[3])/0xff)
		}
		p[3] = 0xff
	}
}
