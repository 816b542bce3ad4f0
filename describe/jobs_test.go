package describe

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestRequestsInEveryProcessShareOneCall(t *testing.T) {
	inWorld(t, func(w *world) {
		processes := []*process{w.start("a"), w.start("a")}
		var requests []*request
		for i := range 16 { // no time passes, so all of them arrive while the call runs
			requests = append(requests, processes[i%2].send(images(1)...))
		}
		for _, r := range requests {
			if r.want("reply 1 ").outcomes[0].Cached {
				w.Error("one found the text stored already")
			}
		}
		w.wantCalls(1)
	})
}

func TestACallOutlivesItsRequest(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.start("a")
		p.send(images(20)...).leave()
		time.Sleep(time.Minute)
		p.send(images(20)...).want("reply").wantWait(0)
		w.wantCalls(20)
	})
}

func TestOneRequestsManyImagesDoNotHoldUpAnothersOne(t *testing.T) {
	inWorld(t, func(w *world) {
		p, all := w.start("a"), images(41)
		p.send(all[1:]...)
		p.send(all[0]).want("reply").wantWait(2 * time.Second)
	})
}

func TestOnlyOneTurnWaitsUntilTheDeadline(t *testing.T) {
	inWorld(t, func(w *world) {
		p, all := w.start("a"), images(25)
		w.set("a", behaviour{takes: 85 * time.Second})
		p.send(all...).wantWait(waitLimit)
		time.Sleep(time.Second)
		p.send(all[0]).want("still being read").wantWait(0)
		time.Sleep(100 * time.Second)
		p.send(all...).want("reply").wantWait(0)
		w.wantCalls(25)
	})
}

func TestJobsHoldNoMoreFilesThanTheirBudget(t *testing.T) {
	inWorld(t, func(w *world) {
		p, all, loaded := w.start("a"), images(30), 0
		p.memory = 3 * (all[0].Size + jobOverhead + 100)
		p.configure("a")
		w.set("a", hangs)
		for _, image := range all {
			p.send(image).leave()
			p.send(image).leave()
		}
		synctest.Wait()
		loaded = len(p.jobs.active)
		if w.wantCalls(3); loaded != 3 {
			w.Errorf("%d jobs hold their files", loaded)
		}

		w.set("a", behaviour{})
		p.configure("b")
		p.send(all...).want("reply").wantWait(10 * time.Second)
	})
}

func TestAnImageThatKeepsFailingIsTriedLessAndLess(t *testing.T) {
	inWorld(t, func(w *world) {
		p, image := w.start("a"), images(1)[0]
		w.set("a", mumbles)
		p.send(image).want("letters of").wantWait(time.Second)
		for i, pause := range []time.Duration{0, 30, 60, 120, 240, 480, 960, 1920, 3600, 3600} {
			if pause > 0 {
				time.Sleep((pause - 1) * time.Second)
				p.send(image).want("letters of").wantWait(0)
				w.wantCalls(i + 1)
			}
			time.Sleep(time.Second)
			p.send(image).want("letters of").wantWait(0)
			w.wantCalls(i + 2)
			time.Sleep(time.Second)
			synctest.Wait()
		}
	})
}

func TestARefusedImageIsNotSentToThatDescriberAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		p, image := w.start("a", "b"), images(1)[0]
		w.set("a", refuses)
		w.set("b", denies)
		p.send(image).want("letters of")
		w.set("b", behaviour{})
		time.Sleep(time.Hour)
		p.send(image).want("letters of")
		time.Sleep(time.Minute)
		p.send(image).want(`by="b"`)
		w.wantCalls(3)
	})
}

func TestOCRGetsAnotherChanceAtANote(t *testing.T) {
	inWorld(t, func(w *world) {
		p, image := w.start(), images(1)[0]
		w.ocrFails = true
		p.send(image).want("is not shown")
		w.ocrFails = false
		time.Sleep(time.Minute)
		p.send(image).want("is not shown")
		p.send(image).want("letters of")
	})
}

func TestAFailedSpecifiedRequestStartsNoMoreCalls(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("a", denies)
		r := w.start("!a").send(images(20)...)
		<-r.done
		time.Sleep(time.Minute)
		if w.wantCalls(8); r.err == nil || !strings.Contains(r.err.Error(), "describer a failed") {
			w.Errorf("got %v", r.err)
		}
	})
}

func TestOnlyTheTileThatFailedIsPaidForAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.start("a")
		w.set("a", behaviour{fails: mumbles.fails, only: 2})
		p.send(longImage()).want("letters of")
		w.wantCalls(3)
		p.send(longImage())
		time.Sleep(time.Minute)
		p.send(longImage()).want("Part 3 of 3")
		w.wantCalls(4)
	})
}

func TestNewSettingsStopTheImagesThatTheyForbid(t *testing.T) {
	inWorld(t, func(w *world) {
		p, all := w.start("a"), images(30)
		w.set("a", denies)
		p.send(all[:15]...).want("letters of")
		w.set("a", hangs)
		time.Sleep(time.Minute)
		p.send(all[:15]...).want("letters of") // retries, of which seven are queued
		waiting := p.send(all[15:]...)
		w.wantCalls(16)

		p.configure()
		waiting.want("letters of").wantWait(0)
		time.Sleep(time.Hour)
		w.wantCalls(16)
	})
}

func TestNewSettingsLetACallFinishThatTheyAllow(t *testing.T) {
	inWorld(t, func(w *world) {
		p, all := w.start("a", "b"), images(2)
		r := p.send(all[0])
		p.configure("c", "a")
		r.want(`by="a"`).wantWait(time.Second)

		// It does not fail over by its old plan.
		w.set("c", denies)
		r = p.send(all[1])
		p.configure("c")
		r.want("letters of")
		if slices.ContainsFunc(w.callsOf(all[1]), func(c *call) bool { return c.describer != "c" }) {
			w.Error("a describer was asked after its removal")
		}
	})
}

func TestForgettingUndoesWhatIsInFlight(t *testing.T) {
	inFlight := map[string]func(*world, *process, Image){
		"a call": func(_ *world, p *process, image Image) { p.send(image) },
		"a queued image": func(_ *world, p *process, image Image) {
			p.send(append([]Image{image}, images(20)[1:]...)...)
		},
		"a background retry": func(w *world, p *process, image Image) {
			w.set("a", mumbles)
			p.send(image).want("letters of")
			w.set("a", behaviour{})
			p.send(image)
		},
		"a text that waits for the store": func(_ *world, p *process, image Image) {
			p.store.down.Store(true)
			p.send(image).want("reply")
			p.store.down.Store(false)
		},
		"a comparison that has it second": func(_ *world, p *process, image Image) {
			go p.ask("compare", images(2)[1], image) //nolint:errcheck // it is cancelled
			synctest.Wait()
		},
	}
	for name, begin := range inFlight {
		for _, way := range []string{"here", "elsewhere", "with all others"} {
			t.Run(name+"/"+way, func(t *testing.T) {
				inWorld(t, func(w *world) {
					p, image := w.start("a"), images(1)[0]
					begin(w, p, image)
					calls := len(w.callsOf(image))
					switch way {
					case "here":
						p.forget(image.ID())
					case "elsewhere":
						w.start().forget(image.ID())
					default:
						w.start().forget(cache.EveryImage)
					}
					w.wantNoTrace(image)
					time.Sleep(time.Hour)
					w.wantNoTrace(image)
					if len(w.callsOf(image)) != calls {
						w.Error("it went to a describer afterwards")
					}
					p.send(image).want("reply").wantWait(time.Second)
				})
			})
		}
	}
}

func TestARequestAfterAForgetElsewhereDoesNotShareTheOldCallsFate(t *testing.T) {
	inWorld(t, func(w *world) {
		p, image := w.start("a"), images(1)[0]
		before := p.send(image)
		w.start().forget(image.ID())
		after := p.send(image)
		before.want("forgotten while it was being read")
		after.want("reply 2 ")
	})
}

func TestTilesFromBeforeAForgetAreNotUsed(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.start("a")
		w.set("a", behaviour{fails: mumbles.fails, only: 2})
		p.send(longImage()).want("letters of")
		w.start().forget(longImage().ID())
		if body := p.send(longImage()).want("Part 3").outcomes[0].Body; strings.Contains(body, "reply 1 ") {
			w.Errorf("got %s", body)
		}
	})
}

func TestForgettingAnUnknownImageSaysSo(t *testing.T) {
	inWorld(t, func(w *world) {
		p, all := w.start("a"), images(2)
		p.send(all[0]).want("reply")
		if got, err := p.Forget(w.Context(), all[0].ID(), all[1].ID()); err != nil || !slices.Equal(got.Unknown, []string{all[1].ID()}) {
			w.Errorf("got %v, %v", got, err)
		}
	})
}

func TestDescribingAgainKeepsAnswersAndHoldsTheClaim(t *testing.T) {
	inWorld(t, func(w *world) {
		p, other, image := w.start("a"), w.start("a"), images(1)[0]
		p.send(image).want("reply 1 ")
		answer, _ := p.ask("why", image)
		for _, by := range []*process{p, p, other} {
			go by.DescribeAgain(w.Context(), image.ID()) //nolint:errcheck // the text shows the result
			w.wantCalls(3)
		}
		time.Sleep(time.Minute)
		p.send(image).want("reply 4 ")
		if again, err := other.ask("why", image); again.Body != answer.Body || err != nil {
			w.Errorf("the answer is now %q, %v", again.Body, err)
		}
		w.wantCalls(4)
	})
}

func TestDescribingAgainFailsRatherThanRepeatAStandIn(t *testing.T) {
	inWorld(t, func(w *world) {
		p, image := w.start("a"), images(1)[0]
		w.set("a", denies)
		p.send(image).want("letters of")
		if _, err := p.DescribeAgain(w.Context(), image.ID()); !IsUnanswered(err) {
			w.Errorf("got %v", err)
		}
		w.wantCalls(2)
	})
}

func TestClosingGivesUpTheClaims(t *testing.T) {
	inWorld(t, func(w *world) {
		p, image := w.start("a"), images(1)[0]
		r := p.send(image)
		p.Close()
		if <-r.done; !errors.Is(r.err, ErrStopping) {
			w.Errorf("got %v", r.err)
		}
		w.start("a").send(image).want("reply 2 ").wantWait(time.Second)
	})
}

func TestAPanicIsANote(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.start()
		config := *p.jobs.config.Load()
		config.OCR = fakeOCR{} // with no world, it dereferences nil
		p.Configure(config)
		p.send(NewImage(testenv.PNG(1, 32))).want("is not shown")
		if !strings.Contains(w.log.String(), "panicked") {
			w.Errorf("the log has: %s", w.log.String())
		}
	})
}
