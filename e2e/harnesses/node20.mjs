// The conformance suite imports globSync, which Node.js 20 lacks and its server scenarios never call.
const fs = 'data:text/javascript,export * from "node:fs"; export {default} from "node:fs"; export function globSync() { throw new Error("no globSync"); }';

export const resolve = (name, context, next) =>
  name === "fs" && context.parentURL.includes("/conformance/dist/") ? {url: fs, shortCircuit: true} : next(name, context);
