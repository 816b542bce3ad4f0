package document

import (
	"math"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// survey is what a page draws besides text. Areas are shares of the page.
type survey struct {
	objects  int
	pictures float64
	drawings float64 // under curves and slanted lines
	strokes  int     // the number of those
	// bars holds the lengths of the plain rectangles that start from each line.
	bars     map[axis]map[int]bool
	pageArea float64
}

// axis is a line that bars might stand on, with their thickness, in points.
type axis struct {
	upright       bool
	at, thickness int
}

// hasFigure reports whether the text layer would miss something. A logo, rules
// and the shading of a table are not worth a describer's call.
func (s *survey) hasFigure() bool {
	for _, lengths := range s.bars {
		if len(lengths) >= 3 {
			return true
		}
	}
	return s.pictures > 0.02 || s.drawings > 0.02 || s.strokes > 40
}

func (s *survey) isPhotographic() bool { return s.pictures > 0.5 }

// mostObjects bounds the survey. No page of text has so many.
const mostObjects = 20_000

func (r *reader) survey(ref requests.Page) (*survey, error) {
	size, err := r.GetPageSize(&requests.GetPageSize{Page: ref})
	if err != nil {
		return nil, err
	}
	count, err := r.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: ref})
	if err != nil {
		return nil, err
	}
	s := &survey{pageArea: size.Width * size.Height, bars: map[axis]map[int]bool{}}
	for i := range min(count.Count, mostObjects) {
		object, err := r.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: ref, Index: i})
		if err == nil {
			err = r.surveyObject(s, object.PageObject, 1)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// surveyObject adds an object, drawn at a scale, to a survey.
func (r *reader) surveyObject(s *survey, object references.FPDF_PAGEOBJECT, scale float64) error {
	s.objects++
	kind, err := r.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	if err != nil || kind.Type == enums.FPDF_PAGEOBJ_TEXT {
		return err
	}
	if kind.Type == enums.FPDF_PAGEOBJ_FORM {
		return r.surveyForm(s, object, scale)
	}
	box, err := r.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object})
	if err != nil {
		return err
	}
	width, height := scale*float64(box.Right-box.Left), scale*float64(box.Top-box.Bottom)
	const thickestRule, rectangle = 4, 5 // points; segments
	switch {
	case kind.Type == enums.FPDF_PAGEOBJ_IMAGE:
		s.pictures += width * height / s.pageArea
	case kind.Type == enums.FPDF_PAGEOBJ_PATH && min(width, height) > thickestRule:
		segments, err := r.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: object})
		if err != nil {
			return err
		}
		if segments.Count == rectangle || segments.Count == rectangle-1 {
			s.addBar(axis{true, int(box.Bottom), int(width)}, height)
			s.addBar(axis{false, int(box.Left), int(height)}, width)
		} else {
			s.drawings += width * height / s.pageArea
			s.strokes++
		}
	}
	return nil
}

func (s *survey) addBar(on axis, length float64) {
	if s.bars[on] == nil {
		s.bars[on] = map[int]bool{}
	}
	s.bars[on][int(length/2)] = true
}

// surveyForm looks inside a group of objects, which is how figures are often embedded.
func (r *reader) surveyForm(s *survey, form references.FPDF_PAGEOBJECT, scale float64) error {
	placed, err := r.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: form})
	if err != nil {
		return err
	}
	count, err := r.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: form})
	if err != nil {
		return err
	}
	m := placed.Matrix
	scale *= math.Sqrt(math.Abs(float64(m.A*m.D - m.B*m.C)))
	for i := 0; i < count.Count && s.objects < mostObjects; i++ {
		object, err := r.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: form, Index: uint64(i)})
		if err == nil {
			err = r.surveyObject(s, object.PageObject, scale)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
