package setup

import (
	"maps"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	dshagent "github.com/dsh-vision/dsh-vision/internal/agents/dsh"
)

const (
	desktopPatch = "profiles/desktop/cordis.patch.yml"
	emptyPatch   = "# Your patch layer\n[]\n"
)

// profiles returns the files that DSH 0.2 makes for each profile when it is first used.
func profiles(names ...string) files {
	all := files{}
	for _, name := range names {
		all["profiles/"+name+"/package.json"] = `{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]}}}`
		all["profiles/"+name+"/cordis.patch.yml"] = emptyPatch
	}
	return all
}

// withoutCommand is a home whose DSH is not on PATH, as with npx or the Desktop app.
func withoutCommand(t *testing.T, contents files) *home {
	t.Setenv("PATH", t.TempDir())
	return newHome(t, "", contents)
}

func outcomeOf(plan *Plan, label string) agents.Outcome {
	for _, outcome := range plan.Providers {
		if outcome.Label() == label {
			return outcome
		}
	}
	return agents.Outcome{}
}

func TestEveryProfileIsConnectedWithoutTheCommand(t *testing.T) {
	before := profiles("desktop", "acp", "sdk", "mine")
	before[desktopPatch] = "\ufeff# 桌面\r\n- id: llm-deepseek\r\n  config:\r\n      baseURL: https://gateway.test/anthropic\r\n"
	before["profiles/node_modules/@deepseek-ai/dsh/package.json"] = `{"version": "0.1.1"}` // left by an older DSH
	h := withoutCommand(t, before)
	h.same("", outcomeOf(h.plan(), "deepseek-official [desktop]").Now.Route)

	h.setUp()
	h.holds(desktopPatch, "baseURL: http://127.0.0.1:3081/r/deepseek-official\r\n", "DeepSeek-V4.1-Flash")
	for _, name := range []string{"acp", "sdk", "mine"} {
		h.holds("profiles/"+name+"/cordis.patch.yml", "baseURL: http://127.0.0.1:3081/anthropic\n")
	}
	h.same("", h.read(dshSettings))
	h.same("deepseek-official", outcomeOf(h.plan(), "deepseek-official [desktop]").Now.Route)
	h.undo()
	h.same(before, h.all())
}

func TestTheAppIsConnectedBesideAnOlderCommand(t *testing.T) {
	h := newHome(t, "0.1.1", profiles("desktop"))
	h.setUp()
	h.holds(desktopPatch, "baseURL: http://127.0.0.1:3081/anthropic\n")
	h.holds(dshSettings, "baseURL: http://127.0.0.1:3081\n")
}

func TestTheVersionFlagOutranksALeftoverLink(t *testing.T) {
	h := newHome(t, "0.2.2", files{"profiles/node_modules/@deepseek-ai/dsh/package.json": `{"version": "0.1.1"}`})
	h.setUp()
	h.same("anthropic", h.connection().Providers[0].API)
}

func TestAProfileWhoseBundlesReachDeepSeekIsLeftAloneAndNamed(t *testing.T) {
	before := profiles("web", "work", "sdk-minimal")
	maps.Copy(before, files{
		"profiles/sdk-minimal/package.json":               `{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-sdk-minimal"]}}}`,
		"profiles/work/package.json":                      `{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "company"]}}}`,
		"profiles/work/node_modules/company/package.json": `{"dsh": {"bundle": {"patch": "./patch.yml"}}}`,
		"profiles/work/node_modules/company/patch.yml":    "- {id: llm-deepseek, config: {baseURL: 'https://company.test'}}",
	})
	h := withoutCommand(t, before)
	plan := h.setUp()
	for _, name := range []string{"work", "sdk-minimal"} {
		h.same(emptyPatch, h.read("profiles/"+name+"/cordis.patch.yml"))
		h.same(true, strings.Contains(outcomeOf(plan, "deepseek-official ["+name+"]").Obstacle.Error(), "its bundles"))
	}
}

func TestAnAccountWithoutAKeyIsToldSo(t *testing.T) {
	t.Setenv("DEEPSEEK_API_KEY", "")
	h := withoutCommand(t, profiles("desktop"))
	const signedIn = "version: 1\nrecords:\n  deepseek-account-platform/default: {kind: grant}\n"
	h.write(".credentials.yaml", signedIn)
	plan := h.setUp()
	h.same(true, strings.Contains(outcomeOf(plan, "deepseek-account").Obstacle.Error(), "add an API key"))
	h.same(true, strings.Contains(strings.Join(plan.Warnings, ""), "none of your conversations will use the proxy"))
	h.same(false, strings.Contains(h.read(desktopPatch), "llm-deepseek-account"))

	h.write(".credentials.yaml", signedIn+"refs: {DEEPSEEK_API_KEY: k}\n")
	h.same(0, len(h.plan().Warnings))
}

func TestTheLimitsOnAttachmentsAreLiftedWhereTheUserHasNotSetThem(t *testing.T) {
	const own = "- id: attachment-local\n  config:\n    maxImageBytes: 5000000\n"
	h := newHome(t, "0.1.0-rc.8", files{webPatch: own})
	h.setUp()
	h.same(own+"    maxImageDimension: 10000\n", h.read(webPatch))
	h.same(false, strings.Contains(h.read(homePatch), "attachment-local"))
	h.write(webPatch, h.read(webPatch)+"# touched\n")
	h.undo()
	h.same(files{webPatch: own + "# touched\n"}, h.all())
}

func TestAGatewayInTheHomesDotEnvIsAdopted(t *testing.T) {
	h := withoutCommand(t, profiles("desktop"))
	h.write(".env", "DEEPSEEK_BASE_URL=https://gateway.test/anthropic\n")
	h.same("https://gateway.test/anthropic", outcomeOf(h.setUp(), "deepseek-official [desktop]").Upstream)
}

func TestAnUpgradeLeavesTheLimitsOnAttachmentsUntilDSHIsClosed(t *testing.T) {
	h := newHome(t, "0.1.1", nil) // which gets no such row, as no DSH did in the first release
	h.setUp()
	h.agent, h.options.ServerIsUp = dshagent.Agent{Home: h.Home, Version: "0.1.0-rc.8"}, true
	h.same(1, len(h.setUp().Warnings))
	h.same(false, strings.Contains(h.read(homePatch), "attachment-local"))

	h.options.ServerIsUp = false
	h.setUp()
	h.options.ServerIsUp = true
	h.same("", h.plan().Diff())
	h.holds(homePatch, "maxImageDimension: 10000")
}
