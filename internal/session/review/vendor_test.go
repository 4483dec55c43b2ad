package review

import "testing"

func TestVendorFollowsFromTheModelsName(t *testing.T) {
	for model, want := range map[string]string{
		"claude-opus-4-5": "anthropic",
		"Sonnet":          "anthropic",
		"us.anthropic.claude-sonnet-4-20250514-v1:0": "anthropic",
		"openrouter/anthropic/claude-3.5-haiku":      "anthropic",
		"google/claude-sonnet-4@20250514":            "anthropic",
		"gpt-5.5-codex":                              "openai",
		"GPT4o":                                      "openai",
		"o3-mini":                                    "openai",
		"models/gemini-2.5-pro":                      "google",
		"openai/qwen3-coder":                         "alibaba",
		"deepseek-r1-distill-llama-70b":              "deepseek",
		"meta-llama/Llama-3.3-70B":                   "meta",
		"openai/my-own":                              "",
		"philosopher-o":                              "",
		"":                                           "",
	} {
		if got := Vendor(model); got != want {
			t.Errorf("%q is %q's, want %q", model, got, want)
		}
	}
}
