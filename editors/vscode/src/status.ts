// The status bar's item: the release in force for the active file, or why there is none.

import * as vscode from "vscode";
import { NAME, type ReleaseStatus } from "./protocol";
import { TOOLCHAIN } from "./settings";

type ServerState = "starting" | "running" | "stopped";

/** The part of the manifest that lists the releases. */
export interface ReleaseChoices {
  enum: string[];
  enumDescriptions: string[];
}

function label(status: ReleaseStatus): string {
  const release = `LLVM ${status.release}`;
  switch (status.tables) {
    case "toolchain":
      return `${release} (your tree)`;
    case "reading":
      return `$(loading~spin) ${release} (reading your tree)`;
    case "failed":
      return `$(warning) ${release} (bundled)`;
    default:
      return status.standsInFor ? `${release} (nearest)` : release;
  }
}

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(NAME, vscode.StatusBarAlignment.Right, 100);
  private readonly releases = new Map<string, ReleaseStatus>();
  private state: ServerState = "starting";
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.render();
    }),
    // Also sent when a document gets another language.
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      this.releases.delete(uri.toString());
      this.render();
    }),
  ];

  constructor(private readonly choices: ReleaseChoices) {
    this.item.name = "LLVM Release";
  }

  setState(state: ServerState): void {
    this.state = state;
    if (state !== "running") {
      this.releases.clear();
    }
    this.render();
  }

  setRelease(release: ReleaseStatus): void {
    this.releases.set(release.uri, release);
    this.render();
  }

  async chooseRelease(): Promise<void> {
    const settings = vscode.workspace.getConfiguration(NAME);
    const items = this.choices.enum.map((label, index) => ({
      label,
      description: `${this.choices.enumDescriptions[index] ?? ""}${label === settings.get("llvm") ? " (current)" : ""}`,
    }));
    const chosen = await vscode.window.showQuickPick(items, { title: "The LLVM release to agree with" });
    if (chosen) {
      const { Workspace, Global } = vscode.ConfigurationTarget;
      const hasWorkspace = Boolean(vscode.workspace.workspaceFolders?.length);
      if (chosen.label === TOOLCHAIN) {
        await settings.update("llvm", TOOLCHAIN, Global);
        if (hasWorkspace && settings.inspect("llvm")?.workspaceValue !== undefined) {
          await settings.update("llvm", undefined, Workspace);
        }
      } else {
        await settings.update("llvm", chosen.label, hasWorkspace ? Workspace : Global);
      }
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private render(): void {
    const document = vscode.window.activeTextEditor?.document;
    const status = document && this.releases.get(document.uri.toString());
    if (status) {
      const instead = status.standsInFor ? `, in place of ${status.standsInFor}` : "";
      const tooltip = `Checked as LLVM ${status.release}${instead}, because ${status.reason}. Click to change.`;
      this.show(label(status), tooltip, "chooseRelease");
    } else if (document?.languageId !== "mlir" || this.state === "running") {
      this.item.hide();
    } else if (this.state === "starting") {
      this.show(`$(loading~spin) ${NAME}`, "The server is starting. Click for its log.", "showLog");
    } else {
      this.show(`$(error) ${NAME}`, "The server is not running. Click to start it.", "restart");
    }
  }

  private show(text: string, tooltip: string, command: string): void {
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.command = `${NAME}.${command}`;
    this.item.show();
  }
}
