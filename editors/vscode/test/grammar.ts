// Runs the TextMate grammar in the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { Registry, parseRawGrammar } from "vscode-textmate";

const GRAMMAR = "cep.tmLanguage.json";

/** A line, a word in it, and the start of that word's scope. */
const CASES: [string, string, string][] = [
  ["pub pattern Burst on Login {", "Login", "entity.name.type"],
  ["    key user;", "key", "keyword"],
  ["event E { key: u64, time: i64, next: bool }", "key", "source"],
  ["event E { key: u64, time: i64, next: bool }", "next", "source"],
  ["event E { key: u64 }", "u64", "support.type"],
  ["    begin fails{3} consecutive where !ok;", "fails", "variable.other.stage"],
  ["    begin fails{3} consecutive where !ok;", "where", "keyword"],
  ["    within 1h30m;", "1h30m", "constant.numeric"],
  ['    next a where path like r#"C:\\"# && ok;', "&&", "keyword.operator"],
  ['    next a where url == "http://where";', "where\"", "string"],
  ["/* a /* b */ begin */ within", "begin", "comment"],
  ["/* a /* b */ begin */ within", "within", "keyword"],
  ["test three for Burst {", "three", "entity.name.function"],
  ["    expect match { tries: 3 };", "match", "keyword"],
  ["    having count(fails) > 3;", "count", "entity.name.function"],
];

void test("each word has its scope", async () => {
  await loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const grammar = await new Registry({
    onigLib: Promise.resolve({ createOnigScanner, createOnigString }),
    loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR)),
  }).loadGrammar("source.cep");
  for (const [line, word, scope] of CASES) {
    const token = grammar?.tokenizeLine(line, null).tokens.find((it) => it.endIndex > line.indexOf(word));
    assert.ok(token?.scopes.at(-1)?.startsWith(scope), `${word} in ${line} is ${String(token?.scopes)}`);
  }
});
