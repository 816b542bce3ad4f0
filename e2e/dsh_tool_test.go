//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const dshToolName = "mcp__vision__see_image"

var dshImageID = regexp.MustCompile(`img_[0-9a-f]{16}`)

// webWithTool waits for the tool, since dsh web does not wait for its MCP servers.
func (u *dshUser) webWithTool() *dshWeb {
	web := u.web()
	u.eventually("DSH offers the tool", func() bool {
		web.converse("", "deepseek-official", "text").say("Hello.")
		return slices.Contains(u.lastTurn().Tools, dshToolName)
	})
	return web
}

// callsTool has the model call the tool once, on the first image id that it knows.
func (u *dshUser) callsTool(question string) {
	u.provider.Respond(func(request fake.Request) fake.Turn {
		if len(request.Tools) == 0 || request.ToolResults > 0 {
			return fake.Turn{}
		}
		return fake.Turn{Tool: dshToolName, Args: map[string]any{"file_path": dshImageID.FindString(request.Text), "question": question}}
	})
}

func TestDSHAsksAboutAnImageByItsID(t *testing.T) {
	u := newDSHUser(t)
	vision := u.describer("")
	vision.Respond(func(call fake.Call) fake.Answer {
		if strings.Contains(call.Prompt, "Which button is disabled?") {
			return fake.Described("The one on the left is grey.")
		}
		return fake.Described("A dialog with buttons.")
	})
	u.connect("deepseek-official")
	conversation := u.webWithTool().converse("", "deepseek-official", "text")
	u.callsTool("Which button is disabled?")
	conversation.say("Look.", testenv.Fixture(t, "screenshots/dialog-1.png"))
	u.wasTold("A dialog with buttons.", "The one on the left is grey.")
	if calls := vision.Requests(); len(calls) != 2 || len(calls[1].Images) != 1 {
		t.Errorf("want one call to describe and one, with the image, to ask; got %d", len(calls))
	}
}

func TestDSHKeepsImageIDsThroughTwoCompactions(t *testing.T) {
	u := newDSHUser(t)
	vision := u.describer("")
	u.connect("deepseek-official")
	web := u.webWithTool()
	// DSH refuses a summary that is no shorter than what it replaces.
	filler := strings.Repeat("Words that the summary will leave out. ", 200)
	for provider := range dshPaths {
		u.provider.Always(fake.Turn{})
		conversation := web.converse("", provider, "text")
		var evidence []string
		for round := range 2 {
			summary := fmt.Sprintf("Noise number %d for %s.", round, provider)
			vision.Always(fake.Answer{Text: "Summary: " + summary + "\nText: the small print of round " + fmt.Sprint(round)})
			conversation.say(filler, testenv.PNG(uint64(vision.Calls()), 64))
			ids := dshImageID.FindAllString(u.lastTurn().Text, -1)
			evidence = append(evidence, ids[len(ids)-1], summary)
			conversation.compact()
			conversation.say("Go on.")
			u.wasTold(evidence...)
			if text := u.lastTurn().Text; strings.Contains(text, filler) || strings.Contains(text, "small print") {
				t.Fatalf("%s: compaction %d left the old turns in place", provider, round+1)
			}
		}

		calls := vision.Calls()
		u.provider.Respond(func(request fake.Request) fake.Turn {
			if request.ToolResults > 0 {
				return fake.Turn{}
			}
			return fake.Turn{Tool: dshToolName, Args: map[string]any{"file_path": evidence[0]}}
		})
		conversation.say("What did the first one say?")
		u.wasTold("the small print of round 0")
		if vision.Calls() != calls {
			t.Errorf("%s: the stored description cost a call", provider)
		}
	}
}

func TestDSHInMinimalMode(t *testing.T) {
	u := newDSHUser(t)
	vision := u.describer("")
	u.write(dshSettingsFile, dshProviders)
	preamble := func(web *dshWeb, preset string) string {
		web.converse(preset, "deepseek-official", "text").say("Hello.")
		return gjson.GetBytes(u.lastTurn().Body, `[tools,messages.#(role=="system")#]`).Raw
	}
	web := u.web()
	before := preamble(web, "minimal")
	web.close()

	u.vision("setup", "--yes", "--minimal")
	web = u.web()
	if after := preamble(web, "minimal"); after != before {
		t.Errorf("the tools or the system prompt changed from\n%s\nto\n%s", before, after)
	}
	if strings.Contains(preamble(web, ""), dshToolName) {
		t.Error("the usual preset has the tool")
	}

	vision.Always(fake.Described("A square of noise."))
	web.converse("minimal", "deepseek-official", "text").say("Look.", testenv.PNG(1, 64))
	u.wasTold("A square of noise.", "ID_OR_PATH")

	// DSH's own shell needs a sandbox that not every machine has. This one, like
	// it, has no key and does not know the home.
	told := u.lastTurn().Text
	command := regexp.MustCompile(`run: (.*ID_OR_PATH)`).FindStringSubmatch(told)[1]
	vision.Always(fake.Described("Mostly grey."))
	shell := *u
	shell.env = append(testenv.Environ(t.TempDir()), "DSH_VISION_UPSTREAM="+u.provider.URL)
	answer := shell.run("sh", "-c", strings.NewReplacer("QUESTION", "What colour?", "ID_OR_PATH", dshImageID.FindString(told)).Replace(command))
	if !strings.Contains(answer, "Mostly grey.") {
		t.Errorf("%s printed:\n%s", command, answer)
	}
}
