package server

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/proxy/guard"
)

func idOf(file []byte) string { return describe.NewImage(file).ID() }

func screens(files ...[]byte) string {
	var parts []object
	for _, file := range files {
		parts = append(parts, inline(file))
	}
	return chat(parts...)
}

func framesIn(told string) string {
	return strings.Join(regexp.MustCompile(`(?s)<image_content .*?</image_content>`).FindAllString(told, -1), "\n")
}

// steps sends a turn for each screenshot, and checks that no turn changes what the last was told.
func (r *rig) steps(files ...[]byte) (texts []string) {
	r.Helper()
	told := ""
	for n := range files {
		now := framesIn(r.told(screens(files[:n+1]...)))
		added, stands := strings.CutPrefix(now, told)
		if !stands {
			r.Fatalf("step %d has changed an earlier text:\n%s", n+1, now)
		}
		told, texts = now, append(texts, added)
	}
	return texts
}

// numberEach answers as it is asked to, with a line for each place.
func numberEach(call fake.Call) fake.Answer {
	asked := regexp.MustCompile(`changed in (\d+) places`).FindStringSubmatch(call.Prompt)
	if asked == nil {
		return fake.Described(fmt.Sprint("whole screen ", call.N))
	}
	count, _ := strconv.Atoi(asked[1])
	lines := []string{"Summary: changed", "**Text:**"}
	for n := range count {
		lines = append(lines, fmt.Sprintf("%d. place %d of call %d", n+1, n+1, call.N))
	}
	return fake.Answer{Text: strings.Join(lines, "\n")}
}

func typedInto(s testenv.Screen) testenv.Screen {
	s.Write(40, 240, 20, 0, "ann@example.com")
	return s
}

func TestOnlyWhatChangedIsRead(t *testing.T) {
	for name, yaml := range map[string]string{"auto": oneDescriber, "specified": specified} {
		t.Run(name, func(t *testing.T) {
			r, first, second := start(t, yaml), shop("123").PNG(), shop("128").PNG()
			run := [][]byte{first, second, picture.EncodePNG(shop("123").RGBA), shop("123").JPEG(90), testenv.NewScreen(640, 400, 0).PNG()}
			texts := r.steps(run...)
			r.wantAll(texts[1], "Same as "+idOf(first)+", but at", "[143,325,10,16]", "fake description 2 of 2 image")
			r.wantAll(texts[2], "Same as "+idOf(first)+", pixel for pixel")
			r.wantAll(texts[3], "Same as "+idOf(first)+", with no other visible change")
			r.wantAll(texts[4], "fake description 3 of 1 image")
			r.wantNone(texts[4], "Same as")
			r.wantCalls(3, 0)
			if shown := r.vision.Requests()[1].Images; shown[0].Width*shown[0].Height+shown[1].Width*shown[1].Height > 640*400/10 {
				t.Errorf("it was shown %dx%d", shown[1].Width, shown[1].Height)
			}

			told := r.last().Text
			r.restart()
			if again := r.told(screens(run...)); again != told {
				t.Errorf("after a restart:\n%s", again)
			}
		})
	}
}

func TestAChangeIsReadAndToldOnce(t *testing.T) {
	r := start(t, oneDescriber)
	r.vision.Respond(numberEach)
	first, typed, both, total := shop("123").PNG(), typedInto(shop("123")).PNG(), typedInto(shop("128")).PNG(), shop("128").PNG()
	texts := r.steps(first, typed, both, total)
	r.wantAll(texts[2], "Same as "+idOf(typed), "[143,325,10,16] place 1 of call 3")
	r.wantNone(texts[2], "call 2")
	r.wantAll(texts[3], "Same as "+idOf(both), "back as in "+idOf(first))
	r.wantCalls(3, 0)

	// Without the steps between, it has every change.
	r.wantAll(r.told(screens(first, both)), "Same as "+idOf(first), "place 1 of call 2", "place 1 of call 3")
	r.restart()
	if again := r.steps(first, typed, both, total); strings.Join(again, "") != strings.Join(texts, "") {
		t.Errorf("after a restart: %q", again)
	}

	r.forget(idOf(typed))
	r.wantNone(r.told(screens(first, both, total)), "call 2", idOf(typed))
}

func TestADifferenceStandsAloneWhenItMust(t *testing.T) {
	r, first, second, third := start(t, oneDescriber), shop("123").PNG(), shop("128").PNG(), shop("129").PNG()
	r.steps(first, second, third)
	if told := r.told(screens(second, third)); strings.Count(told, "fake description 1 ") != 1 || strings.Index(told, "description 1 ") > strings.Index(told, "description 2 ") {
		t.Error(told)
	}
	r.wantAll(r.do(http.MethodPost, "/_vision/api/analyze", toJSON(object{"images": []string{idOf(third)}})).body, "fake description 1 ", "fake description 3 ")

	// The base's original is not in this request.
	r.wantNone(r.steps(third, shop("120").PNG())[1], "Same as")

	again, err := r.app.Engine.DescribeAgain(t.Context(), idOf(second))
	r.check(err)
	r.wantNone(again.Body, "Same as", "fake description 1 ")
	r.wantAll(r.told(screens(first, second)), again.Body)

	r.forget(idOf(first))
	r.wantNone(r.told(screens(second, third)), idOf(first), "fake description 1 ", "fake description 3 ")
	if file := testenv.FileHolding(t, string(r.home), idOf(first), "fake description 3 "); file != "" {
		t.Errorf("%s has something of the forgotten image", file)
	}
}

func TestADifferenceThatIsUnderWayGoesWithItsBase(t *testing.T) {
	r, first, second := start(t, oneDescriber+noOCR), shop("123").PNG(), shop("128").PNG()
	r.told(screens(first))
	release, done := hold(r.vision), make(chan struct{})
	go func() { defer close(done); r.post(screens(first, second)) }()
	testenv.Eventually(t, "the difference is being read", func() bool { return r.vision.Calls() == 2 })
	r.forget(idOf(first))
	release()
	<-done
	r.wantNone(r.told(screens(second)), idOf(first))
}

func TestSimilarScreensOfOneRequestAreReadSideBySide(t *testing.T) {
	r, first := start(t, oneDescriber), shop("100").PNG()
	r.told(screens(first))
	release, done := hold(r.vision), make(chan struct{})
	go func() {
		defer close(done)
		r.post(screens(first, shop("101").PNG(), shop("102").PNG(), shop("103").PNG()))
	}()
	testenv.Eventually(t, "all three are being read", func() bool { return r.vision.Calls() == 4 })
	release()
	if <-done; strings.Count(r.last().Text, "Same as "+idOf(first)) != 3 {
		t.Error(r.last().Text)
	}
}

func TestARepeatedPromptIsNoDifference(t *testing.T) {
	r, first := start(t, twoDescribers), shop("123").PNG()
	r.told(screens(first))
	r.vision.Respond(func(call fake.Call) fake.Answer {
		return fake.Answer{Text: regexp.MustCompile(`(?s)Say briefly.*verbatim\.`).FindString(call.Prompt)}
	})
	r.wantAll(r.steps(first, shop("128").PNG())[1], `by="backup"`, "Same as")
}

func TestOCRReadsOnlyWhatChanged(t *testing.T) {
	testenv.Tool(t, "tesseract")
	r, first := start(t, "describers: []\n"), shop("123").PNG()
	texts := r.steps(first, typedInto(shop("128")).PNG())
	r.wantAll(texts[1], "Same as "+idOf(first), "Email\nann@example.com", "Total due 128 (was: Total due 123)", describe.OCRNotice)
	r.wantNone(texts[1], "Refund")
}

func TestAStandInIsNoBaseForAModel(t *testing.T) {
	testenv.Tool(t, "tesseract")
	r, first := start(t, "describers: []\n"), shop("123").PNG()
	r.told(screens(first))
	r.configure(oneDescriber)
	r.vision.Respond(func(call fake.Call) fake.Answer {
		return fake.Answer{Hang: string(call.Images[0].Data) == string(first)}
	})
	r.wantNone(r.told(screens(first, shop("128").PNG())), "Same as")
}

func TestAnotherTokenLearnsNothingOfTheBase(t *testing.T) {
	const ann, bob = "ann-0123456789abcdef", "bob-0123456789abcdef"
	r := start(t, oneDescriber+"tokens: [{name: ann, tokenEnv: ANN}, {name: bob, tokenEnv: BOB}]\n", func(r *rig) { r.saveKey("ANN", ann); r.saveKey("BOB", bob) })
	secret, blanked := typedInto(shop("123")).PNG(), shop("123").PNG()
	r.told(screens(secret), guard.TokenHeader, ann)
	toAnn := r.told(screens(secret, blanked), guard.TokenHeader, ann)
	r.wantAll(toAnn, "Same as")
	r.wantNone(r.told(screens(blanked), guard.TokenHeader, bob), idOf(secret), "fake description 1 ", "fake description 2 ")
	if again := r.told(screens(secret, blanked), guard.TokenHeader, ann); again != toAnn {
		t.Error(again)
	}
}

func TestDifferencesCanBeTurnedOff(t *testing.T) {
	r, first, second := start(t, oneDescriber), shop("123").PNG(), shop("128").PNG()
	before := r.steps(first, second)
	r.configure(oneDescriber + "differences: false\n")
	after := r.steps(first, second, shop("129").PNG())
	r.wantAll(after[1], before[1])
	r.wantNone(after[2], "Same as")
}

func TestUploadsAreReadAsDifferencesToo(t *testing.T) {
	r, first := start(t, oneDescriber+"originals: {keep: false}\n"), shop("123").PNG()
	earlier := byID(r.uploaded(first))
	r.told(chat(earlier))
	r.wantAll(r.told(chat(earlier, byID(r.uploaded(shop("128").PNG())))), "Same as "+idOf(first), "of 2 image")
}

func TestEveryProtocolOnAnyReplicaGetsTheSameDifference(t *testing.T) {
	shared := oneDescriber + "store: " + testenv.StartRedis(t).URL + "\n"
	writer, reader := start(t, shared), start(t, shared)
	writer.vision.Respond(numberEach)
	run := [][]byte{shop("123").PNG(), typedInto(shop("123")).PNG(), typedInto(shop("128")).PNG()}
	want := strings.Join(writer.steps(run...), "")
	writer.wantAll(want, "Same as "+idOf(run[1]))
	for path, form := range map[string]struct{ body, image string }{
		chatPath:                           {`{"model":"m","messages":[{"role":"user","content":[%s]}]}`, `{"type":"image_url","image_url":{"url":"data:image/png;base64,%s"}}`},
		"/v1/messages":                     {`{"model":"m","max_tokens":9,"messages":[{"role":"user","content":[%s]}]}`, `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"%s"}}`},
		"/v1/responses":                    {`{"model":"m","input":[{"role":"user","content":[%s]}]}`, `{"type":"input_image","image_url":"data:image/png;base64,%s"}`},
		"/v1beta/models/m:generateContent": {`{"contents":[{"role":"user","parts":[%s]}]}`, `{"inlineData":{"mimeType":"image/png","data":"%s"}}`},
	} {
		var parts []string
		for _, file := range run {
			parts = append(parts, fmt.Sprintf(form.image, encoded(file)))
		}
		got := reader.do(http.MethodPost, path, fmt.Sprintf(form.body, strings.Join(parts, ",")), "Anthropic-Version", "2023-06-01", "X-Goog-Api-Key", "k")
		if got.status != http.StatusOK || framesIn(reader.last().Text) != want {
			t.Errorf("%s: %s\n%s", path, got.body, reader.last().Text)
		}
	}
	reader.wantCalls(0, 0)
}
