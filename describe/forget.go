package describe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

// Forgotten is what Forget has to report.
type Forgotten struct {
	// Unknown lists the ids of which there was nothing.
	Unknown []string
	// Remains, if set, is a sentence that says where the store may still hold a copy.
	Remains string
}

// Forget removes images and all that was made from them; cache.EveryImage stands
// for all of them. What any process has under way for them stores nothing.
func (e *Engine) Forget(ctx context.Context, ids ...string) (forgotten Forgotten, err error) {
	for _, id := range ids {
		underWay, stored := e.jobs.forget(id), true
		if id == cache.EveryImage {
			err = errors.Join(e.cache.Clear(ctx), e.jobs.config.Load().Crops.forget(id))
		} else {
			stored, err = e.forgetStored(ctx, id)
		}
		if err != nil {
			return forgotten, err
		}
		if !underWay && !stored {
			forgotten.Unknown = append(forgotten.Unknown, id)
		}
	}
	forgotten.Remains, err = e.cache.Purge(ctx)
	return forgotten, err
}

// forgetStored deletes the texts last, so that it can be run again after a failure: they name the pages and crops.
func (e *Engine) forgetStored(ctx context.Context, id string) (found bool, err error) {
	ids := []string{id}
	// A difference may pass on what was read for an earlier one from the same base.
	firstSteps := map[string]int{}
	// Each further round takes in the pages and crops that the last has found,
	// and work that began meanwhile from an original.
	for round, buried := 0, 0; round < 2 || buried < len(ids); round++ {
		underWay, err := e.cache.Bury(ctx, ids...)
		if err != nil {
			return false, err
		}
		buried = len(ids)
		for _, source := range ids {
			for _, text := range e.cache.Load(ctx, source) {
				ids = append(ids, text.Pages()...)
				if d := text.Difference; d.Base != "" {
					firstSteps[d.Base] = min(cmp.Or(firstSteps[d.Base], d.Step), d.Step)
				}
				if text.Kind == cache.CropLink {
					ids = append(ids, text.Topic)
				}
			}
		}
		ids = slices.Compact(slices.Sorted(slices.Values(ids)))
		kept, err := e.cache.DeleteBlobs(ctx, blobsOf(ids))
		if err != nil {
			return false, err
		}
		found = found || underWay || kept
	}
	if err := e.jobs.config.Load().Crops.forget(ids...); err != nil {
		return false, err
	}

	var documents []string
	described, err := e.cache.DeleteTexts(ctx, func(text cache.Text) bool {
		pages := text.Pages()
		if slices.Contains(pages, id) {
			documents = append(documents, text.ID)
		}
		if first, ok := firstSteps[text.Difference.Base]; ok && text.Difference.Step > first {
			return true
		}
		madeFrom := slices.Concat([]string{text.ID, text.Difference.Base}, pages, imagesIn(text.Body))
		return slices.ContainsFunc(madeFrom, func(source string) bool { return slices.Contains(ids, source) })
	})
	if err == nil && documents != nil {
		// The file that a page came from holds the page too.
		_, err = e.cache.DeleteBlobs(ctx, blobsOf(documents))
	}
	for _, other := range slices.Concat(ids, documents) {
		e.jobs.forget(other)
	}
	if err != nil {
		return false, err
	}
	listed, err := e.cache.Unlist(ctx, slices.Concat(ids, documents)...)
	for _, document := range documents {
		// Its other pages are listed only under it.
		if !slices.Contains(ids, document) && len(e.cache.Load(ctx, document)) > 0 {
			e.cache.View(ctx).See(cache.Sighting{ID: document, Seen: time.Now()})
		}
	}
	return found || described || listed, err
}

// blobsOf matches the originals, uploads, sightings, lines and URLs of some images. Each
// has the image's id or digest in its name or its metadata.
func blobsOf(ids []string) func(cache.BlobInfo) bool {
	return func(blob cache.BlobInfo) bool {
		return slices.ContainsFunc(ids, func(id string) bool {
			digits := strings.TrimPrefix(id, cache.IDPrefix)
			return strings.Contains(blob.Name, digits) || strings.HasPrefix(blob.Meta, digits)
		})
	}
}
