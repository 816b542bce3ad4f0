package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestClosingQuoteAgreesWithAReadingByteByByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\"`, `\"`, `\\`, `\n`, "a", "#!", "[]", "错", "\xa2\xdc", "plain text, and no quote in it"}
	for range 20_000 {
		text, kinds := `"`, 1+random.IntN(len(pieces))
		for range random.IntN(300) {
			text += pieces[random.IntN(kinds)]
		}
		want := len(text)
		if got := closingQuote([]byte(text), 1); got != -1 {
			t.Fatalf("got %d for the unfinished %s", got, text)
		}
		text += `",` + strings.Repeat(`"\\"`, random.IntN(9))
		if got := closingQuote([]byte(text), 1); got != want {
			t.Fatalf("got %d, want %d, in %s", got, want, text)
		}
	}
}

func TestASearchStopsOnceItHasFoundTooMuch(t *testing.T) {
	for protocol, shape := range map[*Protocol]struct{ body, image string }{
		Messages: {`{"messages":[{"content":[%s{}]}]}`, `{"type":"image"},`},
		Gemini:   {`{"contents":[{"parts":[{"functionResponse":{"parts":[%s{}]}}]}]}`, `{"inlineData":{"mimeType":"image/png"}},`},
	} {
		allocations := func(images int) float64 {
			body := fmt.Appendf(nil, shape.body, strings.Repeat(shape.image, images))
			return testing.AllocsPerRun(1, func() {
				if _, err := protocol.Find("/", body, 1000); !errors.Is(err, ErrTooManyMedia) {
					t.Errorf("%s: %d images gave %v", protocol.Name, images, err)
				}
			})
		}
		if few, many := allocations(maxMedia+1), allocations(2*maxMedia); many > 1.1*few {
			t.Errorf("%s: %v allocations grew to %v", protocol.Name, few, many)
		}
	}
}

func TestALongListCostsLittleMoreMemoryThanItsBytes(t *testing.T) {
	body := []byte(`{"contents":[{"parts":[{"functionResponse":{"parts":[` + strings.Repeat("0,", 200_000) + `0]}}]}]}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Gemini.Find("/", body, 1000)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > 4*uint64(len(body)) {
		t.Errorf("%d bytes for a body of %d: %v", allocated, len(body), err)
	}
}

// BenchmarkFind has the kinds of text that a history holds, which differ in how many quotes they escape.
func BenchmarkFind(b *testing.B) {
	for _, text := range []struct{ kind, file string }{
		{"prose", "../../docs/dsh.md"}, {"code", "stream.go"}, {"JSON", "../../testdata/dsh/02-deepseek-file-ids.json"},
	} {
		content, err := os.ReadFile(text.file)
		if err != nil {
			b.Fatal(err)
		}
		var messages, results []object
		for piece := range slices.Chunk(slices.Repeat(content, 100_000/len(content)+1)[:100_000], 2000) {
			messages = append(messages, object{"role": "user", "content": []textPart{{"text", string(piece)}}})
			results = append(results, object{"role": "assistant", "tool_calls": []object{{"id": "call_1", "function": object{"name": "run", "arguments": "{}"}}}})
			results = append(results, object{"role": "tool", "tool_call_id": "call_1", "content": "{" + string(piece)})
		}
		for place, history := range map[string][]object{"user": messages, "tool": results} {
			body, _ := json.Marshal(object{"model": "m", "messages": history})
			b.Run(place+"/"+text.kind, func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					if request, err := Chat.Find(chatPath, body, 1000); err != nil || request.AsksFor("Summarise") {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
