// Connects the parts, and gives each command its action.

import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient/node";
import { Dumps } from "./dumps";
import { watchFortranTests } from "./fortran";
import { closeGroupsOfEndedPreviews } from "./groups";
import { Previews } from "./previews";
import { NAME, UPDATE_CHECKS_COMMAND } from "./protocol";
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
  const dumps: Dumps = new Dumps(() => server.needed());
  const server = new Server(
    context.extensionPath,
    status,
    (request) => previews.show(request),
    () => dumps.serverCommands,
  );
  stop = () => server.stop();

  async function restart(): Promise<void> {
    await server.restart();
    previews.refreshAll();
  }

  const restartIfWanted = () => (server.isWanted ? restart() : undefined);
  const startFor = ({ languageId }: vscode.TextDocument) => (languageId === "mlir" ? server.needed() : undefined);

  const commands = {
    ...dumps.commands,
    restart,
    chooseRelease: () => status.chooseRelease(),
    updateChecksOfFile: () => {
      const document = vscode.window.activeTextEditor?.document;
      const uri = document && server.running?.code2ProtocolConverter.asUri(document.uri);
      return uri && vscode.commands.executeCommand(UPDATE_CHECKS_COMMAND, { uri });
    },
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
    dumps,
    closeGroupsOfEndedPreviews(context.workspaceState),
    server.runs,
    server.testing,
    ...Object.entries(commands).map(([name, action]) => vscode.commands.registerCommand(`${NAME}.${name}`, action)),
    vscode.workspace.onDidGrantWorkspaceTrust(restartIfWanted),
    vscode.workspace.onDidOpenTextDocument(startFor),
    watchFortranTests((document) => void server.attachToFortranTest(document)),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(`${NAME}.server`)) {
        clearTimeout(pendingRestart);
        pendingRestart = setTimeout(() => void restartIfWanted(), SETTLE_MS);
      } else if (event.affectsConfiguration(NAME)) {
        previews.refreshAll();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach((document) => void startFor(document));
}

export async function deactivate(): Promise<void> {
  clearTimeout(pendingRestart);
  await stop?.();
}
