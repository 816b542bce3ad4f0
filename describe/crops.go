package describe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

const cropsLast = 24 * time.Hour

// Crops is the private folder of the crops that are saved as files. It is not in
// the system's temporary folder, since DSH's sandbox gives the shell another one.
type Crops string

// KeepCrop makes a part of a picture an image of its own, which is forgotten
// with that picture. With asFile it is saved in the Crops folder too.
func (s *Session) KeepCrop(ctx context.Context, of Picture, png []byte, asFile bool) (id, path string, err error) {
	source, crop := of.original, NewImage(png)
	switch {
	case asFile:
		path, err = s.Crops.save(of.ID+"-"+crop.ID()+".png", png)
	case !s.Originals.limits.Keep:
		err = message.Errorf("crop_needs_originals", "a crop can have no id while originals.keep is false; set that to true, or crop on this machine with `dsh-vision analyze`")
	}
	if err != nil {
		return "", "", err
	}
	// The link comes after the file, so that Forget either finds both or refuses the link.
	link := cache.Text{ID: of.ID, Digest: source.Digest, Topic: crop.ID(), Kind: cache.CropLink}
	if err := s.engine.cache.Add(ctx, s.fence(source, crop), link); err != nil {
		return "", "", errors.Join(err, s.Crops.forget(crop.ID()))
	}
	child := *s
	child.documents = append(slices.Clone(s.documents), of.ID)
	child.keep(ctx, crop)
	return crop.ID(), path, nil
}

func (c Crops) save(name string, png []byte) (string, error) {
	path := filepath.Join(string(c), name)
	err := os.MkdirAll(string(c), 0o700)
	if err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(png))
	}
	if err != nil {
		return "", fmt.Errorf("the crop could not be saved (%w); make that folder writable, or start the server", err)
	}
	return path, nil
}

// Sweep removes the files that are a day old.
func (c Crops) Sweep() error {
	return c.remove(func(file fs.FileInfo) bool { return time.Since(file.ModTime()) > cropsLast })
}

// forget removes the files that are of some images, or are cut from them.
func (c Crops) forget(ids ...string) error {
	return c.remove(func(file fs.FileInfo) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return id == cache.EveryImage || strings.Contains(file.Name(), id) })
	})
}

func (c Crops) remove(match func(fs.FileInfo) bool) error {
	entries, err := os.ReadDir(string(c))
	for _, entry := range entries {
		if file, gone := entry.Info(); gone == nil && match(file) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(string(c), file.Name())))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
