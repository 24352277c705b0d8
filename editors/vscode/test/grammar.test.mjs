// Runs the grammars in the engine that VS Code runs them in.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const { grammars } = JSON.parse(readFileSync("package.json", "utf8")).contributes;
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(readFileSync(grammars.find((each) => each.scopeName === scope).path, "utf8")),
});

/** Tokenises one line, and returns the scope of each highlighted token, keyed by the token's text. */
async function scopes(language, line) {
  const { tokens } = (await registry.loadGrammar(`source.${language}`)).tokenizeLine(line, textmate.INITIAL);
  const marked = tokens.filter((token) => token.scopes.length > 1);
  return Object.fromEntries(marked.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes[1]]));
}

test("GLSL", async () => {
  assert.deepEqual(await scopes("glsl", "const vec3 p2 = sin(iTime, .5e3); // if"), {
    const: "storage.modifier",
    vec3: "storage.type",
    "=": "keyword.operator",
    sin: "entity.name.function",
    iTime: "variable.language",
    ".5e3": "constant.numeric",
    "// if": "comment.line.double-slash",
  });
});

test("WGSL's comments nest", async () => {
  const found = await scopes("wgsl", "/* /* */ let */ vec2f");
  assert.equal(found[" let "], "comment.block");
  assert.equal(found.vec2f, "storage.type");
});

test("directives", async () => {
  assert.deepEqual(await scopes("wgsl", "#include <halfshade/shapes>"), {
    "#include": "keyword.control.directive",
    "<halfshade/shapes>": "string.quoted.double",
  });
});
