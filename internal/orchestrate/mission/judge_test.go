package mission

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/session/review"
)

func TestVerdictOf(t *testing.T) {
	for _, tt := range []struct {
		filed                    review.Ruling
		answer                   string
		wantPassed, wantReadable bool
	}{
		{"", "Fine.\nVERDICT: pass", true, true},
		{"", "Fine.\n**Verdict:** PASS.\n", true, true},
		{"", "VERDICT: request_changes", false, true},
		{"", "VERDICT: pass\nOn second thought, no.", false, false},
		{"", "I would say VERDICT: pass", false, false},
		{"", "", false, false},
		{review.Pass, "Fine.", true, true},
		{review.Reject, "VERDICT: fail", false, true},
		{review.Reject, "VERDICT: pass", false, false},
		{review.Pass, "VERDICT: reject", false, false},
	} {
		passed, isReadable := verdictOf(tt.filed, tt.answer)
		if passed != tt.wantPassed || isReadable != tt.wantReadable {
			t.Errorf("verdictOf(%q, %q) = %t, %t", tt.filed, tt.answer, passed, isReadable)
		}
	}
}

func TestParseMeasurement(t *testing.T) {
	for _, tt := range []struct {
		output    string
		want      measurement
		wantFound bool
	}{
		{"42\n", measurement{42, ""}, true},
		{"warming up 3\nBenchmark-8 1000 12.5 ns/op\n", measurement{12.5, "ns/op"}, true},
		{"time=1.5e3ms", measurement{1500, "ms"}, true},
		{"42\nok\n", measurement{}, false},
		{"-3", measurement{}, false},
		{"", measurement{}, false},
	} {
		got, found := parseMeasurement(tt.output)
		if got != tt.want || found != tt.wantFound {
			t.Errorf("parseMeasurement(%q) = %v, %t", tt.output, got, found)
		}
	}
}

func TestAGainMustBeLargeEnough(t *testing.T) {
	for _, tt := range []struct {
		was, now measurement
		want     bool
	}{
		{measurement{100, "ms"}, measurement{98, "ms"}, true},
		{measurement{100, "ms"}, measurement{98.1, "ms"}, false},
		{measurement{100, "ms"}, measurement{1, "s"}, false},
		{measurement{0, ""}, measurement{0, ""}, false},
	} {
		if err := tt.now.checkGain(tt.was, 2); (err == nil) != tt.want {
			t.Errorf("from %v to %v gives %v", tt.was, tt.now, err)
		}
	}
}

func TestRequestedTasks(t *testing.T) {
	answer := "TASK: one\n- [ ] **TASK:** two\n3. TASK: three\nNo TASK: here\n```\nTASK: quoted\n```\nTASK:\nTASK: four"

	want := []string{"one", "two", "three", "four"}
	if got := requestedTasks(answer); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzReadingWhatAProgramSays(f *testing.F) {
	f.Add("TASK: one\nVERDICT: pass")
	f.Add("time=1.5e3ms")
	f.Fuzz(func(t *testing.T, said string) {
		if passed, _ := verdictOf(review.Reject, said); passed {
			t.Error("an answer has overruled a rejection")
		}
		if m, _ := parseMeasurement(said); m.value < 0 || math.IsInf(m.value, 0) {
			t.Errorf("it measures %g", m.value)
		}
		for _, title := range requestedTasks(said) {
			if title == "" || strings.Contains(title, "\n") {
				t.Errorf("it asks for the task %q", title)
			}
		}
	})
}

func TestAnAgentIsNotCreditedWithItsPrompt(t *testing.T) {
	const prompt = "Say SKILL: tdd\n"
	for output, want := range map[string]string{
		prompt:                      "no",
		prompt + "SKILL: tdd\n":     "yes",
		prompt + "SKILL: tdd-2\n":   "no",
		"cat skills/tdd/SKILL.md\n": "yes",
	} {
		u := skillUse{Skill: "tdd"}
		u.judgeBy(ownWords(prompt, output))
		if u.Triggered != want {
			t.Errorf("after %q, triggered is %s", output, u.Triggered)
		}
	}
}
