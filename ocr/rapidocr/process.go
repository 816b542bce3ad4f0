package rapidocr

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"image"
	"strconv"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/ocr/worker"
)

//go:embed serve.py
var script string

// servers has the server of each interpreter, so that it outlives a change of settings.
var servers sync.Map

// A server runs serve.py when it is needed, and gives it one request at a time.
type server struct {
	python string
	// idleTimeout is how long the process outlives its last image. It holds
	// some hundreds of megabytes, and takes about a second to start.
	idleTimeout time.Duration

	turn    chan struct{} // held while the fields below are used
	process *worker.Process
	idle    *time.Timer
}

func serverFor(python string) *server {
	stored, _ := servers.LoadOrStore(python, &server{python: python, idleTimeout: 5 * time.Minute, turn: make(chan struct{}, 1)})
	s, _ := stored.(*server)
	return s
}

// call returns the result of a task for each image.
func call[T any](ctx context.Context, s *server, task string, images []*image.RGBA) ([]T, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := s.start(); err != nil {
		return nil, err
	}
	defer s.idle.Reset(s.idleTimeout)
	reply, err := s.process.Ask(ctx, func(input *bufio.Writer) error { return writeRequest(input, task, images) })
	if err != nil {
		return nil, err
	}
	var results []T
	err = json.Unmarshal(reply, &results)
	return results, err
}

func writeRequest(input *bufio.Writer, task string, images []*image.RGBA) error {
	sizes := make([][2]int, len(images))
	for i, img := range images {
		sizes[i] = [2]int{img.Rect.Dx(), img.Rect.Dy()}
	}
	err := json.NewEncoder(input).Encode(map[string]any{"task": task, "sizes": sizes})
	for _, img := range images {
		for y := 0; y < img.Rect.Dy() && err == nil; y++ {
			_, err = input.Write(img.Pix[y*img.Stride:][:4*img.Rect.Dx()])
		}
	}
	return err
}

func (s *server) start() (err error) {
	if s.process != nil && !s.process.HasEnded() {
		return nil
	}
	// -I keeps the working directory, which may be anyone's project, off the module path.
	s.process, err = worker.Start(s.python, "-I", "-c", script, strconv.Itoa(min(worker.Count, 4)))
	if s.idle == nil {
		s.idle = time.AfterFunc(s.idleTimeout, s.stop)
	}
	return err
}

func (s *server) stop() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.process != nil {
		s.process.Stop()
	}
}
