package describe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/settings"
)

// jobOverhead stands for a job's goroutines and small fields in the budget for files.
const jobOverhead = 64 << 10

// Describe returns the text that takes the place of each image of a request,
// given oldest first. In auto mode an image that cannot be described gets a
// note. In specified mode it fails the request, unless it can never be read.
func (e *Engine) Describe(ctx context.Context, view cache.View, caller Caller, images []Image) ([]Outcome, error) {
	var tasks []Task
	ranks := make(map[string]int, len(images))
	for position, image := range slices.Backward(images) {
		if _, repeated := ranks[image.Digest]; !repeated {
			ranks[image.Digest] = len(tasks)
			tasks = append(tasks, Task{Image: image, rank: len(tasks)})
		}
		tasks[ranks[image.Digest]].position = position
	}
	var outcomes []Outcome
	inOrder := make([]Outcome, len(images))
	err := e.With(view, caller, func(s *Session) (err error) {
		var earlier *requestImages
		if s.Differences {
			earlier = &requestImages{images: images}
		}
		for i := range tasks {
			tasks[i].history = earlier
		}
		outcomes, err = s.getAll(ctx, tasks)
		s.seeServed(tasks, outcomes)
		for i, image := range images {
			inOrder[i] = outcomes[ranks[image.Digest]]
		}
		s.inContext(ctx, inOrder)
		return err
	})
	e.onServed(outcomes)
	if err != nil {
		return nil, err
	}
	return inOrder, nil
}

// Get returns a text that stands alone, for one task. Work that it starts goes on if ctx ends.
func (s *Session) Get(ctx context.Context, t Task) (Outcome, error) {
	t.rank = s.rank
	outcomes, err := s.getAll(ctx, []Task{t})
	switch {
	case t.Topic != "":
		s.see(t.images()...)
	case t.Redo != Replace && s.documents == nil: // describing it again leaves an image in its place
		s.seeServed([]Task{t}, outcomes)
	}
	s.inContext(ctx, outcomes)
	return outcomes[0], err
}

// getAll starts every task, and waits for them. On an error, only some outcomes are set.
func (s *Session) getAll(ctx context.Context, tasks []Task) ([]Outcome, error) {
	outcomes := make([]Outcome, len(tasks))
	waits, ctx := errgroup.WithContext(ctx)
	for i, t := range tasks {
		started, err := s.start(ctx, t)
		if err == nil && started.job != nil {
			waits.Go(func() (err error) {
				s.see(started.images...)
				s.keep(ctx, started.images...)
				started.images = nil // only the job may hold their bytes
				outcomes[i], err = s.await(ctx, started)
				return err
			})
			continue
		}
		if err == nil {
			outcomes[i], err = s.served(started.task, started.stored, started.last)
			outcomes[i].Cached = true
		}
		if err != nil {
			waits.Go(func() error { return err })
			break
		}
		if started.last.state != failed {
			s.keep(ctx, t.Image)
		}
	}
	return outcomes, waits.Wait()
}

// ticket is a task that has been started.
type ticket struct {
	task   Task
	stored cache.Text
	last   status
	job    *job    // to wait for; nil: serve from stored and last
	images []Image // the task's, which need no second loading if it started the job
}

// start looks a task up, and starts or joins a job if it needs one.
func (s *Session) start(ctx context.Context, t Task) (ticket, error) {
	stored := s.pick(t, s.view.Texts(ctx, t.Image.ID()))
	switch {
	case t.Redo == Replace && s.documents != nil && stored.Kind != cache.ByModel:
		t.Redo = Improve // a page that no model would read must not keep the others from being replaced
	case t.Redo == Replace:
		stored = cache.Text{}
	}
	if stored.Kind == cache.ByModel || stored.Kind != "" && (s.Plan.Specified || t.Topic != "") {
		return ticket{task: t, stored: stored}, nil
	}

	jobs, key := s.engine.jobs, jobKey{t.Image.Digest, t.Topic, s.Plan.Key()}
	last, j := jobs.find(key)
	if stored.Kind == "" && last.text.Kind == cache.ByOCR && t.Redo != Replace {
		stored = s.pick(t, s.engine.cache.Load(ctx, t.Image.ID())) // that job may have ended just now
	}
	asItIs := ticket{task: t, stored: stored, last: last}
	hasNote := last.err != nil && last.text.Kind == "" && !s.mustAnswer(t)
	isRetry := stored.Kind != "" || hasNote
	background := isRetry && t.Redo == Reuse
	switch {
	case last.state == failed, background && (last.active() || !s.isDue(last, stored)):
		return asItIs, nil
	case last.active():
		return ticket{task: t, stored: stored, job: j, images: t.images()}, nil
	case stored.Kind != "" && !background && len(s.Plan.Models(ctx)) == 0:
		return asItIs, nil
	}

	release, ok := s.reserve(ctx, t, background)
	if !ok {
		return asItIs, context.Cause(ctx)
	}
	j = &job{key: key, session: s, rank: t.rank, background: background || s.background}
	j.fence, j.attempt.Background = s.fence(t.images()...), isRetry
	files, err := s.openAll(t)
	if err != nil {
		release()
		switch {
		case isUnreadable(err):
			asItIs.last = jobs.fail(j, err)
		case isRetry: // what it has will do
		case errors.As(err, new(MissingError)):
			asItIs.last = status{state: cancelled, err: err} // the image itself may yet come another way
		default:
			return asItIs, err
		}
		return asItIs, nil
	}
	if files[0].isPDF {
		j.kind = documentJob
	}
	releaseBase := s.addBase(ctx, t, &files[0])
	j.fence.IDs = append(j.fence.IDs, files[0].base.ids()...)
	// The job outlives the request, whose body the loaders would keep in memory.
	unloadable := t
	unloadable.Image.Load, unloadable.Others, unloadable.history = nil, nil, nil
	work := func(ctx context.Context) (cache.Text, error) {
		return s.write(ctx, j, unloadable, slices.Clone(files), stored)
	}
	started, err := jobs.start(jobs.ctx, j, work, func() { release(); releaseBase() })
	if background {
		return asItIs, err
	}
	images := t.images()
	for i, f := range files {
		images[i].Load = func() ([]byte, error) { return f.data, nil }
	}
	return ticket{task: t, stored: stored, job: started, images: images}, err
}

// mustAnswer reports whether a task fails when it gets no text, where others get a note.
func (s *Session) mustAnswer(t Task) bool {
	return s.Plan.Specified || t.Topic != "" || t.Redo == Replace
}

// isDue reports whether it is time to try for better than a stand-in or a note.
func (s *Session) isDue(last status, stored cache.Text) bool {
	const firstBackoff, longestBackoff, ocrRetryAfter = 30 * time.Second, time.Hour, time.Minute
	since := time.Since(last.ended)
	if last.tries > 1 && since < min(firstBackoff<<min(last.tries-2, 10), longestBackoff) {
		return false
	}
	return s.Plan.Available(last.failures) || stored.Kind == "" && since >= ocrRetryAfter
}

// reserve gets room for a task's files. If a request cannot get it by its
// deadline, a later turn brings the image again.
func (s *Session) reserve(ctx context.Context, t Task, background bool) (release func(), ok bool) {
	if s.documents != nil {
		return func() {}, true // Pages has room for each page
	}
	size := s.roomFor(t.images()...)
	release, ok = s.engine.files.TryReserve(size)
	if ok || background {
		return release, ok
	}
	ctx, cancel := s.untilDeadline(ctx)
	defer cancel()
	release, err := s.engine.files.Reserve(ctx, size)
	return release, err == nil
}

func (s *Session) roomFor(images ...Image) int64 {
	size := int64(jobOverhead)
	for _, image := range images {
		size += cmp.Or(image.Size, s.Limits.Bytes)
	}
	return size
}

func (s *Session) untilDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.caller.Deadline.IsZero() || s.documents != nil {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, s.caller.Deadline)
}

// write is a job's work. It returns the text that is in the store afterwards, if
// any, and why that is not as good as it could be. had is what the job began with.
func (s *Session) write(ctx context.Context, j *job, t Task, files []file, had cache.Text) (cache.Text, error) {
	store, id := s.engine.cache, t.Image.ID()
	claim, err := store.Claim(ctx, j.fence, id, t.Topic)
	if err != nil {
		return cache.Text{}, err
	}
	defer claim.Release()
	ctx, j.claim = claim.Context, claim
	stored := s.pick(t, store.Load(ctx, id))
	if t.Redo != Replace && stored.Kind != "" && stored.Kind != had.Kind {
		return stored, nil // another process was first
	}

	text, shortfall := s.read(ctx, j, t, files, stored)
	text.ID, text.Digest, text.Topic, text.Created = id, t.Image.Digest, t.Topic, time.Now()
	// A document's text is made from its pages too.
	fence := cache.Fence{Generation: j.fence.Generation, IDs: slices.Concat(j.fence.IDs, text.Pages())}
	switch {
	case text.Kind == "" && ctx.Err() != nil:
		return cache.Text{}, context.Cause(ctx)
	case t.Redo == Replace && stored.Kind == cache.ByModel && text.Kind != cache.ByModel:
		return cache.Text{}, cmp.Or(shortfall, s.Plan.NoModel())
	case t.Redo == Replace && shortfall != nil && (stored.Kind != "" || text.Kind != cache.ByOCR):
		return cache.Text{}, shortfall
	case t.Redo == Replace:
		err = store.Replace(ctx, fence, text)
	case text.Kind == "" && stored.Kind == "":
		return text, shortfall
	case text.Kind == "" || text.Kind == stored.Kind:
		return stored, shortfall
	default:
		err = store.Add(ctx, fence, text)
	}
	if err != nil {
		return cache.Text{}, err
	}
	// If a lease ran out, another text may have been stored first. That one wins.
	return cmp.Or(s.pick(t, store.Load(ctx, id)), text), shortfall
}

// read has the plan's models read the files, and falls back as the mode allows.
// A text can come with an error, which says why it is only a stand-in or a refusal.
func (s *Session) read(ctx context.Context, j *job, t Task, files []file, stored cache.Text) (cache.Text, error) {
	if err := s.admit(ctx); err != nil {
		return cache.Text{}, err
	}
	if t.Crop != nil && t.Find == "" {
		if err := crop(ctx, files, *t.Crop); err != nil {
			return cache.Text{}, err
		}
	}
	switch {
	case j.kind == documentJob:
		return s.readDocument(ctx, j, t, files[0])
	case t.ByOCR:
		return s.readByOCR(ctx, j, t, files, "")
	}

	text, err := s.readByModels(ctx, j, t, files)
	if t.Topic != "" || !IsUnanswered(err) {
		return text, err
	}
	noModel := errors.Is(err, chain.ErrNoModel)
	if noModel {
		err = nil // to someone who uses OCR alone, that is no failure
	}
	if s.Plan.OCR && (stored.Kind == "" || noModel) {
		notice := StandInNotice
		if noModel {
			notice = ""
		}
		text, ocrErr := s.readByOCR(ctx, j, t, files, notice)
		return text, errors.Join(err, ocrErr)
	}
	failure, _ := errors.AsType[*chain.Failure](err)
	if !s.Plan.Specified || failure.Kind != backend.Rejected {
		return cache.Text{}, err
	}
	// The image is in the history for good, so it must not fail every later turn too.
	refusal := note(t.Image, reasonRefused)
	refusal.Kind, refusal.Source, refusal.Describer = cache.Refusal, text.Source, text.Describer
	explained := *failure
	explained.Remedy = message.New("go_on_without", "Send again to go on without %s, or choose another describer", refusal.ID)
	return refusal, &explained
}

// admit spends one new image of the caller's allowance. A document's pages wait for theirs.
func (s *Session) admit(ctx context.Context) error {
	switch allowance := s.caller.Allowance; {
	case allowance == nil:
		return nil
	case s.documents != nil:
		return allowance.Wait(ctx)
	case !allowance.Allow():
		return ErrTooManyImages
	}
	return nil
}

// readByModels gives each model its turn. If they all fail, the text only names the last that was asked.
func (s *Session) readByModels(ctx context.Context, j *job, t Task, files []file) (text cache.Text, err error) {
	d := s.differenceOf(ctx, files[0], cache.ByModel)
	if d != nil && len(d.unread) == 0 {
		text = cache.Text{Kind: cache.ByModel, Source: d.base.text.Source, Describer: d.base.text.Describer}
		d.fill(&text, s.frameFor(t, text.Describer, files), "nothing new", "")
		return text, nil
	}
	err = s.Plan.Try(ctx, &j.attempt, func(model *chain.Model) error {
		if text.Source != "" {
			j.claim.Renew() // an image that another process has forgotten goes to no further model
		}
		if err := s.engine.jobs.ask(j, model.Source(), model.Name); err != nil {
			return err
		}
		started := time.Now()
		var reply cache.Text
		var err error
		if d != nil {
			reply, err = d.ask(ctx, model, s.Language)
		} else {
			reply, err = s.look(ctx, j, t.Question, model, files)
		}
		text = cache.Text{Source: model.Source(), Describer: model.Name}
		if err != nil {
			return err
		}
		if t.Topic == "" {
			reply.Body = withUndrawnText(reply.Body, files[0])
		}
		text.Kind, text.CutOff, text.Tokens, text.Took = cache.ByModel, reply.CutOff, reply.Tokens, time.Since(started)
		frame := s.frameFor(t, model.Name, files)
		text.Body, text.Summary = frame.Around(reply.Body), SummaryOf(reply.Body)
		if d != nil {
			d.fill(&text, frame, text.Summary, d.part(reply.Body))
		}
		return nil
	})
	return text, err
}

func (s *Session) readByOCR(ctx context.Context, j *job, t Task, files []file, notice string) (cache.Text, error) {
	if err := s.engine.jobs.ask(j, s.ocrSource(), settings.OCRModel); err != nil {
		return cache.Text{}, err
	}
	started := time.Now()
	var content string
	var err error
	d := s.differenceOf(ctx, files[0], cache.ByOCR)
	if d != nil {
		content, err = d.read(ctx, s.OCR)
	} else {
		content, err = s.OCR.Read(ctx, files[0].data)
	}
	if isUnreadable(err) || ctx.Err() != nil && err != nil {
		return cache.Text{}, err
	}
	if err != nil {
		j.attempt.Called = j.attempt.Called || errors.Is(err, context.DeadlineExceeded)
		failure := chain.Misconfigured(settings.OCRModel, message.Of(err), message.New("run_doctor", "Run `dsh-vision doctor` to check it"))
		s.Chain.RecordOCR(failure)
		return cache.Text{}, failure
	}
	s.Chain.RecordOCR(nil)
	content = withUndrawnText(cmp.Or(strings.TrimRight(content, "\n"), noText), files[0])
	frame := s.frameFor(t, s.OCR.InUse(ctx)+" OCR", files)
	frame.Notice = OCRNotice + " " + notice
	text := cache.Text{
		Kind: cache.ByOCR, Source: s.ocrSource(), Describer: frame.Describer,
		Body: frame.Around(content), Summary: SummaryOf("Text: " + OneLine(content)), Took: time.Since(started),
	}
	if d != nil {
		d.fill(&text, frame, OneLine(content), "")
	}
	return text, nil
}

// await waits for a job until the caller's deadline. In auto mode only one turn
// waits that long: later ones go on at once.
func (s *Session) await(ctx context.Context, started ticket) (Outcome, error) {
	jobs, t, j, had := s.engine.jobs, started.task, started.job, started.stored
	first := jobs.watch(j, s.caller.Deadline).deadline
	overdue := !s.Plan.Specified && s.documents == nil && !s.caller.Deadline.IsZero() && time.Now().After(first)
	if !overdue {
		waiting, cancel := s.untilDeadline(ctx)
		defer cancel()
		select {
		case <-j.over:
		case <-waiting.Done():
		}
	}
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}

	now := jobs.watch(j, s.caller.Deadline)
	forgotten := errors.Is(now.err, cache.ErrForgotten) && !errors.Is(now.err, errForgottenHere)
	if forgotten && now.fence.Generation < s.fence().Generation {
		// That job began before the image was forgotten, but this request may have come after.
		t.history = nil // it is not safe to share, and its base may be what was forgotten
		outcomes, err := s.getAll(ctx, []Task{t})
		return outcomes[0], err
	}
	var stored cache.Text
	if !now.active() && (now.err == nil || !s.Plan.Specified) && now.text.Kind != "" {
		stored = now.text
	}
	outcome, err := s.served(t, stored, now)
	outcome.Cached = overdue || had.Kind != "" && had.Body == outcome.Body
	return outcome, err
}

// served says what takes an image's place in each state of its job, or why the request fails.
func (s *Session) served(t Task, stored cache.Text, j status) (Outcome, error) {
	mustAnswer := s.mustAnswer(t)
	mayNote := !mustAnswer && s.documents == nil // a cancelled page ends its document
	unreadable, _ := errors.AsType[*picture.UnreadableError](j.err)
	missing, isMissing := errors.AsType[MissingError](j.err)
	switch {
	case stored.Kind != "" && j.state != cancelled:
		return Outcome{Text: stored, Err: j.err}, nil
	case j.state == failed && t.Topic == "" && t.Redo != Replace:
		return Outcome{Text: note(t.Image, unreadable.Reason.Text), Err: j.err}, nil
	case isMissing:
		return Outcome{Text: note(t.Image, string(missing)), Err: j.err}, nil
	case mustAnswer && (j.state == none || j.active()):
		return Outcome{}, ErrStillWorking
	case j.state == cancelled && errors.Is(j.err, cache.ErrForgotten) && mayNote:
		return Outcome{Text: note(t.Image, reasonForgotten), Err: j.err}, nil
	case j.state == cancelled && errors.Is(j.err, ErrCancelled) && mayNote:
		return Outcome{Text: note(t.Image, reasonCancelled), Err: j.err}, nil
	case j.state == cancelled:
		return Outcome{}, j.err
	case mustAnswer:
		return Outcome{Text: cache.Text{ID: t.Image.ID()}, Err: j.err}, j.err
	case j.err == nil || j.text.Kind != "": // its first try has not ended, or its stand-in is gone
		return Outcome{Text: note(t.Image, reasonPending), Err: ErrStillWorking}, nil
	case j.text.Body != "": // a document with some pages missing
		return Outcome{Text: j.text, Err: j.err}, nil
	}
	return Outcome{Text: note(t.Image, reasonFailed), Err: j.err}, nil
}
