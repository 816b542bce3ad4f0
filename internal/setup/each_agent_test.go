package setup

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestClaudeCodesExportedAddressIsAdoptedWithItsKeyPinned(t *testing.T) {
	h := newUser(t, "claude", files{claudeSettings: ""})
	t.Setenv("ANTHROPIC_BASE_URL", "https://gateway.test/")
	h.same(true, strings.Contains(h.plan().Providers[0].Obstacle.Error(), "exported without a key"))
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "sk-exported")
	h.setUp()
	first := Uses(h.Home)[0]
	h.same("sk-exported", first.Key)
	h.same(64, len(first.PinnedDigest))

	// Another shell, with a key for somewhere else.
	t.Setenv("ANTHROPIC_BASE_URL", "")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "sk-another")
	h.same("https://gateway.test", h.setUp().Providers[0].Upstream)
	h.same("", Uses(h.Home)[0].Key)
	h.same(first.PinnedDigest, Uses(h.Home)[0].PinnedDigest)
	h.undo()
	h.same(files{claudeSettings: ""}, h.all())
}

func TestClaudeCodeIsNotSentBackToAGatewayThatTheUserHasLeft(t *testing.T) {
	h := newUser(t, "claude", gatewayHomes["claude"])
	h.setUp()
	h.write(claudeSettings, "{}")
	h.same("it uses its maker's own models, which see", h.setUp().Providers[0].NoNeed.Error())
	h.same("{}", h.read(claudeSettings))
}

func TestClaudeCodeWouldIgnoreAFileWithComments(t *testing.T) {
	h := newUser(t, "claude", files{claudeSettings: "// mine\n" + gatewayHomes["claude"][claudeSettings]})
	if _, err := Connect(t.Context(), h.agent, h.options); err == nil || !strings.Contains(err.Error(), "Claude Code ignores the whole file") {
		t.Errorf("got %v", err)
	}
}

func TestAProjectsOwnAddressIsReportedAndNotChanged(t *testing.T) {
	for name, project := range map[string][2]string{
		"claude":   {".claude/settings.local.json", `{"env": {"ANTHROPIC_BASE_URL": "https://project.test"}}`},
		"opencode": {"opencode.json", `{"provider": {"gateway": {"options": {"baseURL": "https://project.test"}}}}`},
	} {
		h := newUser(t, name, gatewayHomes[name])
		testenv.Write(t, project[0], project[1])
		plan := h.setUp()
		h.same(true, strings.Contains(plan.Providers[1].Obstacle.Error(), "this project sets its own"))
		h.same(false, strings.Contains(plan.Diff(), "project.test"))
	}
}

func TestAnotherServerNamedVisionStays(t *testing.T) {
	h := newUser(t, "claude", gatewayHomes["claude"])
	h.write(claudeState, `{"mcpServers": {"vision": {"command": "other"}}}`)
	h.setUp()
	h.holds(claudeState, `"vision": {"command": "other"}, "dsh-vision": {`)
}

func TestCodexsCatalogAndProfiles(t *testing.T) {
	h := newUser(t, "codex", gatewayHomes["codex"])
	h.write(".codex/same.config.toml", "model_reasoning_effort = 'high'\n")
	h.write(".codex/work.config.toml", "model_provider = 'work'\nmodel_providers.work.base_url = 'https://work.test'\n")
	before := h.all()
	h.same([]string{"text"}, h.plan().Providers[0].Now.Undeclared)
	plan := h.setUp()
	h.same(2, len(plan.Providers))
	h.same("work [work]", plan.Providers[1].Label())
	h.holds(".codex/work.config.toml", "/r/codex_work.test")
	h.holds(codexCatalog, `{"slug": "text", "input_modalities": ["text","image"]}`)
	h.holds(codexConfig, "required = true", "'HTTPS_PROXY'")
	h.same([]string{"eyes"}, h.routes()["codex_gateway.test"].Sees)
	h.undo()
	h.same(before, h.all())
}

func TestAModelThatTheUserTookOutOfSeesStaysOut(t *testing.T) {
	h := newUser(t, "codex", gatewayHomes["codex"])
	h.setUp()
	h.edit(ownSettings, "[eyes]", "[]")
	h.edit(codexCatalog, `"models": [`, `"models": [{"slug": "new", "input_modalities": ["image"]},`)
	h.setUp()
	h.same([]string{"new"}, h.routes()["codex_gateway.test"].Sees)
}

func TestOpenCodesBuiltInProviderThatWasChosenLast(t *testing.T) {
	before := files{
		".local/state/opencode/model.json": `{"recent": [{"providerID": "zai", "modelID": "glm-5.3"}]}`,
		".local/share/opencode/auth.json":  `{"zai": {"type": "api", "key": "sk-saved"}}`,
		".cache/opencode/models.json": `{"zai": {"api": "https://api.z.ai/api/paas/v4", "npm": "@ai-sdk/openai-compatible", "models": {
			"glm-5.3": {"modalities": {"input": ["text", "pdf"], "output": ["text"]}},
			"glm-5.2": {"modalities": {"input": ["text"], "output": ["text"]}},
			"glm-5v": {"modalities": {"input": ["text", "image"], "output": ["text"]}}}}}`,
	}
	h := newUser(t, "opencode", before)
	h.same([]string{"glm-5.3"}, h.setUp().Providers[0].TextOnly)
	h.holds(".config/opencode/opencode.json", "/r/opencode_api.z.ai", `"pdf"`, `"image"`)
	h.same([]string{"glm-5v"}, h.routes()["opencode_api.z.ai"].Sees)
	h.same("sk-saved", Uses(h.Home)[0].Key)
	h.undo()
	h.same(before, h.all())
}

func TestOpenCodesModelsAtDifferentAddressesArePointedOneByOne(t *testing.T) {
	before := files{
		openCodeSettings: `{"model": "zen/glm-5", "agent": {"plan": {"model": "zen/other"}}}`,
		".cache/opencode/models.json": `{"zen": {"api": "https://zen.test/openai", "models": {
			"glm-5": {}, "other": {"provider": {"api": "https://zen.test/anthropic", "npm": "@ai-sdk/anthropic"}},
			"stranger": {"modalities": {"input": ["image"]}},
			"glm-dear": {"modalities": {"input": ["image"]}, "cost": {"input": 9}}, "glm-thrifty": {"modalities": {"input": ["image"]}, "cost": {"input": 1}}}}}`,
	}
	h := newUser(t, "opencode", before)
	h.setUp()
	h.same(false, strings.Contains(h.read(openCodeSettings), "baseURL"))
	h.same("http://127.0.0.1:3081/r/opencode_zen.test-2", gjson.Get(h.read(openCodeSettings), "provider.zen.models.other.provider.api").Str)
	h.same("https://zen.test/anthropic", h.routes()["opencode_zen.test-2"].Upstream)
	h.same([]string{"glm-thrifty", "glm-dear"}, h.routes()["opencode_zen.test"].Sees)
	h.undo()
	h.same(before, h.all())
}

func TestWhoGetsRealImagesIsWhatTheRouteSays(t *testing.T) {
	h := newUser(t, "claude", files{claudeSettings: `{"env": {"ANTHROPIC_BASE_URL": "https://api.deepseek.com/anthropic", "ANTHROPIC_MODEL": "deepseek-flash"}}`})
	h.same([]string{"deepseek-flash"}, h.plan().Providers[0].Seeing)
}
