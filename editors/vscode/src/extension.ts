import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("cep").get<string>("path", "cep");
  const watcher = workspace.createFileSystemWatcher("**/*.cep");
  context.subscriptions.push(watcher);
  client = new LanguageClient(
    "cep",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "cep" })),
      synchronize: { fileEvents: watcher },
    },
  );
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
