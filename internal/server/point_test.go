package server

import (
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/console"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/picture"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func box(x, y, w, h int) image.Rectangle { return image.Rect(x, y, x+w, y+h) }

// shop has two buttons of one name, a field and a total.
func shop(total string) testenv.Screen {
	s := testenv.NewScreen(640, 400, 0xffffff)
	for i := range 2 {
		s.Write(30, 66+60*i, 20, 0x1f2328, fmt.Sprint("Order ", 1041+i))
		s.Round(box(400, 40+60*i, 140, 40), 6, 0x1f6feb)
		s.Write(438, 67+60*i, 20, 0xffffff, "Refund")
	}
	s.Write(30, 200, 20, 0x1f2328, "Email")
	s.Fill(box(30, 212, 300, 40), 0x8c959f)
	s.Fill(box(31, 213, 298, 38), 0xffffff)
	s.Write(30, 340, 20, 0x1f2328, "Total due "+total)
	return s
}

func (r *rig) query(query object, images ...any) reply {
	query["images"], query["json"] = images, true
	return r.do(http.MethodPost, console.AnalyzePath, toJSON(query))
}

// result returns what a path selects from the only result of a query that must succeed.
func (r *rig) result(path string, query object, images ...any) string {
	r.Helper()
	got := r.query(query, images...)
	if got.status != http.StatusOK {
		r.Fatalf("%v: %s", query["task"], got.body)
	}
	return gjson.Get(got.body, "results.0."+path).Raw
}

func (r *rig) wantResult(path, want string, query object, images ...any) {
	r.Helper()
	if got := r.result(path, query, images...); got != want {
		r.Errorf("%v %v %v: %s is %s, want %s", query["task"], query["question"], query["region"], path, got, want)
	}
}

func locate(what string) object { return object{"task": "locate", "question": what} }

func TestTextIsLocatedWithNoModel(t *testing.T) {
	testenv.Tool(t, "tesseract")
	r, shot := start(t, specified), shop("128").PNG()
	r.wantResult("[cached,boxes]", `[false,[{"label":"Refund","box":[400,40,140,40],"by":"ocr"},{"label":"Refund","box":[400,100,140,40],"by":"ocr"}]]`, locate("Refund"), shot)
	id := describe.NewImage(shot).ID()
	r.wantResult("[cached,boxes.#.box]", "[true,[[30,212,300,40]]]", locate("the Email field"), id)
	r.wantResult("boxes.#.box", "[[400,100,140,40]]", object{"task": "locate", "question": "refund", "region": "0,90,640,60"}, id)
	r.wantCalls(0, 0)

	r.configure("describers: []\n")
	r.wantResult("boxes", "[]", locate("Order 1043"), id)
	r.wantAll(r.result("answer", locate("the gear icon"), id), "was not found", "only the text was searched")

	r.forget(id)
	r.wantResult("cached", "false", locate("Refund"), shot)
}

// pointAtBlue answers as a model of each family would, a little off, for the blue thing in what it is shown.
func pointAtBlue(t *testing.T, word func(x1, y1, x2, y2, width, height float64) string) func(fake.Call) fake.Answer {
	return func(call fake.Call) fake.Answer {
		shown, _, err := image.Decode(strings.NewReader(string(call.Images[0].Data)))
		if err != nil {
			t.Error(err)
		}
		var blue image.Rectangle
		for i := range call.Images[0].Width * call.Images[0].Height {
			x, y := i%call.Images[0].Width, i/call.Images[0].Width
			if red, _, b, _ := shown.At(x, y).RGBA(); b > red+0x6000 {
				blue = blue.Union(box(x, y, 1, 1))
			}
		}
		if blue.Empty() {
			return fake.Answer{Text: "[]"}
		}
		return fake.Answer{Text: word(float64(blue.Min.X+4), float64(blue.Min.Y-3), float64(blue.Max.X+2), float64(blue.Max.Y-2), float64(shown.Bounds().Dx()), float64(shown.Bounds().Dy()))}
	}
}

func TestAModelsBoxComesBackInTheOriginalsPixels(t *testing.T) {
	thousandths := func(format string) func(x1, y1, x2, y2, w, h float64) string {
		return func(x1, y1, x2, y2, w, h float64) string {
			return fmt.Sprintf(format, int(1000*x1/w), int(1000*y1/h), int(1000*x2/w), int(1000*y2/h))
		}
	}
	gemini := thousandths("```json\n[{\"box_2d\": [%[2]d, %[1]d, %[4]d, %[3]d], \"label\": \"row (3, 4)\"}]\n```")
	big, target := testenv.NewScreen(2000, 1250, 0xffffff), box(1500, 800, 200, 80)
	big.Round(target, 8, 0x1f6feb)
	shot := big.PNG()
	for model, family := range map[string]struct {
		asked string
		word  func(x1, y1, x2, y2, w, h float64) string
	}{
		"qwen3-vl-plus":    {"0 to 1000", thousandths(`[{"bbox_2d": [%d, %d, %d, %d], "label": "button"}]`)},
		"qwen2-vl-7b":      {"0 to 1000", thousandths("<|object_ref_start|>button<|object_ref_end|><|box_start|>(%d,%d),(%d,%d)<|box_end|>")},
		"glm-4.6v":         {"0 to 1000", thousandths("<|begin_of_box|>[[%d,%d,%d,%d]]<|end_of_box|>")},
		"doubao-seed-1.6":  {"0 to 1000", thousandths("<bbox>%d %d %d %d</bbox>")},
		"deepseek-flash":   {"0 to 1000", thousandths("<｜｜ref｜｜>button<｜｜/ref｜｜><｜｜box｜｜>[[%d,%d,%d,%d]]<｜｜/box｜｜>")},
		"gemini-2.5-flash": {"ymin, xmin", gemini},
		"house-model":      {"0 to 1000", gemini},
		"claude-sonnet-5": {"in pixels of the image, which is 1264x790", func(x1, y1, x2, y2, _, _ float64) string {
			return fmt.Sprintf(`[{"label": "button", "bbox_2d": [%g, %g, %g, %g]}]`, x1, y1, x2, y2)
		}},
		"kimi-k2.5": {"in pixels", func(x1, y1, x2, y2, w, h float64) string {
			return fmt.Sprintf("[%.4f, %.4f]", (x1+x2)/2/w, (y1+y2)/2/h)
		}},
	} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			r := start(t, oneDescriber+noOCR, func(r *rig) { r.vision.Model = model })
			r.vision.Respond(pointAtBlue(t, family.word))
			r.wantResult("boxes.#.[box,by]", `[[[1500,800,200,80],"model"]]`, locate("the blue one"), shot)
			r.wantAll(r.vision.Requests()[0].Prompt, "the blue one", family.asked)
		})
	}

	r := start(t, oneDescriber+noOCR)
	r.vision.Respond(pointAtBlue(t, thousandths("[[%d, %d, %d, %d]]")))
	r.wantResult("boxes.#.box", "[[1500,800,200,80]]", object{"task": "locate", "question": "it", "region": "1400,700,500,300"}, shot)
	r.wantResult("boxes", "[]", object{"task": "locate", "question": "it", "region": "left"}, shot)
	page := testenv.NewScreen(600, 4000, 0xffffff)
	page.Round(box(100, 3500, 200, 80), 8, 0x1f6feb)
	r.wantResult("[cached,boxes.#.box]", "[false,[[100,3500,200,80]]]", locate("it"), page.PNG())
	r.wantResult("[cached,boxes.#.box]", "[true,[[100,3500,200,80]]]", locate("it"), page.PNG())
	r.wantCalls(2+3, 0)
}

func TestWhatAModelDoesNotPointAtIsNotFound(t *testing.T) {
	r, shot := start(t, twoDescribers+noOCR), shop("1").PNG()
	r.vision.Respond(func(fake.Call) fake.Answer { return fake.Answer{Text: "[[700, 700, 800, 800]]"} })
	r.wantResult("boxes", "[]", locate("a made-up icon"), shot)

	// Prose is neither stored as "absent" nor held against the describer.
	r.vision.Respond(func(fake.Call) fake.Answer { return fake.Answer{Text: "Your account has run out of credits."} })
	r.backup.Respond(func(fake.Call) fake.Answer { return fake.Answer{Text: "It is near the top."} })
	r.wantRefusal(r.query(locate("the gear"), shot), http.StatusBadGateway, "gave no position", "run out of credits", "near the top")
	r.vision.Respond(func(fake.Call) fake.Answer { return fake.Answer{Text: "[[625, 100, 845, 200]]"} })
	r.wantResult("boxes.#.box", "[[400,40,140,40]]", locate("the gear"), shot)
}

func TestPositionsInAnAnswerAreTheOriginals(t *testing.T) {
	r, shot := start(t, oneDescriber), testenv.NewScreen(3200, 2000, 0xffffff).PNG()
	r.vision.Respond(func(fake.Call) fake.Answer {
		return fake.Answer{Text: "Summary: at <box>500, 500, 600, 550</box>, or <point>250 100</point>\nText: moveTo(3, 4)"}
	})
	ask := func(query object) string {
		query["images"], query["question"] = []any{shot}, "Where is it?"
		return gjson.Get(r.do(http.MethodPost, console.AnalyzePath, toJSON(query)).body, "results.0.content").Str
	}
	r.wantAll(ask(object{}), "at [x=1600, y=1000, w=320, h=100], or [x=800, y=200]", "moveTo(3, 4)", "saw a copy of 1600x1000")
	r.wantAll(r.vision.Requests()[0].Prompt, "3200x2000 pixels of the original")
	r.wantAll(ask(object{"region": "1000,1000,400,200"}), "[x=1200, y=1100, w=40, h=10]")
}

func TestMeasuring(t *testing.T) {
	testenv.Tool(t, "tesseract")
	r, shot := start(t, oneDescriber), shop("128").PNG()
	r.wantResult("[colour,box,boxes.0.radius]", `["#1f6feb",[400,40,140,40],6]`, object{"task": "measure", "region": "410,60"}, shot)
	r.wantResult("boxes.0.[box,colour,border,borderColour]", `[[30,212,300,40],"#ffffff",[1,1,1,1],"#8c959f"]`, object{"task": "measure", "region": "0.2,0.58"}, shot)
	r.wantResult("[palette.0.colour,palette.1.colour,boxes.#.[kind,label,colour]]", `["#1f6feb","#ffffff",[["element","Refund","#1f6feb"],["text","Refund","#ffffff"]]]`,
		object{"task": "measure", "region": "395,35,150,50"}, shot)

	r.wantRefusal(r.query(object{"task": "measure", "region": "640,10"}, shot), http.StatusBadRequest, "outside the image", "640x400")
	r.wantRefusal(r.query(object{"task": "crop", "region": "10,10,0,50"}, shot), http.StatusBadRequest, "none of the image", "640x400")
	r.wantRefusal(r.query(object{"task": "measure", "region": "the dialog"}, shot), http.StatusBadRequest, "use locate")
	r.wantRefusal(r.query(object{"task": "measure"}, "img_0000000000000000"), http.StatusBadRequest, "copy the id")
	r.wantCalls(0, 0)

	icon := testenv.Screen{RGBA: image.NewRGBA(box(0, 0, 40, 40))}
	icon.Fill(box(10, 10, 20, 20), 0x123456)
	r.wantResult("[opacity,boxes.0.opacity,summary]", `[0,0,"The pixel at 2,2 is transparent."]`, object{"task": "measure", "region": "2,2"}, icon.PNG())
}

func TestABusyScreenGivesAShortResult(t *testing.T) {
	r, before, after := start(t, oneDescriber+noOCR), testenv.NewScreen(1600, 1200, 0xffffff), testenv.NewScreen(1600, 1200, 0xffffff)
	for i := range 400 {
		after.Fill(box(i%20*80, i/20*60, 40, 24), uint32(i)*0x9e37)
	}
	if measured := r.result("answer", object{"task": "measure"}, after.PNG()); len(measured) > 3000 || !strings.Contains(measured, "of which these are 30") {
		t.Error(measured)
	}
	if changes := r.result("answer", object{"task": "diff"}, before.PNG(), after.PNG()); len(changes) > 1500 || !strings.Contains(changes, "in 400 places") {
		t.Error(changes)
	}
}

func TestDiffAndCompare(t *testing.T) {
	testenv.Tool(t, "tesseract")
	r, before, after := start(t, oneDescriber), shop("123"), shop("128")
	after.Fill(box(560, 300, 60, 60), 0xd1242f)
	r.wantResult("boxes.#.[before,after]", `[[{"colour":"#ffffff","text":""},{"colour":"#d1242f","text":""}],`+
		`[{"colour":"#ffffff","text":"Total due 123"},{"colour":"#1f2328","text":"Total due 128"}]]`, object{"task": "diff"}, before.PNG(), after.PNG())
	r.wantResult("[changed,boxes]", "[0,[]]", object{"task": "diff", "region": "top"}, before.PNG(), after.JPEG(80))

	r.wantResult("[method,changed]", `["pixels",0]`, object{"task": "compare"}, before.PNG(), picture.EncodePNG(before.RGBA))
	r.wantCalls(0, 0)
	r.wantResult("boxes.0.box", "[560,300,60,60]", object{"task": "compare"}, before.PNG(), after.PNG())
	r.wantAll(r.vision.Requests()[0].Prompt, "[560, 300, 60, 60]: 87% to 96% across")
}

func TestACropIsAnImageThatGoesWithItsSource(t *testing.T) {
	r, shot := start(t, oneDescriber), shop("1").PNG()
	crop := func(of any, region string, save bool) (id, file string) {
		got := gjson.Parse(r.result("[id,file]", object{"task": "crop", "region": region, "saveCrop": save}, of))
		return got.Get("0").Str, got.Get("1").Str
	}
	button, file := crop(shot, "400,40,140,40", false)
	corner, saved := crop(button, "0,0,20,20", true)
	_, other := crop(shop("2").PNG(), "", true)
	r.wantResult("colour", `"#1f6feb"`, object{"task": "measure", "region": "10,10"}, corner)
	data, _ := os.ReadFile(saved)
	folder, err := os.Stat(filepath.Dir(saved))
	if r.check(err); file != "" || describe.NewImage(data).ID() != corner || folder.Mode().Perm() != 0o700 {
		t.Errorf("saved %q and %q, in a folder of mode %v", file, saved, folder.Mode())
	}

	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	r.forget(describe.NewImage(shot).ID())
	r.wantRefusal(r.query(object{}, corner), http.StatusBadRequest, "no image has the id")
	r.app.Tidy(t.Context())
	if exists(saved) || !exists(other) {
		t.Error("the wrong crops were removed")
	}
	r.check(os.Chtimes(other, time.Time{}, time.Now().Add(-25*time.Hour)))
	if r.app.Tidy(t.Context()); exists(other) {
		t.Error("an old crop stays")
	}
}

func TestTheRoutesOwnModelIsNeverAskedWithoutAKey(t *testing.T) {
	testenv.Tool(t, "tesseract")
	r, shot := start(t, "routes: {default: {upstream: $PROVIDER, sees: [seer]}}\n"), shop("1").PNG()
	r.provider.Respond(func(fake.Request) fake.Turn { return fake.Turn{Text: fake.Described("by the route's model").Text} })
	r.wantAll(r.told(chat(inline(shot))), "by the route's model")
	calls, keyName := r.provider.Calls(), "API_KEY_"+strings.NewReplacer("http://", "", ".", "_", ":", "_").Replace(r.provider.URL)

	ask := toJSON(object{"images": []string{idOf(shot)}, "question": "Why?"})
	r.wantAll(r.do(http.MethodPost, console.AnalyzePath, ask).body, "not an answer", keyName)
	r.wantAll(r.result("answer", locate("the gear icon"), shot), keyName)
	r.wantAll(r.do(http.MethodPost, "/_vision/api/images/"+idOf(shot)+"/describe", "{}").body, keyName)
	r.wantAll(r.do(http.MethodPost, "/_vision/api/doctor", "{}").body, keyName)
	for _, request := range r.provider.Requests()[calls:] {
		if strings.Contains(string(request.Body), "image") {
			t.Errorf("the provider was asked: %.200s", request.Body)
		}
	}

	r.saveKey(keyName, "saved-key")
	r.check(r.app.Reload())
	r.wantAll(r.do(http.MethodPost, console.AnalyzePath, ask).body, "by the route's model")
	if key := r.last().Header.Get("Authorization"); key != "Bearer saved-key" {
		t.Errorf("it was sent %q", key)
	}
}
