/** A name in public-names.txt is kept in every later release. Lines may be added, and never removed. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { projectRoot } from "../scripts/tools.js";
import * as heddle from "../src/index.js";
import { BUILTINS } from "../src/read/typescript/builtins/index.js";
import { pathsIn } from "./language/paths.js";
import { runCommand } from "./support/command.js";

/** Types leave no trace at run time, so they are read from the text. */
function typesExportedBy(file: string): string[] {
  const exports = readFileSync(file, "utf8").matchAll(
    /^export (type )?(\*|\{[^}]*\}) from "(.*)\.js"/gm,
  );
  return [...exports].flatMap(([, allTypes, names, from]) => {
    if (names === "*") return typesExportedBy(join(dirname(file), `${from}.ts`));
    return names.match(allTypes ? /\w+/g : /(?<=type )\w+/g) ?? [];
  });
}

function valueNames(): string[] {
  return Object.entries(heddle).flatMap(([name, value]) => {
    if (!["thread", "subgroup", "workgroup"].includes(name)) return name;
    return Object.keys(value).map((member) => `${name}.${member}`);
  });
}

async function commandNames(): Promise<string[]> {
  const names: string[] = [];
  const { out } = await runCommand(["--help"]);
  for (const command of out.split("Commands:")[1].match(/(?<=^ {2})(?!he)[a-z]+/gm)) {
    const help = (await runCommand([command, "--help"])).out;
    const options = help.match(/(?<=^ {2}(?:-\w, )?)--?[\w-]+/gm);
    names.push(...options.map((option) => `heddle ${command} ${option}`));
  }
  return names;
}

test("the public names are those on the list", async () => {
  const types = typesExportedBy(join(projectRoot, "src", "index.ts")).map((name) => `type ${name}`);
  const groups = [valueNames(), types, pathsIn("t", BUILTINS), await commandNames()];
  const listed = groups.map((names) => `${names.toSorted().join("\n")}\n`).join("\n");
  await expect(listed).toMatchFileSnapshot("public-names.txt");
});

test("the manual mentions every public value", () => {
  const docs = join(projectRoot, "docs");
  const pages = readdirSync(docs).filter((name) => name.endsWith(".md"));
  const manual = pages.map((name) => readFileSync(join(docs, name), "utf8")).join("\n");
  expect(valueNames().filter((name) => !manual.includes(name))).toEqual([]);
});
