package review

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/config"
)

// vendors lists the makers of models. A model is a vendor's if a word of its name is the vendor's name or one of its
// words.
var vendors = []struct {
	name  string
	words []string
}{
	{name: "anthropic", words: []string{"claude", "opus", "sonnet", "haiku"}},
	{name: "openai", words: []string{"gpt", "chatgpt", "codex", "o"}},
	{name: "google", words: []string{"gemini", "gemma", "codegemma", "palm"}},
	{name: "meta", words: []string{"llama", "codellama"}},
	{
		name:  "mistral",
		words: []string{"mistralai", "mixtral", "codestral", "devstral", "magistral", "ministral", "pixtral"},
	},
	{name: "deepseek"},
	{name: "alibaba", words: []string{"qwen", "qwq"}},
	{name: "xai", words: []string{"grok"}},
	{name: "moonshot", words: []string{"moonshotai", "kimi"}},
	{name: "zhipu", words: []string{"glm"}},
	{name: "minimax"},
	{name: "cohere", words: []string{"command"}},
	{name: "amazon", words: []string{"nova", "titan"}},
	{name: "microsoft", words: []string{"phi"}},
	{name: "ibm", words: []string{"granite"}},
	{name: "nvidia", words: []string{"nemotron"}},
}

// Vendor returns who makes a model, or "". Only the model's own name counts, not the path of whoever serves it.
func Vendor(model string) string {
	parts := strings.Split(strings.ToLower(model), "/")
	name := parts[len(parts)-1]

	for _, match := range regexp.MustCompile(`([a-z]+)(\d*)`).FindAllStringSubmatch(name, -1) {
		word := match[1]
		number := match[2]
		if word == "o" && number == "" { // o3 is a model, and a lone o is none
			continue
		}

		for _, vendor := range vendors {
			if word == vendor.name || slices.Contains(vendor.words, word) {
				return vendor.name
			}
		}
	}
	return ""
}

// SameVendor says why a reviewer is not known to be of another vendor than all the authors, or returns "". People are
// of no vendor.
func SameVendor(reviewer oplog.Actor, authors []oplog.Actor) string {
	if reviewer.Person {
		return ""
	}
	own := Vendor(reviewer.Model)
	if own == "" {
		return "the vendor of " + nameAndModel(reviewer) + " is not known"
	}

	for _, author := range authors {
		if author.Person {
			continue
		}
		switch Vendor(author.Model) {
		case "":
			return "the vendor of the author " + nameAndModel(author) + " is not known"
		case own:
			return nameAndModel(reviewer) + " and the author " + nameAndModel(author) + " are both " + own + "'s"
		}
	}
	return ""
}

func nameAndModel(a oplog.Actor) string {
	return a.Name + " (" + cmp.Or(a.Model, "no model named") + ")"
}

// WantsOtherVendor reports whether the policy asks for a reviewer of another vendor. The settings that HEAD commits
// count too, so that editing the file lifts nothing.
func WantsOtherVendor(ctx context.Context, ws *workspace.Workspace) bool {
	if ws.Config.Review.OtherVendor {
		return true
	}
	if ws.Nested != "" { // the settings at the root are another project's
		return false
	}

	objects := ws.Repo.Objects(ctx)
	defer objects.Close()
	committed, _, _ := config.At(objects, "HEAD") // the valid part of faulty ones counts
	return committed.Review.OtherVendor
}
