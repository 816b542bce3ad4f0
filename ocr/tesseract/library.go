//go:build gosseract

package tesseract

/*
#cgo linux LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/resource.h>

// OMP_THREAD_LIMIT is read before main starts, so OpenMP, if Tesseract was
// built with it, has to be told. On Linux, priority belongs to a thread.
static void work_alone_and_politely(void) {
	void (*set_levels)(int) = dlsym(RTLD_DEFAULT, "omp_set_max_active_levels");
	if (set_levels) set_levels(0);
#ifdef __linux__
	setpriority(PRIO_PROCESS, 0, 10);
#endif
}
*/
import "C"

import (
	"context"
	"fmt"
	"image"
	"runtime"
	"strings"
	"sync"

	"github.com/otiai10/gosseract/v2"

	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

// pool keeps clients with their models loaded: at most one a worker for each language.
type pool struct {
	mu   sync.Mutex
	idle map[string][]*gosseract.Client
}

var clients = pool{idle: map[string][]*gosseract.Client{}}

// Library returns the [Backend] that calls the linked library.
func Library() Backend { return &clients }

func (*pool) Version(context.Context) (string, error) { return gosseract.Version(), nil }

func (*pool) Languages(context.Context) ([]string, error) { return gosseract.GetAvailableLanguages() }

func (p *pool) Recognise(ctx context.Context, language string, lines []*image.Gray) ([][]Word, error) {
	return worker.Do(ctx, func(ctx context.Context) (words [][]Word, err error) {
		var thread sync.WaitGroup
		thread.Go(func() {
			runtime.LockOSThread() // and never unlock, so that the thread ends with its settings
			C.work_alone_and_politely()
			words, err = p.recognise(ctx, language, lines)
		})
		thread.Wait()
		return words, err
	})
}

func (p *pool) recognise(ctx context.Context, language string, lines []*image.Gray) ([][]Word, error) {
	client, err := p.take(language)
	if err != nil {
		return nil, fmt.Errorf("loading Tesseract's %s: %w", language, err)
	}
	defer p.put(language, client)
	words := make([][]Word, len(lines))
	for i, line := range lines {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		words[i], err = readLine(client, line)
		if err != nil {
			return nil, fmt.Errorf("tesseract: %w", err)
		}
	}
	return words, nil
}

func readLine(client *gosseract.Client, line *image.Gray) ([]Word, error) {
	if err := client.SetImageFromBytes(encodeTIFF([]*image.Gray{line})); err != nil {
		return nil, err
	}
	boxes, err := client.GetBoundingBoxesVerbose()
	var words []Word
	for _, box := range boxes {
		if text := strings.TrimSpace(box.Word); text != "" {
			words = append(words, Word{text, int(box.Confidence)})
		}
	}
	return words, err
}

// take holds the lock while a model loads, since gosseract redirects the whole
// process's standard error meanwhile, and two at once would lose it for good.
func (p *pool) take(language string) (*gosseract.Client, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := p.idle[language]; len(idle) > 0 {
		p.idle[language] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	client := gosseract.NewClient()
	client.Languages = strings.Split(language, "+")
	for _, v := range variables {
		client.Variables[gosseract.SettableVariable(v.name)] = v.value
	}
	if _, err := readLine(client, image.NewGray(image.Rect(0, 0, 16, 16))); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

func (p *pool) put(language string, client *gosseract.Client) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle[language] = append(p.idle[language], client)
}
