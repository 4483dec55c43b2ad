// Writes the bundle that the binary embeds, and the licences of the packages in it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../internal/surface/web/ui";

const { metafile } = await build({
  entryPoints: { dashboard: "src/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  lineLimit: 200,
  legalComments: "none",
  target: ["chrome120", "firefox121", "safari17.2"],
  // The browser's build of one package parses HTML, which the page's policy forbids.
  conditions: ["worker"],
  preserveSymlinks: true,
  metafile: true,
});

const folders = Object.keys(metafile.inputs).flatMap((input) => input.match(/.*node_modules\/(@[^/]+\/)?[^/]+/g) ?? []);
const licences = [...new Set(folders)].sort().map(licenceOf);
writeFileSync(`${outdir}/licences.txt`, licences.join("\n\n"));

function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) {
    throw new Error(`${folder} has no licence file`);
  }
  const text = readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r\n", "\n");
  return `== ${folder.split("node_modules/").at(-1)}\n\n${text.trim()}\n`;
}
