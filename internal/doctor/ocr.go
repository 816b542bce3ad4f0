package doctor

import (
	"context"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/ocr"
	"github.com/dsh-vision/dsh-vision/settings"
)

// ocrTimeout allows for PowerShell's first start on a slow machine.
const ocrTimeout = time.Minute

func (d *Doctor) checkOCR(ctx context.Context, snapshot *app.Snapshot, thorough bool) []Check {
	return d.ocrStatus.get(snapshot.OCR, thorough, func() []Check {
		// The result is kept, so one caller's leaving must not spoil it.
		checks := checkOCR(context.WithoutCancel(ctx), snapshot.OCR, snapshot.Settings, thorough)
		if thorough && checks[0].Level == OK {
			snapshot.Chain.RecordOCR(nil)
		}
		return checks
	})
}

func checkOCR(ctx context.Context, reader *ocr.Reader, s *settings.Settings, thorough bool) []Check {
	ctx, cancel := context.WithTimeout(ctx, ocrTimeout)
	defer cancel()
	// Beside a model OCR is only the last resort, and specified mode has none.
	broken, lacking := Warning, Warning
	switch specified := s.Mode == settings.ModeSpecified; {
	case specified && s.Model != settings.OCRModel:
		broken, lacking = Note, Note
	case specified, len(s.Describers) == 0:
		broken = Fault
	}

	status, err := reader.Status(ctx)
	if err != nil {
		return []Check{OCR.failed(broken, err).about(status.Engine+" OCR").remedy("or_other_engine", "Do that, or choose another `ocr.engine`")}
	}
	name, languages := strings.TrimSpace(status.Engine+" OCR "+status.Version), strings.Join(status.Languages, ", ")
	check := OCR.found(OK, "ocr_installed", "Installed, with %s", languages)
	if thorough {
		switch reading, err := reader.Read(ctx, picture.Sample(chain.SampleText)); {
		case err != nil:
			check = OCR.found(broken, "check_failed", "Failed: %s", err).remedy("reinstall_ocr", "Install it again, or choose another `ocr.engine`")
		case !chain.ShowsSample(reading):
			check = OCR.found(lacking, "ocr_misread", "Misread the test image, with %s", languages).remedy("add_english", "Add `eng` to `ocr.languages`")
		default:
			check = OCR.found(OK, "ocr_read", "Read the test image, with %s", languages)
		}
	}
	checks := []Check{check.about(name)}
	if len(status.Missing) > 0 {
		checks = append(checks, OCR.found(lacking, "language_unread", "Text in %s cannot be read", strings.Join(status.Missing, ", ")).remedy("install_it", "Install it: %s", status.Remedy))
	}
	if status.Bypassed != nil {
		checks = append(checks, OCR.found(lacking, "check_failed", "Failed: %s", status.Bypassed).about("rapidocr OCR"))
	}
	if status.Better != "" && lacking != Note {
		checks = append(checks, OCR.found(Note, "rapidocr_better", "RapidOCR reads photos, Chinese and Japanese better").remedy("install_it", "Install it: %s", status.Better))
	}
	return checks
}
