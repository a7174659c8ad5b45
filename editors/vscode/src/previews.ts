// Shows what passes would make of a document beside it, read-only, and keeps that up to date.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { plain } from "./notifications";
import { pickSteps } from "./passes";
import { keyOf, Preview, SCHEME } from "./preview";
import { APPLY_COMMAND, NAME, type PreviewRequest, type Refusal } from "./protocol";

const QUIET_MS = 200;
const UNNOTICED_MS = 1000;

export class Previews implements vscode.TextDocumentContentProvider, vscode.FileDecorationProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  readonly onDidChangeFileDecorations = this.changes.event;
  /** The open previews by `keyOf`, oldest first. */
  private readonly open = new Map<string, Preview>();
  private readonly isSavedByHand = new WeakMap<vscode.TextDocument, boolean>();
  private readonly listeners = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.window.registerFileDecorationProvider(this),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      for (const preview of contentChanges.length > 0 ? this.of(document) : []) {
        preview.follow(contentChanges);
        this.outdate(preview);
      }
    }),
    // Auto Save would run a tool at each pause in typing.
    vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
      this.isSavedByHand.set(document, reason === vscode.TextDocumentSaveReason.Manual);
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      for (const preview of this.of(document).filter(
        ({ usesTools }) => usesTools && this.isSavedByHand.get(document),
      )) {
        this.schedule(preview);
      }
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      this.of(document).forEach((preview) => void this.close(preview));
    }),
  ];

  constructor(private readonly client: () => LanguageClient | undefined) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    const preview = this.open.get(uri.query);
    if (preview === undefined) {
      return "// This preview has ended. Ask for it again from the file.\n";
    }
    return uri.authority === "before" ? preview.before : preview.after;
  }

  /** Marks the tab too, since the first line of a long file is seldom in view. */
  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    const notice = uri.scheme === SCHEME ? this.open.get(uri.query)?.notices[0] : undefined;
    return notice ? new vscode.FileDecoration("!", notice, new vscode.ThemeColor("list.warningForeground")) : undefined;
  }

  async choose({ document, selection }: vscode.TextEditor): Promise<void> {
    const place = { uri: document.uri.toString(), line: selection.start.line };
    const passes = await pickSteps(this.connected(), place);
    if (passes !== undefined) {
      await this.show({ ...place, passes });
    }
  }

  /** Shows a preview, in place of `replaced` if there is one. */
  async show(request: PreviewRequest, replaced?: Preview): Promise<void> {
    const key = keyOf(request);
    const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(request.uri));
    const preview = this.open.get(key) ?? new Preview(source, request);
    preview.restart(request);
    if (!(await this.refreshOnRequest(preview)) || preview.result === undefined) {
      return;
    }
    this.open.delete(key);
    this.open.set(key, preview);
    this.redraw(preview);

    const { language } = preview.result;
    const known = await vscode.languages.getLanguages();
    const languages = { before: "mlir", after: known.includes(language) ? language : "plaintext" };
    for (const side of preview.isTranslation ? (["after"] as const) : (["before", "after"] as const)) {
      const document = await vscode.workspace.openTextDocument(preview.uris[side]);
      await vscode.languages.setTextDocumentLanguage(document, languages[side]);
    }
    const viewColumn = (preview.tabs[0] ?? replaced?.tabs[0])?.group.viewColumn ?? vscode.ViewColumn.Beside;
    const options = { viewColumn, preserveFocus: true, preview: false, selection: preview.focus };
    const active = vscode.window.activeTextEditor;
    if (preview.isTranslation) {
      await vscode.window.showTextDocument(preview.uris.after, options);
    } else {
      const { before, after } = preview.uris;
      await vscode.commands.executeCommand("vscode.diff", before, after, preview.title, options);
    }
    await this.close(replaced);
    // In spite of `preserveFocus`, a group that was there before has become the one that commands act on.
    if (active?.document === source && viewColumn !== vscode.ViewColumn.Beside) {
      await vscode.window.showTextDocument(source, active.viewColumn);
    }
  }

  /** Makes a command that acts on the preview whose button was pressed, or else the active one or the latest. */
  command(action: "chain" | "toggleScope" | "refreshOnRequest" | "apply"): (uri?: vscode.Uri) => unknown {
    return (uri) => {
      const shown = [...this.open.values()].filter(({ tabs }) => tabs.length > 0).reverse();
      const preview =
        shown.find(({ uris }) => uris.after.query === uri?.query) ??
        shown.find(({ tabs }) => tabs.some((tab) => tab.isActive && tab.group.isActive)) ??
        shown.find(({ source }) => source === vscode.window.activeTextEditor?.document);
      return preview ? this[action](preview) : void vscode.window.showInformationMessage("This file has no preview.");
    };
  }

  /** Updates the previews after a change of the server or of its settings. */
  refreshAll(): void {
    this.open.forEach((preview) => {
      this.outdate(preview);
    });
  }

  dispose(): void {
    this.open.forEach((preview) => {
      preview.cancel();
    });
    vscode.Disposable.from(this.changes, ...this.listeners).dispose();
  }

  private async chain(preview: Preview): Promise<void> {
    const refusal = preview.isTranslation ? "Nothing can follow the translation to LLVM IR." : preview.loss;
    if (refusal !== undefined) {
      void vscode.window.showInformationMessage(plain(refusal));
      return;
    }
    const { uri, line } = preview.request;
    const steps = await pickSteps(this.connected(), { uri, line, id: preview.result?.id });
    if (steps !== undefined) {
      await this.show({ ...preview.request, passes: [...preview.request.passes, ...steps] }, preview);
    }
  }

  private async toggleScope(preview: Preview): Promise<void> {
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document === preview.source);
    const line = (preview.isOfOneConstruct ? undefined : editor?.selection.start.line) ?? preview.request.line ?? 0;
    const isNarrow = preview.request.scope === "function";
    preview.request = { ...preview.request, ...(isNarrow ? { scope: "file" } : { scope: "function", line }) };
    await this.refreshOnRequest(preview);
  }

  private async apply(preview: Preview): Promise<void> {
    if (preview.refusal !== undefined) {
      void vscode.window.showWarningMessage(plain(`This preview cannot be applied: ${preview.refusal}`));
      return;
    }
    const params = { command: APPLY_COMMAND, arguments: [{ uri: preview.request.uri, id: preview.result?.id }] };
    const answer = (await this.connected().sendRequest(ExecuteCommandRequest.type, params)) as Partial<Refusal>;
    if (answer.refusal === undefined) {
      await this.close(preview);
    } else if (!answer.cancelled) {
      void vscode.window.showWarningMessage(plain(answer.refusal));
    }
  }

  /** Returns whether there is a new result. A slow one can be cancelled, and a refusal is shown. */
  private async refreshOnRequest(preview: Preview): Promise<boolean> {
    const answered = preview.refresh(this.client());
    const options = { location: vscode.ProgressLocation.Notification, title: "Preview", cancellable: true };
    const slow = setTimeout(() => {
      void vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => {
          preview.cancel();
        });
        return answered;
      });
    }, UNNOTICED_MS);
    const isAnswered = await answered;
    clearTimeout(slow);
    this.redraw(preview);
    if (isAnswered && preview.staleness !== undefined) {
      const { uri, line } = preview.request;
      void vscode.window
        .showWarningMessage(plain(preview.staleness), ...preview.instead)
        .then((pass) => (pass === undefined ? undefined : this.show({ uri, line, passes: [pass] })));
    }
    return isAnswered && preview.staleness === undefined;
  }

  private connected(): LanguageClient {
    const client = this.client();
    if (client === undefined) {
      throw new Error(`${NAME} is not running`);
    }
    return client;
  }

  private of(document: vscode.TextDocument): Preview[] {
    return [...this.open.values()].filter(({ source }) => source === document);
  }

  private redraw({ uris }: Preview): void {
    this.changes.fire(uris.before);
    this.changes.fire(uris.after);
  }

  /** A tool does not run at each edit. */
  private outdate(preview: Preview): void {
    preview.cancel();
    if (preview.usesTools) {
      preview.staleness = "save the file or refresh the preview to run the tool again.";
      this.redraw(preview);
    } else {
      this.schedule(preview);
    }
  }

  private schedule(preview: Preview): void {
    clearTimeout(preview.timer);
    preview.timer = setTimeout(() => {
      if (preview.tabs.length > 0) {
        void preview.refresh(this.client()).then(() => {
          this.redraw(preview);
        });
      }
    }, QUIET_MS);
  }

  private async close(preview: Preview | undefined): Promise<void> {
    if (preview !== undefined) {
      preview.cancel();
      this.open.delete(keyOf(preview.request));
      await vscode.window.tabGroups.close(preview.tabs, true);
    }
  }
}
