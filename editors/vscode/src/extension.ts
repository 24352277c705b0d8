// Starts `halfshade lsp`, which does all the work.

import { commands, type ExtensionContext, type TextEditor, workspace } from "vscode";
import { ExecuteCommandRequest, LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function start(): Promise<void> {
  await deactivate();
  const settings = workspace.getConfiguration("halfshade");
  client = new LanguageClient(
    "halfshade",
    { command: settings.get("path", "halfshade"), args: ["lsp"] },
    {
      documentSelector: ["glsl", "wgsl"].flatMap((language) => [
        { language, scheme: "file" },
        { language, scheme: "untitled" },
      ]),
      initializationOptions: { includeFolders: settings.get<string[]>("includeFolders", []) },
    },
  );
  // The client shows why it could not start, and a new setting tries again.
  await client.start().catch(() => undefined);
}

function atCursor(command: string): (editor: TextEditor) => void {
  return ({ document, selection: { active } }) => {
    const position = { line: active.line, character: active.character };
    const uri = client?.code2ProtocolConverter.asUri(document.uri);
    void client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: [uri, position] });
  };
}

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerTextEditorCommand("halfshade.showShader", atCursor("halfshade.preview")),
    commands.registerTextEditorCommand("halfshade.probeLine", atCursor("halfshade.probe")),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("halfshade") && start()),
    workspace.createFileSystemWatcher("**/*.{glsl,wgsl,frag,fs,fsh}").onDidChange((uri) => {
      void client?.sendNotification("workspace/didChangeWatchedFiles", { changes: [{ uri: uri.toString(), type: 2 }] });
    }),
  );
  await start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
