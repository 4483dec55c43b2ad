package main

import "strings"

// plainRow is a read that is named by its command line, and whose reply must hold some text.
func plainRow(line, reply string) row {
	return row{name: line, growth: plain, reply: reply, command: fixed(strings.Fields(line)...)}
}

// filterRows narrows lists by common and rare tags, statuses and words.
func filterRows() []row {
	const found = `"title"`
	commonest := word(0)

	return []row{
		plainRow("task list --tag "+commonTag, found),
		plainRow("task list --tag "+rareTag, found),
		plainRow("task list --details --tag "+commonTag, found),
		plainRow("task list --status done", found),
		plainRow("memory list --tag "+commonTag, found),
		plainRow("memory list --tag "+rareTag, found),
		plainRow("memory list --status expired", ""),
		plainRow("record find --tag "+commonTag, found),
		plainRow("record find --tag "+rareTag, found),
		plainRow("record find --status done", found),
		plainRow("record find --status blocked --tag "+commonTag, ""),
		{name: "task list --query", growth: searching, command: call(func(t turn) []string {
			return []string{"task", "list", "--query", t.text(2)}
		})},
		{
			name: "task list --query, the commonest word", growth: searching, reply: found,
			command: fixed("task", "list", "--query", commonest),
		},
		{name: "search, the commonest word", growth: searching, reply: found, command: fixed("search", commonest)},
	}
}

// reportRows runs before anything is written, so the latest ops are those of the import.
func reportRows() []row {
	return []row{
		plainRow("audit", `"import"`),
		plainRow("audit --by nobody", ""),
		plainRow("audit --action task", ""),
		plainRow("audit --id "+ref(0), `"import"`),
		plainRow("digest", "New tasks"),
		plainRow("needs", ""),
		plainRow("stats estimates", ""),
		plainRow("stats agents", ""),
	}
}
