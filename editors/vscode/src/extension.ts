// Connects the parts, and gives each command its action.

import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient/node";
import { closeGroupsOfEndedPreviews } from "./groups";
import { Previews } from "./previews";
import { NAME } from "./protocol";
import { Server } from "./server";
import { type ReleaseChoices, Status } from "./status";

interface Manifest {
  contributes: { configuration: { properties: Record<`${typeof NAME}.llvm`, ReleaseChoices> } };
}

// The restart waits, since the client is still sending this change to the old server and a path may be half typed.
const SETTLE_MS = 300;

let pendingRestart: NodeJS.Timeout | undefined;
let stop: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const manifest = context.extension.packageJSON as Manifest;
  const status = new Status(manifest.contributes.configuration.properties[`${NAME}.llvm`]);
  const previews: Previews = new Previews(() => server.running);
  const server = new Server(context.extensionPath, status, (request) => previews.show(request));
  stop = () => server.stop();

  async function restart(): Promise<void> {
    await server.restart();
    previews.refreshAll();
  }

  const commands = {
    restart,
    chooseRelease: () => status.chooseRelease(),
    showLog: () => {
      server.log.show(true);
    },
    showPreview: () => vscode.window.activeTextEditor && previews.choose(vscode.window.activeTextEditor),
    chainPreview: previews.command("chain"),
    togglePreviewScope: previews.command("toggleScope"),
    refreshPreview: previews.command("refreshOnRequest"),
    acceptPreview: previews.command("apply"),
    showReferences: (uri: string, position: Position, locations: Location[]) => {
      const convert = server.running?.protocol2CodeConverter;
      return (
        convert &&
        vscode.commands.executeCommand(
          "editor.action.showReferences",
          convert.asUri(uri),
          convert.asPosition(position),
          locations.map((location) => convert.asLocation(location)),
        )
      );
    },
  };

  context.subscriptions.push(
    status,
    previews,
    closeGroupsOfEndedPreviews(context.workspaceState),
    server.runs,
    ...Object.entries(commands).map(([name, action]) => vscode.commands.registerCommand(`${NAME}.${name}`, action)),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(`${NAME}.server`)) {
        clearTimeout(pendingRestart);
        pendingRestart = setTimeout(() => void restart(), SETTLE_MS);
      } else if (event.affectsConfiguration(NAME)) {
        previews.refreshAll();
      }
    }),
  );
  void restart();
}

export async function deactivate(): Promise<void> {
  clearTimeout(pendingRestart);
  await stop?.();
}
