package report

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/proc"
	"github.com/belay-dev/belay/internal/platform/text"
)

// filePlaceholder stands for the audio file in the user's command for speech.
const filePlaceholder = "{file}"

// speak has the user's own command say some words into a new file, and returns that file's real name.
func speak(ctx context.Context, origin workspace.Origin, words, path string) (string, error) {
	user, err := config.LoadUser()
	if err != nil {
		return "", err
	}
	name, err := origin.Locate("audio", path)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(name); err == nil {
		return "", fault.New(fault.Conflict, "%s is there already", name).WithHint("Name a new file.")
	}

	sound, err := runSpeechCommand(ctx, user.Digest.Speak, words, filepath.Base(name))
	if err != nil {
		return "", err
	}
	return name, fsx.Save(name, sound)
}

// runSpeechCommand returns the audio that a command makes. The command writes into a scratch folder, so that a failure
// leaves no half-written file behind.
func runSpeechCommand(ctx context.Context, command []string, words, fileName string) ([]byte, error) {
	fileArg := slices.Index(command, filePlaceholder)
	if fileArg < 0 {
		return nil, fault.New(fault.Invalid, "no command with {file} is set for speech").
			WithHint(`Add speak = ["espeak-ng", "--stdin", "-w", "{file}"] under [digest] ` +
				"in your own settings, ~/.config/belay/config.toml.")
	}

	dir, err := os.MkdirTemp("", "belay-speech-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	args := slices.Clone(command)
	args[fileArg] = filepath.Join(dir, fileName)
	speaker := proc.Command{Args: args, Env: os.Environ(), Input: []byte(words), Timeout: 5 * time.Minute, Keep: 300}
	result, err := speaker.Run(ctx)

	sound, _ := os.ReadFile(args[fileArg]) // a missing file is no audio
	if err == nil && result.Exit == 0 && len(sound) > 0 {
		return sound, nil
	}

	why := text.Line(string(result.Output))
	if why == "" && err != nil {
		why = err.Error()
	}
	if why == "" {
		why = fmt.Sprintf("status %d", result.Exit)
	}
	return nil, fault.New(fault.Failed, "%s made no audio: %s", args[0], why).
		WithHint("Check speak under [digest] in your own settings.")
}
