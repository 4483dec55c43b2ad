package harness

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Result is how a command ended.
type Result struct {
	Output string // both streams
	Failed bool   // as far as its harness says: Codex never does
}

// Result returns how the event's command ended. It decodes the event again, since few hooks need what may be most of
// its bytes.
func (e Event) Result() Result {
	var p struct {
		Response resultField `json:"tool_response"`
		Result   resultField `json:"tool_result"`
		Output   resultField `json:"tool_output"`
		Error    resultField `json:"error"`
		Message  resultField `json:"error_message"`
	}
	_ = decodeLeniently(e.data, &p) // an event that was made up has no result

	result := Result{Failed: e.Tool.Failed}
	var texts []string
	for _, field := range []resultField{p.Response, p.Result, p.Output, p.Error, p.Message} {
		texts = append(texts, field.texts...)
		result.Failed = result.Failed || field.failed
	}
	result.Output = strings.Join(texts, "\n")
	return result
}

// resultField is a command's result in any harness's shape: text, an object, or text that holds such an object.
type resultField struct {
	texts  []string
	failed bool
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *resultField) UnmarshalJSON(data []byte) error {
	var plain string
	if err := json.Unmarshal(data, &plain); err == nil {
		f.texts = []string{plain}
		data = []byte(plain)
	}

	var object struct {
		Stdout     string `json:"stdout"`
		Stderr     string `json:"stderr"`
		Output     string `json:"output"`
		ForGemini  string `json:"llmContent"`
		ForCopilot string `json:"text_result_for_llm"`
		Type       string `json:"result_type"`
		Exit       int    `json:"exit"`
		ExitCode   int    `json:"exit_code"`
		ExitAlt    int    `json:"exitCode"`
	}
	if err := decodeLeniently(data, &object); err != nil {
		return nil // it is only text
	}

	worded := object.ForGemini + object.ForCopilot
	if object.Stdout+object.Stderr+object.Output+worded != "" {
		f.texts = []string{object.Stdout, object.Stderr, object.Output, worded}
	}
	hasExit := object.Exit != 0 || object.ExitCode != 0 || object.ExitAlt != 0
	f.failed = hasExit || object.Type == "failure" || endsInFailure(worded)
	return nil
}

// endsInFailure finds the exit status that Gemini CLI and Copilot CLI put after a command's output.
func endsInFailure(worded string) bool {
	const trailer = 300
	if worded == "" {
		return false
	}
	status := regexp.MustCompile(`(?m)^Exit Code: [1-9]\d*$|^<.* with exit code [1-9]\d*>$`)
	return status.MatchString(worded[max(len(worded)-trailer, 0):])
}
