package system

import (
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/language"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// powerShell is version 5.1. PowerShell 7 cannot load Windows Runtime types.
const powerShell = "powershell.exe"

//go:embed windows.ps1
var windowsScript string

type windows struct{}

// Windows returns Windows.Media.Ocr, reached through PowerShell. No path is
// passed, so it works from WSL too.
func Windows() *Engine { return &Engine{platform: windows{}} }

// InWSL reports whether this is Linux inside Windows, with PowerShell in reach.
func InWSL() bool {
	if os.Getenv("WSL_DISTRO_NAME") == "" {
		return false
	}
	_, err := exec.LookPath(powerShell)
	return err == nil
}

func (windows) Remedy(missing []string) string {
	commands := make([]string, len(missing))
	for i, name := range missing {
		tag := language.Make(strings.NewReplacer("chi_sim", "zh-CN", "chi_tra", "zh-TW").Replace(name))
		base, _ := tag.Base()
		region, _ := tag.Region()
		commands[i] = fmt.Sprintf("Add-WindowsCapability -Online -Name 'Language.OCR~~~%s-%s~0.0.1.0'", base, region)
	}
	return strings.Join(commands, "; ") + " (in PowerShell, as administrator)"
}

func (w windows) probe(ctx context.Context) (found installation, err error) {
	err = w.run(ctx, &found, "none\n")
	return found, err
}

// An engine knows one language, so the reply has a reading for each.
type windowsReply struct {
	Width, Height float64
	Readings      []struct {
		Lines []struct{ Words []piece } // in pixels
	}
}

func (w windows) recognise(ctx context.Context, png []byte, tags []string) (lines []piece, err error) {
	var reply windowsReply
	if err := w.run(ctx, &reply, strings.Join(tags, " ")+"\n"+base64.StdEncoding.EncodeToString(png)+"\n"); err != nil {
		return nil, err
	}
	if len(reply.Readings) != len(tags) || reply.Width == 0 || reply.Height == 0 {
		return nil, errors.New("PowerShell's reply lacks a reading")
	}
	// The first reading is kept, unless it is by an ideographic model that found
	// next to no ideographs: the models after it are better at letters.
	ideographs := regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]{2}`)
	for i, reading := range reply.Readings {
		lines = nil
		suits := !isIdeographic(tags[i])
		for _, found := range reading.Lines {
			line := unite(found.Words)
			suits = suits || ideographs.MatchString(line.Text)
			lines = append(lines, piece{line.Text, line.X / reply.Width, line.Y / reply.Height, line.W / reply.Width, line.H / reply.Height})
		}
		if suits {
			break
		}
	}
	return lines, nil
}

func unite(words []piece) (line piece) {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
		if i == 0 {
			line = word
		}
		right, bottom := max(line.X+line.W, word.X+word.W), max(line.Y+line.H, word.Y+word.H)
		line.X, line.Y = min(line.X, word.X), min(line.Y, word.Y)
		line.W, line.H = right-line.X, bottom-line.Y
	}
	line.Text = layout.JoinWords(texts)
	return line
}

func (windows) run(ctx context.Context, reply any, request string) error {
	script, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(windowsScript))
	if err != nil {
		return err
	}
	output, err := worker.Run(ctx, worker.Job{
		Program: powerShell,
		Args:    []string{"-NoProfile", "-NonInteractive", "-InputFormat", "None", "-OutputFormat", "Text", "-EncodedCommand", base64.StdEncoding.EncodeToString(script)},
		Input:   strings.NewReader(request),
	})
	if worker.IsMissing(err) {
		return errors.New("the windows OCR engine needs Windows 10 or later, or WSL, with powershell.exe on PATH; elsewhere set ocr.engine to auto")
	}
	if err != nil {
		return err
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(string(output)))
	if err == nil {
		err = json.Unmarshal(decoded, reply)
	}
	if err != nil {
		return fmt.Errorf("reading PowerShell's reply: %w", err)
	}
	return nil
}
