// Activates the extension against mocks of VS Code and its language client.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { transformSync } from "esbuild";

const { code } = transformSync(readFileSync("src/extension.ts", "utf8"), { loader: "ts", format: "cjs" });
const { contributes } = JSON.parse(readFileSync("package.json", "utf8"));
/** Node answers `--version`, which is all that the extension itself asks of the program. */
const WORKING_PROGRAM = process.execPath;

/** Activates the extension with this `halfshade.path`, and returns a record of what it does. */
async function activate(path) {
  const editor = { settings: { path }, clients: [], errors: [], executed: [], commands: {} };
  class LanguageClient {
    running = false;
    requests = [];
    code2ProtocolConverter = { asUri: String };
    constructor(_name, server, options) {
      editor.clients.push(Object.assign(this, { server, options }));
    }
    isRunning = () => this.running;
    start = async () => void (this.running = true);
    stop = async () => void (this.running = false);
    sendRequest = async (_type, params) => void this.requests.push(params);
  }
  const modules = {
    "vscode-languageclient/node": { LanguageClient, ExecuteCommandRequest: {} },
    vscode: {
      commands: {
        registerTextEditorCommand: (name, run) => (editor.commands[name] = run),
        executeCommand: async (...call) => editor.executed.push(call),
      },
      window: {
        showErrorMessage: async (message, button) => {
          editor.errors.push(message);
          return button;
        },
      },
      workspace: {
        getConfiguration: () => ({ get: (key, fallback) => editor.settings[key] ?? fallback }),
        createFileSystemWatcher: (glob, ...ignoredEvents) => ({ glob, ignoredEvents }),
        onDidChangeConfiguration: (listener) => {
          editor.configure = (path) => {
            editor.settings.path = path;
            return listener({ affectsConfiguration: () => true });
          };
        },
      },
    },
  };
  const module = { exports: {} };
  const require = createRequire(import.meta.url);
  new Function("module", "require", code)(module, (name) => modules[name] ?? require(name));
  await module.exports.activate({ subscriptions: [] });
  await setImmediate();
  return editor;
}

test("the server is notified of every file that is created, changed or deleted", async () => {
  const { clients, errors } = await activate(WORKING_PROGRAM);
  assert.deepEqual(errors, []);
  assert.deepEqual(clients[0].server, { command: WORKING_PROGRAM, args: ["lsp"] });
  assert.deepEqual(clients[0].options.synchronize.fileEvents, { glob: "**/*", ignoredEvents: [] });
});

test("a missing program is reported with both ways to fix it", async () => {
  const { clients, errors, executed } = await activate("./no-halfshade-here");
  assert.deepEqual(errors, [
    'Cannot run "./no-halfshade-here": it was not found. Put halfshade on your PATH, or set halfshade.path to its full path.',
  ]);
  assert.deepEqual(executed, [["workbench.action.openSettings", "halfshade.path"]]);
  assert.deepEqual(clients, []);
});

test("new settings leave one server running, which gets the commands", async () => {
  const editor = await activate("./no-halfshade-here");
  await Promise.all([editor.configure(WORKING_PROGRAM), editor.configure(WORKING_PROGRAM)]);
  const running = editor.clients.filter((client) => client.running);
  assert.equal(running.length, 1);

  const position = { line: 3, character: 1 };
  editor.commands["halfshade.probeLine"]({ document: { uri: "file:///a.glsl" }, selection: { active: position } });
  assert.deepEqual(running[0].requests, [{ command: "halfshade.probe", arguments: ["file:///a.glsl", position] }]);
});

test("an ISF effect's vertex shader reaches the server", () => {
  const { extensions } = contributes.languages.find(({ id }) => id === "glsl");
  assert.ok(extensions.includes(".vs") && extensions.includes(".vert"));
});
