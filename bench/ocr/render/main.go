// Command render draws a corpus of screenshots with Chromium, each beside the
// text that the browser laid out in it.
//
//	go run ./bench/ocr/render [-held-out] [-each N] [-seed N] FOLDER
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
)

func main() {
	heldOut := flag.Bool("held-out", false, "use the other half of the texts, and further fonts")
	each := flag.Int("each", 6, "images of each kind")
	seed := flag.Uint64("seed", 1, "chooses the texts, fonts, themes and sizes")
	flag.Parse()
	if err := render(flag.Arg(0), *heldOut, *each, *seed); err != nil {
		log.Fatal(err)
	}
}

// visibleLines is a script that returns the page's text, a visual line at a
// time. The elements of class t are read in document order.
const visibleLines = `[...document.querySelectorAll(".t")].map(element => {
	const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
	let text = "", bottom = Infinity;
	while (nodes.nextNode()) for (let i = 0, node = nodes.currentNode; i < node.length; i++) {
		range.setStart(node, i);
		range.setEnd(node, i + 1);
		const box = range.getBoundingClientRect();
		if (box.width > 0 && box.top + box.height / 2 > bottom) text += "\n";
		if (box.width > 0) bottom = box.bottom;
		text += node.data[i];
	}
	return text + "\n";
}).join("")`

func render(folder string, heldOut bool, each int, seed uint64) error {
	if folder == "" {
		return errors.New("name a folder for the corpus")
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	browser, stop := chromedp.NewExecAllocator(context.Background(),
		append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true))...)
	defer stop()
	tab, closeTab := chromedp.NewContext(browser)
	defer closeTab()

	for k, kind := range kinds {
		for i := range max(each/kind.rarity, 1) {
			author := newAuthor(rand.New(rand.NewPCG(seed, uint64(k<<16|i))), heldOut)
			name := filepath.Join(folder, fmt.Sprintf("%s-%d", kind.name, i+1))
			if err := capture(tab, name, author, kind); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func capture(tab context.Context, name string, a *author, kind kind) error {
	page := a.style() + kind.write(a)
	scale := pick(a, 1, 1, 1.25, 1.5, 2, 2)
	switch kind.name {
	case "long":
		scale = 1
	case "small":
		scale = 2
	}
	err := chromedp.Do(tab,
		chromedp.EmulateViewport(1600, 1000, chromedp.EmulateScale(scale)),
		chromedp.Navigate("data:text/html;charset=utf-8,"+url.PathEscape(page)))
	if err != nil {
		return err
	}
	truth, err := chromedp.Run(tab, chromedp.Evaluate[string](visibleLines))
	if err != nil {
		return err
	}
	if _, err := chromedp.Run(tab, chromedp.Evaluate[string](`document.body.className = "tilted"`)); err != nil {
		return err
	}
	shot, err := chromedp.Run(tab, chromedp.Screenshot(chromedp.CSS("body")))
	if err != nil {
		return err
	}
	if shot, err = degrade(a, shot, scale, kind.name); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(name+".png", shot, 0o644), os.WriteFile(name+".txt", []byte(truth), 0o644))
}
