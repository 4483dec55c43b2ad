package e2e

import "testing"

func TestTheStoreOpensWithLittleAddressSpace(t *testing.T) {
	t.Parallel()
	p := newProject(t, "GOMAXPROCS=2")
	p.says(p.sh("ulimit -v 2500000; belay task add 'Mend the fence'"), "Added task")
}
