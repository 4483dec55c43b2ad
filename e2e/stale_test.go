package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestAReaderIsToldOfARename(t *testing.T) {
	p, red, blue := twoAgents(t)
	const library = "package lib\n\nfunc Total(items []int) int {\n\treturn len(items)\n}\n"
	p.write("src/lib.go", library)
	p.commit()
	green := p.as("green")
	green.ok("file", "read", "src/lib.go", "--budget", "20")
	p.quiet(red.runs("sed -n 1,3p src/lib.go"))
	p.quiet(red.writes("src/use.go", "package lib\n\nvar none = Total(nil)\n"))

	p.quiet(blue.edits("src/lib.go", "len(items)", "cap(items)"))
	p.quiet(red.runs("ls"))

	p.quiet(blue.runs(unseen("sed -i.bak s/Total/Sum/ src/lib.go")))
	const rename = "`func Total(items []int) int` is now `func Sum(items []int) int`"
	p.says(red.runs("ls").context, "src/lib.go", "by "+blue.name(), rename)
	p.quiet(red.runs("ls"))
	p.says(fmt.Sprint(green.ok("task", "list").Warnings), rename)

	p.says(red.on("Stop", nil).refusal, "src/use.go:3", "`Total`")
	p.quiet(red.on("Stop", nil))
}

func TestAWriteMayNotDropWhatWasNeverShown(t *testing.T) {
	p, red, blue := twoAgents(t)
	var long strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&long, "this is line %06d\n", n+1) // twenty bytes
	}
	p.write("long.txt", long.String())
	p.commit()

	p.quiet(blue.runs("cat long.txt"))
	p.says(blue.writes("long.txt", "short\n").refusal, "never saw lines 101-3000")

	p.quiet(red.reads("long.txt"))
	p.says(red.writes("long.txt", "short\n").refusal, "has 3000 lines, and you never saw lines 2001-3000")
	p.allowed(red.writes("long.txt", "short\n"))
}
