package tesseract

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"strconv"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// Command is the [Backend] that runs the tesseract program.
type Command struct{}

// Version returns the program's version.
func (Command) Version(ctx context.Context) (string, error) {
	about, err := run(ctx, nil, "--version")
	first, _, _ := strings.Cut(about, "\n")
	return strings.TrimSpace(strings.TrimPrefix(first, "tesseract")), err
}

// Languages returns the names of the installed models.
func (Command) Languages(ctx context.Context) ([]string, error) {
	list, err := run(ctx, nil, "--list-langs")
	_, names, _ := strings.Cut(list, "\n")
	return strings.Fields(names), err
}

// Recognise reads all the lines in one run of the program, as pages of a TIFF file.
func (Command) Recognise(ctx context.Context, language string, lines []*image.Gray) ([][]Word, error) {
	args := []string{"stdin", "stdout", "-l", language, "-c", "tessedit_create_tsv=1"}
	for _, v := range variables {
		args = append(args, "-c", v.name+"="+v.value)
	}
	table, err := run(ctx, encodeTIFF(lines), args...)
	if err != nil {
		return nil, err
	}
	const page, confidence, text, columns = 1, 10, 11, 12
	words := make([][]Word, len(lines))
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(cells) != columns || strings.TrimSpace(cells[text]) == "" {
			continue
		}
		number := func(column int) int {
			value, _ := strconv.ParseFloat(cells[column], 64) // the heading gives zero, and is skipped
			return int(value)
		}
		if line := number(page) - 1; line >= 0 && line < len(lines) {
			words[line] = append(words[line], Word{strings.TrimSpace(cells[text]), number(confidence)})
		}
	}
	return words, nil
}

func run(ctx context.Context, input []byte, args ...string) (string, error) {
	// OpenMP's threads cost more than they gain; lines are shared among processes instead.
	output, err := worker.Run(ctx, worker.Job{Program: "tesseract", Args: args, Env: []string{"OMP_THREAD_LIMIT=1"}, Input: bytes.NewReader(input)})
	if worker.IsMissing(err) {
		return "", message.Errorf("tesseract_missing", "OCR needs Tesseract, which is not on PATH; install it with: %s", Engine{}.Remedy(nil))
	}
	return string(output), err
}

// encodeTIFF writes grey images as the pages of one uncompressed file, which
// x/image/tiff cannot do.
func encodeTIFF(pages []*image.Gray) []byte {
	const tags, long = 8, 4
	order := binary.LittleEndian
	file := []byte("II*\x00")
	for _, page := range pages {
		pixels := len(file) + 4
		padded := len(page.Pix) + len(page.Pix)%2
		file = order.AppendUint32(file, uint32(pixels+padded)) // where this page's directory is
		file = append(append(file, page.Pix...), make([]byte, padded-len(page.Pix))...)
		file = order.AppendUint16(file, tags)
		for _, tag := range [tags]struct{ id, value int }{
			{256, page.Rect.Dx()}, // ImageWidth
			{257, page.Rect.Dy()}, // ImageLength
			{258, 8},              // BitsPerSample
			{259, 1},              // Compression: none
			{262, 1},              // PhotometricInterpretation: zero is black
			{273, pixels},         // StripOffsets
			{278, page.Rect.Dy()}, // RowsPerStrip
			{279, len(page.Pix)},  // StripByteCounts
		} {
			file = order.AppendUint16(order.AppendUint16(file, uint16(tag.id)), long)
			file = order.AppendUint32(order.AppendUint32(file, 1), uint32(tag.value))
		}
	}
	return order.AppendUint32(file, 0)
}
