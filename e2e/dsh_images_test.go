//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// dshProviders is a provider for each adapter and protocol, all text-only but
// for one model.
const dshProviders = `
llm-deepseek:
  baseURL: $PROVIDER
  models:
    - id: text
llm-pi-ai:
  providers:
    chat:      {api: openai-completions, baseURL: "$PROVIDER/chat/v1", apiKeyEnv: DEEPSEEK_API_KEY, models: [{id: text}]}
    responses: {api: openai-responses, baseURL: "$PROVIDER/responses/v1", apiKeyEnv: DEEPSEEK_API_KEY, models: [{id: text}]}
    messages:  {api: anthropic-messages, baseURL: "$PROVIDER/messages", apiKeyEnv: DEEPSEEK_API_KEY, models: [{id: text}]}
`

// dshPaths is where each of dshProviders must be reached.
var dshPaths = map[string]string{
	"deepseek-official": "/chat/completions",
	"chat":              "/chat/v1/chat/completions",
	"responses":         "/responses/v1/responses",
	"messages":          "/messages/v1/messages",
}

// connect sets up dshProviders, with one of them as DSH's default.
func (u *dshUser) connect(provider string) {
	u.write(dshSettingsFile, fmt.Sprintf("agent-default-model: {provider: %s, model: text}%s", provider, dshProviders))
	u.vision("setup", "--yes")
}

func TestDSHReadsAnImageWithItsTool(t *testing.T) {
	for provider, path := range dshPaths {
		t.Run(provider, func(t *testing.T) {
			u := newDSHUser(t)
			vision := u.describer("")
			vision.Always(fake.Described("A terminal where the build has failed."))
			u.connect(provider)
			image := testenv.Fixture(t, "screenshots/terminal-1.png")

			u.succeeds(u.readImage(image))
			u.wasTold("A terminal where the build has failed.")
			if turn := u.lastTurn(); turn.Path != path || !strings.Contains(fmt.Sprint(turn.Header), "sk-provider-key") {
				t.Errorf("the provider was called at %s with %v", turn.Path, turn.Header)
			}
			if vision.Calls() != 1 || !u.keptByDSH(image) {
				t.Errorf("%d describer calls; DSH has the original: %v", vision.Calls(), u.keptByDSH(image))
			}
		})
	}
}

func TestDSHTakesAnAttachment(t *testing.T) {
	u := newDSHUser(t)
	vision := u.describer("")
	u.connect("deepseek-official")
	web := u.web()
	for provider, path := range dshPaths {
		image, description := testenv.PNG(uint64(vision.Calls()), 64), "Noise that was pasted for "+provider+"."
		vision.Always(fake.Described(description))
		conversation := web.converse("", provider, "text")
		conversation.say("What is this?", image)
		conversation.say("And again?")
		u.wasTold(description, "And again?")
		if u.lastTurn().Path != path || !u.keptByDSH(image) {
			t.Errorf("%s was called at %s; DSH has the original: %v", provider, u.lastTurn().Path, u.keptByDSH(image))
		}
	}
	if vision.Calls() != len(dshPaths) {
		t.Errorf("%d describer calls for %d images", vision.Calls(), len(dshPaths))
	}
}

func TestDSHGetsRealWordsFromTesseract(t *testing.T) {
	u := newDSHUser(t)
	testenv.Tool(t, "tesseract")
	u.describer("ocr: {engine: tesseract}\n").Close()
	u.connect("deepseek-official")
	u.succeeds(u.readImage(testenv.Fixture(t, "screenshots/terminal-1.png")))
	u.wasTold()

	words := strings.Fields(string(testenv.Fixture(t, "screenshots/terminal-1.txt")))
	_, told, _ := strings.Cut(u.lastTurn().Text, "img_")
	found := 0
	for _, word := range words {
		if strings.Contains(told, word) {
			found++
		}
	}
	if found*10 < len(words)*8 {
		t.Errorf("only %d of the screenshot's %d words are in:\n%s", found, len(words), told)
	}
}

func TestDSHShowsWhyTheSpecifiedModelFailed(t *testing.T) {
	for _, provider := range []string{"deepseek-official", "messages"} {
		t.Run(provider, func(t *testing.T) {
			u := newDSHUser(t)
			vision := u.describer("mode: specified\nmodel: fake\n")
			// DSH would try again if this status or its wording reached it.
			vision.Always(fake.Answer{Status: http.StatusTooManyRequests, Message: "Rate limit: the moon is in the way"})
			u.connect(provider)

			output, _ := u.readImage(testenv.PNG(1, 64))
			if strings.Count(output, "the moon is in the way") != 1 {
				t.Errorf("DSH must show the cause once, and printed:\n%s", output)
			}
			if vision.Calls() != 1 || u.lastTurn().ToolResults > 0 {
				t.Errorf("%d describer calls; the provider got %d tool results", vision.Calls(), u.lastTurn().ToolResults)
			}
			u.wasTold()
		})
	}
}

func TestDSHMovesFromAModelThatSeesToOneThatDoesNot(t *testing.T) {
	u := newDSHUser(t)
	u.write(dshSettingsFile, strings.NewReplacer(
		"    - id: text\n", "    - id: text\n    - {id: eyes, inputModalities: [text, image]}\n",
		"[{id: text}]", "[{id: text}, {id: eyes, input: [text, image]}]",
	).Replace(dshProviders))
	vision := u.describer("")
	u.vision("setup", "--yes")
	web := u.web()
	for i, provider := range []string{"deepseek-official", "messages"} {
		description := "Noise that " + provider + " has seen for itself."
		vision.Always(fake.Described(description))
		conversation := web.converse("", provider, dshSeeingModel)
		conversation.say("Look.", testenv.PNG(uint64(i), 64))
		if turn := u.lastTurn(); turn.Images != 1 || vision.Calls() != i {
			t.Errorf("%s got %d images, after %d describer calls", turn.Model, turn.Images, vision.Calls())
		}
		conversation.use(provider, "text")
		conversation.say("And you?")
		u.wasTold(description)

		conversation.use(provider, dshSeeingModel)
		conversation.say("Look again.")
		if turn := u.lastTurn(); turn.Images != 1 || strings.Contains(turn.Text, description) {
			t.Errorf("%s no longer gets the real image", turn.Model)
		}
	}
}

func TestDSHsOwnModelDescribes(t *testing.T) {
	u := newDSHUser(t)
	vision := fake.NewVision(t, "anthropic")
	vision.Always(fake.Described("Noise, says a model that was added to DSH."))
	u.write(".credentials.yaml", "ADDED_KEY: "+vision.Key+"\n")
	u.write(dshSettingsFile, fmt.Sprintf("agent-default-model: {provider: chat, model: text}%s"+
		"    added: {api: anthropic-messages, baseURL: %q, apiKeyEnv: ADDED_KEY, models: [{id: %s, input: [text, image]}]}\n",
		dshProviders, vision.URL, vision.Model))
	if output := u.vision("setup", "--yes"); !strings.Contains(output, "added/"+vision.Model) || strings.Contains(output, "/text") {
		t.Errorf("setup must list only the model that really sees as a describer:\n%s", output)
	}
	u.succeeds(u.readImage(testenv.PNG(1, 64)))
	u.wasTold("Noise, says a model that was added to DSH.")
}
