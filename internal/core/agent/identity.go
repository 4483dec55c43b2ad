package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const animals = `
	ant ape asp auk bat bear bee bison boar camel carp cat clam cod colt crab crane crow deer dingo dodo dove duck
	eagle eel egret elk emu falcon fawn ferret finch fly fox frog gecko gnat gnu goat goose gull hare hawk hen heron
	horse hound ibex ibis jay kite kiwi koala krill lamb lark lemur lion llama loon lynx magpie mink mole moose moth
	mouse mule newt okapi orca oryx otter owl ox panda perch pig pike pony puffin puma quail ram raven rhino robin rook
	seal shark shrew skua sloth snail sole squid stag stoat stork swan swift tapir teal tern tiger toad trout tuna
	viper vole wasp whale wolf wombat wren yak zebra`

// ID makes an agent's id. It hides its parts, because an id stands in an op's header, where nothing can be erased.
func ID(parts ...string) string {
	sum := fsx.Sum([]byte(strings.Join(parts, "\x00")))
	return sum[:store.IDLength]
}

// Nickname makes a short name, like claude-otter-42, for an agent that gave none. Each try gives another.
func Nickname(harness, id string, try int) string {
	sum := sha256.Sum256(fmt.Append(nil, id, try))
	names := strings.Fields(animals)

	animal := names[int(sum[0])%len(names)]
	number := 10 + int(sum[1])%90
	return fmt.Sprintf("%s-%s-%d", cmp.Or(harness, "agent"), animal, number)
}

// Recognise completes the workspace's caller from what the store knows of it. Unless the caller gave a name with this
// call, it keeps the one that it has, or gets one that nobody has.
func Recognise(ws *workspace.Workspace, tx *store.Tx, named bool) error {
	caller := &ws.Caller
	caller.Hooked = ws.Origin.Surface == workspace.Hook

	known, err := profileOf(tx, caller.ID)
	if err != nil {
		return err
	}
	caller.Model = cmp.Or(caller.Model, known.model)
	caller.Hooked = caller.Hooked || known.isHooked

	if named {
		return nil
	}
	if known.name != "" {
		caller.Name = known.name
		return nil
	}

	name, err := unusedNickname(tx, caller.Harness, caller.ID)
	if err != nil {
		return err
	}
	caller.Name = name
	return nil
}

func unusedNickname(tx *store.Tx, harness, id string) (string, error) {
	for try := 0; ; try++ {
		name := Nickname(harness, id, try)
		isTaken, err := isNameTaken(tx, name)
		if err != nil {
			return "", err
		}
		if !isTaken {
			return name, nil
		}
	}
}
