package analyze

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dsh-vision/dsh-vision/describe"
)

func TestRegionsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"0.5,0,0.5,0.25":            "0.5,0,0.5,0.25",
		" [.5, 0, .5, .25] ":        "0.5,0,0.5,0.25",
		"50% 0 50% 25%":             "0.5,0,0.5,0.25",
		"０.５，０，０.５，０.２５":            "0.5,0,0.5,0.25",
		"x=0.5, y=0, w=0.5, h=0.25": "0.5,0,0.5,0.25",
		"the Top-Left corner":       "0,0,0.55,0.55",
		"右半边":                       "0.45,0,0.55,1",
		"bottom centre":             "0.225,0.45,0.55,0.55",
		"the error dialog":          "the error dialog",
		"top right of the map":      "top right of the map",
		"line 14":                   "line 14",
		"0,0,1,1":                   "0,0,1,1",
		"100,200,300,400":           "100,200,300,400 px",
		"[0, 0, 1, 40]":             "0,0,1,40 px",
		"0px 0px 1px 1px":           "0,0,1,1 px",
		"(640.5, 360)":              "640.5,360 px",
		"1,1":                       "1,1 px",
		"0.5,1":                     "0.5,1",
	} {
		if got, err := parseRegion(text); got.String() != want || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"0.5,0,200,100", "10px,10px,50%,50%", "0.5,0.5,0.6,0.1", "-0.1,0,0.5,0.5", "1,0,0.01,1", "0,0,1", "0,5,0,5,0,2,0,2"} {
		if _, err := parseRegion(text); err == nil || !strings.Contains(err.Error(), "fractions") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestEvidenceFromLooseReplies(t *testing.T) {
	for name, test := range map[string]struct {
		reply string
		want  Evidence
	}{
		"in a fence, with other types": {
			"Here:\n```json\n" + `{"summary":"s","text":["a","b"],"layout":"one","entities":[{"name": "x"},null,7],"relations":[1,2,3,4,5,6,7,8,9],"answer":"yes"}` + "\n```",
			Evidence{Summary: "s", Text: "a\nb", Layout: []string{"one"}, Entities: []string{`{"name": "x"}`, "7"}, Relations: strings.Fields("1 2 3 4 5 6 7 8"), Answer: "yes"},
		},
		"cut off":         {`{"summary":"s","text":"half a sen` + "\n" + describe.CutOffNotice, Evidence{Summary: "s", Text: "half a sen"}},
		"prose with code": {"It prints:\nfunc main() { run() }", Evidence{Summary: "It prints:", Answer: "It prints:\nfunc main() { run() }"}},
	} {
		got := evidenceIn(test.reply)
		if diff := cmp.Diff(test.want, got, cmpopts.EquateEmpty()); diff != "" || got.Uncertainty == nil {
			t.Errorf("%s: %s", name, diff)
		}
	}
	joined := evidenceIn(joinEvidence([]string{`{"summary":"top","text":"a","layout":["x"]}`, `{"summary":"end","text":"b","layout":["y"]}`}))
	if diff := cmp.Diff(Evidence{Summary: "top", Text: "a\nb", Layout: []string{"x", "y"}}, joined, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}
