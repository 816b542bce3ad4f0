package describe

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/picture"
)

// maxTilesTogether is how many tiles a question is asked of in one call.
const maxTilesTogether = 12

// look fits files to a model and asks it. The text has only Body, CutOff and Tokens.
func (s *Session) look(ctx context.Context, j *job, q Question, model *chain.Model, files []file) (cache.Text, error) {
	p := prompt{
		task: cmp.Or(q.Prompt, DescribePrompt), testTask: q.TestPrompt, edit: q.Edit, language: s.Language, depth: cmp.Or(q.Depth, s.Depth),
		find: q.Find, positions: q.Positions,
	}
	if len(files) > 1 {
		return askTogether(ctx, model, p, files)
	}
	tiles, arrangement, err := files[0].prepare(ctx, model, q)
	layout := layoutOf(arrangement, files[0].info.Paged)
	switch {
	case err != nil:
		return cache.Text{}, err
	case len(tiles) == 1:
		if arrangement == picture.Wrapped {
			p.layout = layout.legend
		}
		return ask(ctx, model, p, tiles...)
	case q.Whole && len(tiles) <= maxTilesTogether && takes(model, len(tiles)):
		p.layout = layout.ofAll()
		return ask(ctx, model, p, tiles...)
	}

	parts, err := s.askEachTile(ctx, j, model, p, layout, tiles)
	if err != nil {
		return cache.Text{}, err
	}
	var all cache.Text
	var replies []string
	for _, part := range parts {
		replies = append(replies, part.Body)
		all.CutOff = all.CutOff || part.CutOff
		all.Tokens += part.Tokens
	}
	if q.Join == nil {
		q.Join = layout.join
	}
	all.Body = q.Join(replies)
	return all, nil
}

// prepare returns a file as a model can take it.
func (f file) prepare(ctx context.Context, model *chain.Model, q Question) ([]picture.Encoded, picture.Layout, error) {
	if q.Find != "" {
		views, err := picture.PrepareViews(ctx, f.data, f.area, model.Fit, mostPixelsFor(model))
		return views, picture.TopToBottom, err
	}
	tiles, arrangement, err := picture.Prepare(ctx, f.data, model.Fit)
	for i := range tiles {
		tiles[i].Shows = tiles[i].Shows.Add(f.area.Min)
	}
	return tiles, arrangement, err
}

// askEachTile has a job for each tile. One tile's failure does not cancel the
// others, since a cancelled call is still billed, and the next try pays only for that one.
func (s *Session) askEachTile(ctx context.Context, parent *job, model *chain.Model, p prompt, layout layout, tiles []picture.Encoded) ([]cache.Text, error) {
	jobs := s.engine.jobs
	parts, keys, started := make([]cache.Text, len(tiles)), make([]jobKey, len(tiles)), map[int]*job{}
	var failure error
	for i, tile := range tiles {
		p := p
		p.layout = layout.ofPart(i, len(tiles))
		keys[i] = parent.key
		keys[i].topic += Digest(fmt.Append(nil, model.Source(), model.Fit.LongEdge, p.String()))
		if last, _ := jobs.find(keys[i]); last.state == done && last.fence.Generation == parent.fence.Generation {
			parts[i] = last.text
			continue
		}
		child := &job{key: keys[i], kind: tileJob, session: s, rank: i, background: parent.background}
		child.fence = parent.fence
		started[i], failure = jobs.start(ctx, child, func(ctx context.Context) (cache.Text, error) { return ask(ctx, model, p, tile) }, func() {})
		if failure != nil {
			return nil, failure
		}
	}
	for i, child := range started {
		<-child.over
		parts[i], failure = child.text, cmp.Or(failure, child.err)
	}
	if failure == nil {
		jobs.remove(keys...)
	}
	return parts, failure
}

func takes(model *chain.Model, images int) bool {
	return model.ImagesPerCall == 0 || images <= model.ImagesPerCall
}

func askTogether(ctx context.Context, model *chain.Model, p prompt, files []file) (cache.Text, error) {
	var images [][]byte
	for _, f := range files {
		images = append(images, f.data)
	}
	if len(files) > 1 {
		p.layout = fmt.Sprintf("%d images are attached. Call them image 1, image 2 and so on, in that order.", len(files))
	}
	if !takes(model, len(files)) { // GLM-4V-Flash takes one
		stacked, err := picture.Stack(ctx, images)
		if err != nil {
			return cache.Text{}, err
		}
		images = [][]byte{stacked}
		p.layout = fmt.Sprintf("The attachment holds %d images, one below another with a magenta bar between them. Call them image 1, image 2 and so on, from the top.", len(files))
	}
	var fitted []picture.Encoded
	for i, image := range images {
		whole, err := picture.PrepareWhole(ctx, image, model.Fit)
		if err != nil {
			return cache.Text{}, err
		}
		whole.Shows = whole.Shows.Add(files[i].area.Min)
		if len(images) < len(files) {
			whole.Shows.Max = whole.Shows.Min
		}
		fitted = append(fitted, whole)
	}
	return ask(ctx, model, p, fitted...)
}

// ask makes a call, and a deeper one if the depth is Auto and the first falls short.
func ask(ctx context.Context, model *chain.Model, p prompt, images ...picture.Encoded) (cache.Text, error) {
	if p.find != "" {
		return askWhere(ctx, model, p, images[0])
	}
	if p.positions {
		p.layout = strings.TrimSpace(p.layout + "\n" + positionRule(model, images))
	}
	request := backend.Request{Prompt: p.String(), MaxTokens: p.depth.maxTokens(), Images: attach(images...)}
	reply, err := model.Ask(ctx, request, p.forTest())
	if err != nil {
		return cache.Text{}, err
	}
	text, dense := textOf(reply)

	// A model that loops or ignores the headings would do no better, and one that
	// takes no more tokens would be cut off at the same place.
	fallsShort := dense && !text.CutOff || text.CutOff && !reply.Looped && model.TakesMoreTokens(request.MaxTokens)
	if p.depth == Auto && fallsShort && chain.WellFormed(text.Body) {
		p.depth = Deep
		request.Prompt, request.MaxTokens = p.String(), p.depth.maxTokens()
		reply, _ = model.AskOptional(ctx, request) // after a failure, the first text will do
		deep, _ := textOf(reply)
		sound := chain.WellFormed(deep.Body) && !reply.Looped && !chain.Echoes(deep.Body, p.forTest())
		if sound && (!deep.CutOff || len(deep.Body) > len(text.Body)) {
			text.Body, text.CutOff = deep.Body, deep.CutOff
		}
		text.Tokens += deep.Tokens
	}
	if p.edit != nil && chain.WellFormed(text.Body) {
		text.Body = p.edit(text.Body)
	}
	if p.positions {
		text.Body = withOriginalPositions(text.Body, model, images)
	}
	if text.CutOff {
		text.Body += "\n" + CutOffNotice
	}
	return text, nil
}

func attach(images ...picture.Encoded) (attached []backend.Image) {
	for _, image := range images {
		attached = append(attached, backend.Image{MIME: image.MIME, Data: image.Data})
	}
	return attached
}

// textOf takes deeperMark off the end of a reply, and reports whether it was there.
func textOf(reply backend.Reply) (_ cache.Text, marked bool) {
	body, marked := strings.CutSuffix(strings.TrimSpace(reply.Text), deeperMark)
	return cache.Text{Body: strings.TrimSpace(body), CutOff: reply.CutOff, Tokens: reply.InputTokens + reply.OutputTokens}, marked
}
