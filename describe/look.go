package describe

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// maxTilesTogether is how many tiles a question is asked of in one call.
const maxTilesTogether = 12

// look is one task on one image, or on several that are to be compared.
type look struct {
	images   [][]byte
	task     string
	language string
	depth    Depth
	// whole sends a long image's tiles in one call, for a short answer that
	// needs them all. Otherwise each tile has a call and a budget of its own.
	whole bool
	// join merges the replies for the tiles. Nil: one after another, as prose.
	join func([]backend.Reply) string
	paid *paidTiles
}

// through fits the images to a model and asks it.
func (l look) through(ctx context.Context, model *chain.Model) (backend.Reply, error) {
	if len(l.images) > 1 {
		return l.together(ctx, model)
	}
	tiles, err := picture.Prepare(ctx, l.images[0], model.Fit)
	switch {
	case err != nil:
		return backend.Reply{}, err
	case len(tiles) == 1:
		return l.ask(ctx, model, "", tiles...)
	case l.whole && len(tiles) <= maxTilesTogether && takes(model, len(tiles)):
		return l.ask(ctx, model, "The attached images are consecutive parts of one long image, in reading order.", tiles...)
	}

	// One tile's failure does not cancel the others: a cancelled call is still billed.
	key := Digest(fmt.Appendf(nil, "%q", []string{Digest(l.images[0]), model.Source(), l.task, string(l.depth)}))
	replies := l.paid.take(key, len(tiles))
	var group errgroup.Group
	for i, tile := range tiles {
		if replies[i].Text == "" {
			group.Go(func() error {
				reply, err := l.ask(ctx, model, fmt.Sprintf("This is part %d of %d of one long image. The other parts are read separately.", i+1, len(tiles)), tile)
				if err == nil {
					replies[i] = reply
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		l.paid.keep(key, replies)
		return backend.Reply{}, err
	}
	return l.merged(replies), nil
}

func takes(model *chain.Model, images int) bool {
	return model.ImagesPerCall == 0 || images <= model.ImagesPerCall
}

func (l look) together(ctx context.Context, model *chain.Model) (backend.Reply, error) {
	images, layout := l.images, fmt.Sprintf("%d images are attached. Call them image 1, image 2 and so on, in that order.", len(l.images))
	if !takes(model, len(images)) { // GLM-4V-Flash takes one
		stacked, err := picture.Stack(ctx, images)
		if err != nil {
			return backend.Reply{}, err
		}
		images, layout = [][]byte{stacked}, fmt.Sprintf("The attachment holds %d images, one below another with a magenta bar between them. Call them image 1, image 2 and so on, from the top.", len(images))
	}
	fitted := make([]picture.Encoded, len(images))
	for i, image := range images {
		var err error
		if fitted[i], err = picture.PrepareWhole(ctx, image, model.Fit); err != nil {
			return backend.Reply{}, err
		}
	}
	return l.ask(ctx, model, layout, fitted...)
}

func (l look) ask(ctx context.Context, model *chain.Model, layout string, images ...picture.Encoded) (backend.Reply, error) {
	request := func(depth Depth) backend.Request {
		r := backend.Request{Prompt: prompt{l.task, l.language, layout}.at(depth), MaxTokens: depth.maxTokens()}
		for _, image := range images {
			r.Images = append(r.Images, backend.Image(image))
		}
		return r
	}
	reply, err := model.Ask(ctx, request(l.depth))
	if err != nil {
		return reply, err
	}
	complexImage := cutMark(&reply)

	// A describer with a fixed maxTokens would be cut off at the same place.
	if l.depth == Auto && (complexImage && !reply.CutOff || reply.CutOff && model.Config.MaxTokens == 0) {
		if deep, err := model.AskOptional(ctx, request(Deep)); err == nil {
			reply.InputTokens, reply.OutputTokens = reply.InputTokens+deep.InputTokens, reply.OutputTokens+deep.OutputTokens
			if cutMark(&deep); !deep.CutOff && deep.Text != "" || len(deep.Text) > len(reply.Text) {
				reply.Text, reply.CutOff = deep.Text, deep.CutOff
			}
		}
	}
	if reply.Text == "" {
		return reply, &chain.Failure{Describer: model.Name, Kind: backend.Empty, Cause: "it only asked for a deeper pass", Remedy: "Set depth: deep, or choose another describer"}
	}
	if reply.CutOff {
		reply.Text += "\n" + cutOffNotice
	}
	return reply, nil
}

// cutMark takes deeperMark off the end of a reply, and reports whether it was there.
func cutMark(reply *backend.Reply) bool {
	text, marked := strings.CutSuffix(strings.TrimSpace(reply.Text), deeperMark)
	reply.Text = strings.TrimSpace(text)
	return marked
}

func (l look) merged(replies []backend.Reply) (all backend.Reply) {
	var text strings.Builder
	fmt.Fprintf(&text, "Summary: %s (a long image, read in %d parts)", summaryOf(replies[0].Text), len(replies))
	for i, reply := range replies {
		fmt.Fprintf(&text, "\n\n## Part %d of %d\n%s", i+1, len(replies), reply.Text)
		all.CutOff = all.CutOff || reply.CutOff
		all.InputTokens += reply.InputTokens
		all.OutputTokens += reply.OutputTokens
	}
	if all.Text = text.String(); l.join != nil {
		all.Text = l.join(replies)
	}
	return all
}
