package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

//go:embed truth.js
var truthScript string

//go:embed edit.js
var editScript string

// truth is what the DOM says of a screenshot.
type truth struct {
	Controls []struct {
		Text string `json:"text"`
		Box  [4]int `json:"box"`
	} `json:"controls"`
	Boxes []struct {
		IsControl bool   `json:"isControl"`
		Box       [4]int `json:"box"`
		Point     [2]int `json:"point"`
		Colour    string `json:"colour"` // empty unless it is flat
	} `json:"boxes"`
}

// darken turns a page's colours around in its style, so that the DOM still knows them.
const darken = `{
	const context = new OffscreenCanvas(1, 1).getContext("2d"), names = ["color", "background-color", ...["top", "right", "bottom", "left"].map(side => "border-" + side + "-color")];
	const turned = colour => {
		context.clearRect(0, 0, 1, 1);
		context.fillStyle = colour;
		context.fillRect(0, 0, 1, 1);
		const [r, g, b, a] = context.getImageData(0, 0, 1, 1).data, light = (Math.max(r, g, b) + Math.min(r, g, b)) / 2, by = Math.round(240 - light * 0.87 - light);
		return "rgba(" + [r + by, g + by, b + by, a / 255] + ")";
	};
	if (getComputedStyle(document.body).backgroundColor === "rgba(0, 0, 0, 0)") document.body.style.backgroundColor = "#fff";
	const all = [...document.querySelectorAll("*")].map(element => [element, names.map(name => turned(getComputedStyle(element).getPropertyValue(name)))]);
	for (const [element, colours] of all) names.forEach((name, i) => element.style.setProperty(name, colours[i], "important"));
}`

func capture(folder string, pages []string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, density := range []int{1, 2} {
		options := append(testenv.ChromiumOptions(), chromedp.Flag("force-device-scale-factor", fmt.Sprint(density)), chromedp.WindowSize(1280, 900))
		browser, stop := chromedp.NewExecAllocator(context.Background(), options...)
		tab, closeTab := chromedp.NewContext(browser)
		for i, page := range pages {
			name := filepath.Join(folder, fmt.Sprintf("%02d-%s-%dx", i, strings.TrimSuffix(filepath.Base(page), ".html"), density))
			if err := capturePage(tab, page, name, density); err != nil {
				log.Printf("%s: %v", page, err)
			}
		}
		closeTab()
		stop()
	}
	return nil
}

func capturePage(tab context.Context, page, name string, density int) error {
	const stopTransitions = `document.head.appendChild(document.createElement("style")).textContent = "* { transition: none !important; caret-color: transparent !important }"`
	path, err := filepath.Abs(page)
	if err != nil {
		return err
	}
	load := func() error {
		return chromedp.Do(tab, chromedp.EmulateViewport(1280, 800, chromedp.EmulateScale(float64(density))), chromedp.Navigate("file://"+path), chromedp.Sleep(1500*time.Millisecond))
	}
	if err := load(); err != nil {
		return err
	}
	if err := save[truth](tab, stopTransitions+";"+truthScript, name+"-light.png", name+"-light.json"); err != nil {
		return err
	}
	if err := save[[][4]int](tab, editScript, name+".edited", name+".edits"); err != nil {
		return err
	}
	if err := load(); err != nil {
		return err
	}
	return save[truth](tab, stopTransitions+";"+darken+truthScript, name+"-dark.png", name+"-dark.json")
}

// save runs a script, and saves a screenshot and what the script returned.
func save[T any](tab context.Context, script, shotFile, resultFile string) error {
	result, err := chromedp.Run(tab, chromedp.Evaluate[T](script))
	if err != nil {
		return err
	}
	shot, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	encoded, _ := json.Marshal(result) // numbers and strings cannot fail
	return errors.Join(os.WriteFile(shotFile, shot, 0o644), os.WriteFile(resultFile, encoded, 0o644))
}
