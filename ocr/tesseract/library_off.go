//go:build !gosseract

package tesseract

// Library returns nil: this build does not link Tesseract.
func Library() Backend { return nil }
