// Bundles each src/NAME/index.ts(x) into ../static/NAME.js. With --check, fails if ../static differs from that.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const OUT = "../static";

const entryPoints = readdirSync("src")
  .flatMap((name) => ["ts", "tsx"].map((ending) => ({ out: name, in: `src/${name}/index.${ending}` })))
  .filter((entry) => existsSync(entry.in));

const { outputFiles, metafile } = await build({
  entryPoints,
  outdir: OUT,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  loader: { ".css": "text" },
  alias: { "react-compiler-runtime": "react/compiler-runtime" }, // React 19 has its own
  legalComments: "none",
  banner: { js: "// Generated from ../frontend by `npm run build`. Do not edit. Licences: NOTICES.txt" },
  metafile: true,
  write: false,
});

function notices() {
  const folders = Object.keys(metafile.inputs).map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const sections = [...new Set(folders.filter(Boolean))].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8").trim()}\n`;
  });
  return ["Generated. The scripts in this folder include these packages.\n", ...sections].join(`\n${"-".repeat(80)}\n`);
}

const files = new Map(outputFiles.map((file) => [basename(file.path), file.text])).set("NOTICES.txt", notices());
mkdirSync(OUT, { recursive: true });
const present = new Map(readdirSync(OUT).map((name) => [name, readFileSync(join(OUT, name), "utf8")]));
const outdated = [...new Set([...files.keys(), ...present.keys()])].filter((name) => files.get(name) !== present.get(name));

if (!process.argv.includes("--check")) {
  for (const name of outdated) {
    if (files.has(name)) writeFileSync(join(OUT, name), files.get(name));
    else rmSync(join(OUT, name));
  }
} else if (outdated.length) {
  console.error(`Out of date in etlviz/ui/static: ${outdated.join(", ")}. Run \`npm run build\` and commit the result.`);
  process.exit(1);
}
