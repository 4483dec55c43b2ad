package cli

import (
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap grow twice as far before it is first collected. A change of ten files ends just
// past the usual 4 MB, where collecting costs an eighth of its CPU and lowers no peak. Later collections come as usual.
func delayFirstCollection() {
	const usualPercent = 100

	percent := debug.SetGCPercent(2 * usualPercent)
	if percent != usualPercent { // the user has chosen
		debug.SetGCPercent(percent)
		return
	}

	garbage := new([32]byte) // a smaller one could share its memory with one that lives
	runtime.AddCleanup(garbage, func(percent int) { debug.SetGCPercent(percent) }, percent)
}

// collectLessOften has a server's small heap collected as if it were 8 MB larger, until release is called. Each edit
// would otherwise pay an eighth of its CPU for that. Nothing touches those bytes, so they take no memory.
func collectLessOften() (release func()) {
	ballast := make([]byte, 8<<20)
	return func() { runtime.KeepAlive(ballast) }
}
