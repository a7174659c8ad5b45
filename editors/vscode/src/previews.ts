// Shows what passes would make of a document as a read-only diff beside it, and keeps that up to date.

import * as path from "node:path";
import * as vscode from "vscode";
import { CodeActionRequest, ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { NAME, PREVIEW_COMMAND, PREVIEW_KIND, type PreviewRequest, type PreviewResult } from "./protocol";

const SCHEME = `${NAME}-preview`;
const QUIET_MS = 200;

/** Both sides are copies, so that they belong together even while the document is ahead of them. */
interface Preview {
  readonly source: vscode.TextDocument;
  readonly uris: { before: vscode.Uri; after: vscode.Uri };
  request: PreviewRequest;
  before: string;
  after: string;
  notice: string;
  /** Counts requests, so that a late answer does not replace a newer one. */
  asked: number;
  timer?: NodeJS.Timeout;
}

/** Where `line` is after the change. */
function moved(line: number, { range, text }: vscode.TextDocumentContentChangeEvent): number {
  const added = text.split("\n").length - 1;
  if (range.end.isBeforeOrEqual(new vscode.Position(line, 0))) {
    return line + added - (range.end.line - range.start.line);
  }
  return Math.min(line, range.start.line + added);
}

function tabsOf(preview: Preview): vscode.Tab[] {
  const uri = preview.uris.after.toString();
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.toString() === uri);
}

export class Previews implements vscode.TextDocumentContentProvider, vscode.FileDecorationProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  readonly onDidChangeFileDecorations = this.changes.event;
  /** By the query of their URIs. A document has one for each list of passes. */
  private readonly open = new Map<string, Preview>();
  private readonly listeners = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.window.registerFileDecorationProvider(this),
    vscode.workspace.onDidChangeTextDocument((event) => {
      this.follow(event);
    }),
    vscode.workspace.onDidCloseTextDocument((document) => {
      this.forget(document);
    }),
  ];

  constructor(private readonly client: () => LanguageClient | undefined) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    const preview = this.open.get(uri.query);
    if (preview === undefined) {
      return "// This preview has ended. Ask for it again from the file.\n";
    }
    const notice = preview.notice && `// ${preview.notice}\n`;
    return uri.authority === "before" ? preview.before : notice + preview.after;
  }

  /** Marks the tab too, since the first line of a long file is seldom in view. */
  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    const notice = uri.scheme === SCHEME ? this.open.get(uri.query)?.notice : undefined;
    return notice ? new vscode.FileDecoration("!", notice, new vscode.ThemeColor("list.warningForeground")) : undefined;
  }

  /** Offers the passes that would change something at the cursor. */
  async choose({ document, selection }: vscode.TextEditor): Promise<void> {
    const client = this.connected();
    const actions = await client.sendRequest(CodeActionRequest.type, {
      textDocument: { uri: document.uri.toString() },
      range: client.code2ProtocolConverter.asRange(selection),
      context: { diagnostics: [], only: [PREVIEW_KIND] },
    });
    const items = (actions ?? []).flatMap(({ title, command }) =>
      typeof command === "object" ? [{ label: title, request: command.arguments?.[0] as PreviewRequest }] : [],
    );
    if (items.length === 0) {
      void vscode.window.showInformationMessage("No pass would change this module.");
      return;
    }
    const chosen = await vscode.window.showQuickPick(items, { title: "Preview a pass" });
    if (chosen) {
      await this.show(chosen.request);
    }
  }

  async show(request: PreviewRequest): Promise<void> {
    const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(request.uri));
    const name = path.posix.basename(source.uri.path);
    const query = JSON.stringify([request.uri, ...request.passes]);
    const side = (authority: string) => vscode.Uri.from({ scheme: SCHEME, authority, path: `/${name}`, query });
    const uris = { before: side("before"), after: side("after") };
    const preview = this.open.get(query) ?? { source, uris, request, before: "", after: "", notice: "", asked: 0 };
    preview.request = { ...request };

    const refusal = await this.refresh(preview);
    if (refusal !== undefined) {
      void vscode.window.showWarningMessage(refusal);
      return;
    }
    this.open.set(query, preview);
    for (const uri of Object.values(uris)) {
      await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), "mlir");
    }
    const viewColumn = tabsOf(preview)[0]?.group.viewColumn ?? vscode.ViewColumn.Beside;
    const title = `${name} after ${request.passes.join(", ")}`;
    const options = { viewColumn, preserveFocus: true, preview: false };
    await vscode.commands.executeCommand("vscode.diff", uris.before, uris.after, title, options);
  }

  /** For a change of the server or of its settings. */
  refreshAll(): void {
    this.open.forEach((preview) => {
      this.schedule(preview);
    });
  }

  dispose(): void {
    this.open.forEach(({ timer }) => {
      clearTimeout(timer);
    });
    vscode.Disposable.from(this.changes, ...this.listeners).dispose();
  }

  private connected(): LanguageClient {
    const client = this.client();
    if (client === undefined) {
      throw new Error(`${NAME} is not running`);
    }
    return client;
  }

  private async run(request: PreviewRequest): Promise<PreviewResult | { refusal: string }> {
    try {
      const params = { command: PREVIEW_COMMAND, arguments: [request] };
      return (await this.connected().sendRequest(ExecuteCommandRequest.type, params)) as PreviewResult;
    } catch (error) {
      return { refusal: error instanceof Error ? error.message : String(error) };
    }
  }

  /** Returns why the passes did not run, if they did not. The last result then stays, and says so. */
  private async refresh(preview: Preview): Promise<string | undefined> {
    const [asked, before] = [++preview.asked, preview.source.getText()];
    const result = await this.run(preview.request);
    if (asked === preview.asked) {
      if ("refusal" in result) {
        preview.notice = `Out of date: ${result.refusal.replace(/\s+/g, " ")}`;
      } else {
        preview.before = before;
        preview.after = result.text;
        preview.notice = result.diff ? "" : "Nothing changes.";
      }
      this.changes.fire(preview.uris.before);
      this.changes.fire(preview.uris.after);
    }
    return "refusal" in result ? result.refusal : undefined;
  }

  private schedule(preview: Preview): void {
    clearTimeout(preview.timer);
    preview.timer = setTimeout(() => {
      if (tabsOf(preview).length > 0) {
        void this.refresh(preview);
      }
    }, QUIET_MS);
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const preview of this.open.values()) {
      if (preview.source === document && contentChanges.length > 0) {
        const { request } = preview;
        request.line = request.line === undefined ? undefined : contentChanges.reduce(moved, request.line);
        this.schedule(preview);
      }
    }
  }

  private forget(closed: vscode.TextDocument): void {
    for (const [query, preview] of this.open) {
      if (preview.source === closed) {
        clearTimeout(preview.timer);
        this.open.delete(query);
        void vscode.window.tabGroups.close(tabsOf(preview));
      }
    }
  }
}
