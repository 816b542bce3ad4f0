package wire

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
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
	allocations := func(blocks int) float64 {
		body := []byte(`{"messages":[{"content":[` + strings.Repeat(`{"type":"image"},`, blocks) + `{}]}]}`)
		return testing.AllocsPerRun(1, func() {
			if _, err := Messages.Find("/v1/messages", body, 1000); !errors.Is(err, ErrTooManyMedia) {
				t.Errorf("%d blocks gave %v", blocks, err)
			}
		})
	}
	if few, many := allocations(maxMedia+1), allocations(3*maxMedia); many > 1.1*few {
		t.Errorf("%v allocations grew to %v", few, many)
	}
}

// BenchmarkFind has the kinds of text that a history holds, which differ in how many quotes they escape.
func BenchmarkFind(b *testing.B) {
	for _, text := range []struct{ kind, file string }{
		{"prose", "../../../docs/dsh.md"}, {"code", "responses.go"}, {"JSON", "../../../testdata/dsh/07-pi-anthropic-messages.json"},
	} {
		content, err := os.ReadFile(text.file)
		if err != nil {
			b.Fatal(err)
		}
		var messages []object
		for piece := range slices.Chunk(slices.Repeat(content, 100_000/len(content)+1)[:100_000], 2000) {
			messages = append(messages, object{"role": "user", "content": []textPart{{"text", string(piece)}}})
		}
		body, _ := json.Marshal(object{"model": "m", "messages": messages})
		b.Run(text.kind, func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				if request, err := Chat.Find(chatPath, body, 1000); err != nil || request.AsksFor("Summarise") {
					b.Fatal(err)
				}
			}
		})
	}
}
