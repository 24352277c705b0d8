// The VS Code extension. It starts `halfshade lsp`, which provides all language features, and forwards two commands.

import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { commands, type ExtensionContext, type FileSystemWatcher, type TextEditor, window, workspace } from "vscode";
import { ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";

const OPEN_SETTING = "Open Setting";

let client: LanguageClient | undefined;
/** The most recent restart. Each restart waits for the previous one, so that only one server runs. */
let restarting: Promise<void> = Promise.resolve();

/** Returns why the program cannot be run, or undefined if it can. */
async function findLaunchProblem(program: string): Promise<string | undefined> {
  try {
    // The language client starts the server in this folder, so a relative path starts there too.
    const cwd = workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file")?.uri.fsPath;
    await promisify(execFile)(program, ["--version"], { cwd });
    return undefined;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "ENOENT" ? "it was not found" : message.trim();
    return `Cannot run "${program}": ${cause}. Put halfshade on your PATH, or set halfshade.path to its full path.`;
  }
}

/** Shows an error message with a button that opens the `halfshade.path` setting. */
async function reportProblem(message: string): Promise<void> {
  if ((await window.showErrorMessage(message, OPEN_SETTING)) === OPEN_SETTING) {
    await commands.executeCommand("workbench.action.openSettings", "halfshade.path");
  }
}

/** Starts the language server with the current settings, or shows an error if halfshade cannot be run. */
async function start(watcher: FileSystemWatcher): Promise<void> {
  const settings = workspace.getConfiguration("halfshade");
  const program = settings.get<string>("path", "") || "halfshade";
  const problem = await findLaunchProblem(program);
  if (problem !== undefined) {
    void reportProblem(problem);
    return;
  }
  client = new LanguageClient(
    "halfshade",
    { command: program, args: ["lsp"] },
    {
      documentSelector: ["glsl", "wgsl"].flatMap((language) => [
        { language, scheme: "file" },
        { language, scheme: "untitled" },
      ]),
      initializationOptions: { includeFolders: settings.get<string[]>("includeFolders", []) },
      synchronize: { fileEvents: watcher },
    },
  );
  await client.start();
}

/** Stops the language server if it is running, and starts it again. The returned promise never rejects. */
function restart(watcher: FileSystemWatcher): Promise<void> {
  restarting = restarting
    .then(deactivate)
    .then(() => start(watcher))
    // The client has shown why it failed, and a new setting or a command tries again.
    .catch(() => undefined);
  return restarting;
}

/** Runs one of the server's commands with the editor's document and cursor position, starting the server if needed. */
async function runAtCursor(command: string, editor: TextEditor, watcher: FileSystemWatcher): Promise<void> {
  // halfshade may have been installed since the last try. If not, this shows the error again.
  if (!client?.isRunning()) {
    await restart(watcher);
  }
  if (client?.isRunning()) {
    const uri = client.code2ProtocolConverter.asUri(editor.document.uri);
    const { line, character } = editor.selection.active;
    await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [uri, { line, character }] });
  }
}

/** Registers the commands and starts the language server, which is restarted whenever a halfshade setting changes. */
export async function activate(context: ExtensionContext): Promise<void> {
  // Watches all files: an include or a texture can have any name, and a deleted folder is reported without its files.
  const watcher = workspace.createFileSystemWatcher("**/*");
  const register = (name: string, serverCommand: string) =>
    commands.registerTextEditorCommand(name, (editor) => {
      runAtCursor(serverCommand, editor, watcher).catch((error: unknown) => window.showErrorMessage(String(error)));
    });
  context.subscriptions.push(
    watcher,
    register("halfshade.showShader", "halfshade.preview"),
    register("halfshade.probeLine", "halfshade.probe"),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("halfshade")) {
        await restart(watcher);
      }
    }),
  );
  await restart(watcher);
}

/** Stops the language server if it is running. */
export async function deactivate(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) {
    await stopping.stop();
  }
}
