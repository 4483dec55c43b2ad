// Passes opencode's events to `belay hook opencode`, and carries its answers out.
// Where Belay is absent or fails, opencode goes on as if this were not here.
import { execFile } from "node:child_process"

// Its own tools, Belay's, and those of other MCP servers that may work on files.
const watched = /^(read|write|edit|multiedit|patch|bash|belay_.*)$|_(read|write|create|edit|replace|insert|append|patch|move|rename|delete|remove)/

export const Belay = async ({ client, directory }) => {
  const parents = new Map()
  const briefs = new Map()
  const ancestors = (id) => (parents.has(id) ? [...ancestors(parents.get(id)), parents.get(id)] : [])

  const ask = (event, id, more) =>
    new Promise((resolve) => {
      const child = execFile("belay", ["hook", "opencode"], { timeout: 10000, maxBuffer: 1 << 28 }, (_, stdout) => {
        try {
          resolve(JSON.parse(stdout))
        } catch {
          resolve({})
        }
      })
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ hook_event_name: event, session_id: id, ancestors: ancestors(id), cwd: directory, ...more }))
    }).catch(() => ({}))

  const brief = (id, source) => {
    if (source || !briefs.has(id)) briefs.set(id, ask("session.created", id, { source }))
    return briefs.get(id)
  }
  const call = (input, args) => ({ tool_name: input.tool, tool_input: args, tool_use_id: input.callID })

  return {
    event: async ({ event }) => {
      const id = event.properties?.sessionID
      if (event.type === "session.created" && event.properties.info?.parentID) parents.set(id, event.properties.info.parentID)
      if (event.type === "session.compacted") brief(id, "compact")
      if (event.type === "session.idle") {
        const { refusal } = await ask(event.type, id)
        if (refusal) client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: refusal }] } }).catch(() => {})
      }
    },
    dispose: () => Promise.all([...briefs.keys()].map((id) => ask("session.ended", id))),
    "experimental.chat.system.transform": async (input, output) => {
      const { context } = input.sessionID ? await brief(input.sessionID) : {}
      if (context) output.system.push(context)
    },
    "shell.env": async (input, output) => {
      if (input.sessionID) output.env.BELAY_SESSION = "opencode:" + [...ancestors(input.sessionID), input.sessionID].join("/")
    },
    "tool.execute.before": async (input, output) => {
      if (!watched.test(input.tool)) return
      const { refusal, args } = await ask("tool.execute.before", input.sessionID, call(input, output.args))
      if (refusal) throw new Error(refusal)
      if (args) Object.assign(output.args, args)
    },
    "tool.execute.after": async (input, output) => {
      if (!watched.test(input.tool) || input.tool.startsWith("belay_") || !output) return
      const result = input.tool === "bash" ? { tool_response: { output: output.output, exit: output.metadata?.exit } } : {}
      const { context } = await ask("tool.execute.after", input.sessionID, { ...call(input, input.args), ...result })
      if (context && typeof output.output === "string") output.output += "\n\n" + context
      else if (context) output.content?.push({ type: "text", text: context })
    },
  }
}
