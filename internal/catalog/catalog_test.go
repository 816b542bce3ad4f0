package catalog

import "testing"

func TestAServiceIsKnownInEveryRegion(t *testing.T) {
	for address, model := range map[string]string{
		"https://api.z.ai/api/paas/v4":                           "glm-4.6v-flash",
		"https://dashscope-intl.aliyuncs.com/compatible-mode/v1": "qwen3.8-flash",
		"https://api.siliconflow.com/v1":                         "Qwen/Qwen3.5-27B",
	} {
		// Its key and its address are not the other region's.
		preset, _ := At(address)
		if preset.BaseURL != address || preset.APIKeyEnv != "" || preset.MIMETypes == nil || ThinkingSwitch("openai", address, model) == "{}" {
			t.Errorf("%s: got %+v", address, preset)
		}
	}
}

func TestOnlyGLMsFreeModelsTakeOneCallAtATime(t *testing.T) {
	for model, want := range map[string]int{"glm-4.6v-flash": 1, "GLM-4V-Flash": 1, "glm-4.6v-flashx": 0, "glm-4.6v": 0} {
		if got := Concurrency("glm", model); got != want || Concurrency("openrouter", model) != 0 {
			t.Errorf("%s: got %d", model, got)
		}
	}
}
