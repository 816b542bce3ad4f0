package server

import (
	"os"
	"path/filepath"
	"testing"
)

func pictureFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "picture", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBothModelsAreToldWhatThePartsOfAPictureAre(t *testing.T) {
	for name, want := range map[string]struct{ told, asked []string }{
		"error.gif": {[]string{"an animation of 3 frames", "(an animation, read in 3 frames)", "## Frame 3 of 3"}, []string{"of 3 of an animation"}},
		"error.tif": {[]string{", 3 pages", "## Part 3 of 3"}, []string{"of 3 of a file of several pages"}},
	} {
		r := start(t, oneDescriber)
		r.wantAll(r.told(chat(inline(pictureFile(t, name)))), want.told...)
		r.wantAll(r.vision.Requests()[0].Prompt, want.asked...)
		r.wantCalls(3, 0)
	}
}

func TestADescriberGetsAFormatThatItTakes(t *testing.T) {
	r := start(t, oneDescriber)
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 100"><foreignObject width="100%" height="100%"><p>No place</p></foreignObject></svg>`
	r.wantAll(r.told(chat(inline(pictureFile(t, "plain.heic")))), describedAs, "97x64")
	r.wantAll(r.told(chat(inline([]byte(drawing)))), describedAs, "could not be drawn", "No place")
	r.wantCalls(2, 0)
}
