package mission

import (
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/config"
)

// The part of a prompt that Belay itself says.
const (
	handWorkInstructions  = "Work in %s. Then run `belay loop step %s --summary TEXT`.\n%s"
	handJudgeInstructions = "Judge this phase. %s. Then run `belay loop judge %s pass`, or reject with a --note.\n"

	workInstructions = "Nobody can answer you while you work. %s " +
		"Your last message is your answer, and later phases get it.\n%s" +
		"To file other work that you notice, put a line like `TASK: what to do` in your answer.\n" +
		`If you cannot finish, write {"status": "blocked", "summary": "why"} to %s.` + "\n"
	judgeInstructions = "Judge whether this phase has done what was asked for. %s. " + readerPlace + "\n" +
		"End your answer with a line of its own, `VERDICT: pass` or `VERDICT: reject`, after your reasons. " +
		`Or write {"verdict": "pass", "summary": "why"} to %s.` + "\n" +
		"An answer without a verdict fails the phase.\n"

	writerPlace = "Stay in this folder and on its branch. You need not commit."
	readerPlace = "This folder is a copy, and whatever you change in it is thrown away."
)

func (b briefing) instructionsByHand(settings config.Config) string {
	id := record.Short(b.mission.ID)
	if b.judges {
		return fmt.Sprintf(handJudgeInstructions, b.whereTheWorkIs(), id)
	}
	return fmt.Sprintf(handWorkInstructions, b.mission.Worktree, id, b.step.DoneWhen.describe(settings))
}

func (b briefing) instructionsForWorker(settings config.Config, resultFile string) string {
	if b.judges {
		return fmt.Sprintf(judgeInstructions, b.whereTheWorkIs(), resultFile)
	}

	place := readerPlace
	if b.role.IsWriter() {
		place = writerPlace
	}
	return fmt.Sprintf(workInstructions, place, b.step.DoneWhen.describe(settings), resultFile)
}

func (b briefing) whereTheWorkIs() string {
	return fmt.Sprintf("`git diff %.12s %.12s` shows the mission's work so far", b.phase.Start, b.phase.head())
}

// describe tells an agent how its phase is judged.
func (t Test) describe(settings config.Config) string {
	var parts []string
	if t.isGated() {
		parts = append(parts, "its changes pass the project's checks")
	}
	if t.hasCommand() {
		outcome := "succeeds"
		if t.Fails {
			outcome = "fails"
		}
		parts = append(parts, "`"+guard.Spell(t.program(settings).Command)+"` "+outcome)
	}
	if t.Engine == improved {
		parts = append(parts, fmt.Sprintf("the benchmark is %d%% below its baseline", t.minGain()))
	}
	if t.Judge != "" {
		parts = append(parts, "the "+t.Judge+" passes it")
	}
	if t.Approval {
		parts = append(parts, "a person approves it")
	}
	return "The phase is done when " + strings.Join(parts, ", and ") + ".\n"
}
