// The commands and views for pass dumps.

import * as path from "node:path";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { plain } from "../notifications";
import { NAME } from "../protocol";
import { isDump, onHiddenDump, treatDumpsAsMlir } from "./detection";
import { type Argument, type Command, execute, type Place, type Result } from "./protocol";
import { columnOf, Tree } from "./tree";

const SCHEME = `${NAME}-dump`;
const QUIET_MS = 500;
const UNNOTICED_MS = 1000;
const MESSAGE_MS = 8000;
const PROMPTS = {
  mlir: "A pass or a pipeline, such as canonicalize,cse. If it is empty, tco lowers FIR to LLVM IR.",
  fortran: "Further flags for flang, such as -O2. OpenMP and OpenACC are turned on if the file uses them.",
};

export class Dumps implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly passes = new Tree("passes");
  private readonly history = new Tree("history");
  /** The sides of the open diffs, by URI. */
  private readonly sides = new Map<string, string>();
  private readonly options = new Map<string, string>();
  private diffs = 0;
  private listing?: vscode.CancellationTokenSource;
  private timer?: NodeJS.Timeout;

  /** What to do instead of sending the command of a lens or a code action to the server. */
  readonly serverCommands: Partial<Record<string, (argument: never) => Promise<void>>> = {
    [`${NAME}.dumpDiff`]: (place: Place) => this.showDiff(place),
    [`${NAME}.dumpHistory`]: (place: Place) => this.showHistory(place),
    [`${NAME}.dumpStep`]: (place: Argument<"dumpStep">) => this.step(place),
    [`${NAME}.extract`]: (place: Place) => this.extract(place),
  };

  readonly commands = {
    showPassDiff: (row?: Place) => (row?.line === undefined ? atCursor((at) => this.showDiff(at)) : this.showDiff(row)),
    showHistory: () => atCursor((place) => this.showHistory(place)),
    previousState: () => atCursor((place) => this.step({ ...place, forward: false })),
    nextState: () => atCursor((place) => this.step({ ...place, forward: true })),
    compileAndShowPasses: () => vscode.window.activeTextEditor && this.compile(vscode.window.activeTextEditor.document),
    openLargeDump: async () => {
      const [file] = (await vscode.window.showOpenDialog({ title: "Open a Large Pass Dump" })) ?? [];
      return file && this.condense(file);
    },
  };

  private readonly listeners = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    treatDumpsAsMlir(),
    onHiddenDump((uri) => this.offerToCondense(uri)),
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.follow(vscode.window.activeTextEditor?.document);
    }),
    vscode.workspace.onDidOpenTextDocument((document) => {
      this.follow(document === vscode.window.activeTextEditor?.document ? document : undefined);
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) {
        this.follow(document, true);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      this.sides.delete(uri.toString());
      for (const tree of [this.passes, this.history].filter((each) => each.uri === uri.toString())) {
        void tree.show(undefined);
      }
    }),
  ];

  /** `client` starts the server if it has not been needed so far. */
  constructor(private readonly client: () => Promise<LanguageClient | undefined>) {
    this.follow(vscode.window.activeTextEditor?.document);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.sides.get(uri.toString()) ?? "// This diff has ended. Ask for it again from the dump.\n";
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listing?.cancel();
    vscode.Disposable.from(this.passes, this.history, ...this.listeners).dispose();
  }

  /** Lists the passes of a dump that has become active or was edited. The list stays while another file is active. */
  private follow(document: vscode.TextDocument | undefined, isEdited = false): void {
    const isListed = document?.uri.toString() === this.passes.uri;
    const isDue = isListed ? isEdited : document === vscode.window.activeTextEditor?.document;
    if (isDue && document?.languageId === "mlir" && isDump(document)) {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.list(document.uri.toString()), QUIET_MS);
    }
  }

  private async list(uri: string): Promise<void> {
    this.listing?.cancel();
    const { token } = (this.listing = new vscode.CancellationTokenSource());
    if (uri !== this.passes.uri) {
      await this.passes.show(uri);
    }
    const client = await this.client();
    // The request fails if the dump is edited meanwhile, and is then made again.
    const answer = client && execute(client, "dumpPasses", { uri }, token).catch(() => undefined);
    const listing = await vscode.window.withProgress({ location: { viewId: this.passes.id } }, async () => answer);
    if (listing && !token.isCancellationRequested && uri === this.passes.uri) {
      await this.passes.show(uri, "refusal" in listing ? { title: listing.refusal, rows: [] } : listing);
    }
  }

  private async showDiff({ uri, line }: Place): Promise<void> {
    const diff = await this.ask("dumpDiff", { uri, line }, "Comparing");
    if (diff) {
      const query = String(++this.diffs);
      const [before, after] = (["before", "after"] as const).map((authority) => {
        const side = vscode.Uri.from({ scheme: SCHEME, authority, path: "/section.mlir", query });
        this.sides.set(side.toString(), diff[authority]);
        return side;
      });
      const options = { viewColumn: diffColumn() ?? vscode.ViewColumn.Beside, preserveFocus: true, preview: true };
      await vscode.commands.executeCommand("vscode.diff", before, after, `${diff.title} on ${diff.symbol}`, options);
    }
  }

  private async showHistory(place: Place): Promise<void> {
    const history = await this.ask("dumpHistory", place, "Following the history");
    if (history) {
      await this.history.show(place.uri, history);
      await this.history.focus();
    }
  }

  private async step(place: Argument<"dumpStep">): Promise<void> {
    const row = await this.ask("dumpStep", place, "Searching");
    if (row) {
      const selection = new vscode.Range(row.line, row.character, row.line, row.character);
      await vscode.window.showTextDocument(vscode.Uri.parse(place.uri), { selection, viewColumn: columnOf(place.uri) });
      const message = `${row.label}: ${row.description}`;
      if (row.state === "uncertain") {
        void vscode.window.showWarningMessage(plain(message));
      } else {
        vscode.window.setStatusBarMessage(message, MESSAGE_MS);
      }
    }
  }

  private async extract(place: Place): Promise<void> {
    const module = await this.ask("extract", place, "Extracting");
    if (module) {
      const document = await vscode.workspace.openTextDocument({ language: "mlir", content: module.text });
      await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
    }
  }

  private async compile(document: vscode.TextDocument): Promise<void> {
    const file = document.uri.toString();
    const prompt = PROMPTS[document.languageId === "mlir" ? "mlir" : "fortran"];
    const options = await vscode.window.showInputBox({ prompt, value: this.options.get(file) });
    if (options !== undefined) {
      this.options.set(file, options);
      await this.open(await this.ask("compileWithDumps", { file, text: document.getText(), options }, "Compiling"));
    }
  }

  private async offerToCondense(uri: vscode.Uri): Promise<void> {
    const message = `VS Code does not give extensions a file over 50 MB, such as ${path.posix.basename(uri.path)}.`;
    if (await vscode.window.showInformationMessage(plain(message), "Open a Copy Without the Unchanged Sections")) {
      await this.condense(uri);
    }
  }

  private async condense(file: vscode.Uri): Promise<void> {
    await this.open(await this.ask("condenseDump", { file: file.toString() }, "Leaving out the unchanged sections"));
  }

  private async open(dump: Result<"compileWithDumps"> | undefined): Promise<void> {
    if (dump) {
      const { document } = await vscode.window.showTextDocument(vscode.Uri.parse(dump.uri), { preview: false });
      if (dump.warning) {
        void vscode.window.showWarningMessage(plain(dump.warning));
      }
      clearTimeout(this.timer);
      await this.list(document.uri.toString());
      await this.passes.focus();
    }
  }

  /** Returns nothing if the server refuses, which is shown, or if the user cancels a slow command. */
  private async ask<C extends Command>(command: C, given: Argument<C>, title: string): Promise<Result<C> | undefined> {
    const client = await this.client();
    if (client === undefined) {
      throw new Error(`${NAME} is not running`);
    }
    const asking = new vscode.CancellationTokenSource();
    const answered = execute(client, command, given, asking.token).catch((error: unknown) => {
      if (!asking.token.isCancellationRequested) {
        throw error;
      }
      return undefined;
    });
    const slow = setTimeout(() => {
      const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
      void vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => {
          asking.cancel();
        });
        return answered.catch(() => undefined);
      });
    }, UNNOTICED_MS);
    const answer = await answered.finally(() => {
      clearTimeout(slow);
    });
    if (answer && "refusal" in answer) {
      void vscode.window.showWarningMessage(plain(answer.refusal));
      return undefined;
    }
    return answer;
  }
}

function atCursor(action: (place: Place) => Promise<void>): Promise<void> | undefined {
  const editor = vscode.window.activeTextEditor;
  const { line, character } = editor?.selection.active ?? new vscode.Position(0, 0);
  return editor && action({ uri: editor.document.uri.toString(), line, character });
}

function diffColumn(): vscode.ViewColumn | undefined {
  const isDiff = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME;
  return vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isDiff))?.viewColumn;
}
