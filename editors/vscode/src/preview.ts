// One preview: what it asks the server, and the latest answer.

import * as path from "node:path";
import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { Anchor } from "./anchor";
import { NAME, PREVIEW_COMMAND, type PreviewRequest, type PreviewResult, type Refusal } from "./protocol";

export const SCHEME = `${NAME}-preview`;

/** Returns where `line` is after the change. */
function moved(line: number, { range, text }: vscode.TextDocumentContentChangeEvent): number {
  const added = text.split("\n").length - 1;
  if (range.end.isBeforeOrEqual(new vscode.Position(line, 0))) {
    return line + added - (range.end.line - range.start.line);
  }
  return Math.min(line, range.start.line + added);
}

/** The result that a tab shows, as a diff or as a document. */
function resultIn({ input }: vscode.Tab): vscode.Uri | undefined {
  if (input instanceof vscode.TabInputTextDiff) {
    return input.modified;
  }
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}

export function isPreviewTab(tab: vscode.Tab): boolean {
  return resultIn(tab)?.scheme === SCHEME;
}

/** The query of a preview's URIs. A document has one preview for each list of passes. */
export function keyOf({ uri, passes }: PreviewRequest): string {
  return JSON.stringify([uri, ...passes]);
}

export class Preview {
  readonly uris: { before: vscode.Uri; after: vscode.Uri };
  result?: PreviewResult;
  timer?: NodeJS.Timeout;
  /** Why `result` is out of date. */
  staleness?: string;
  /** Why the last request got no result. */
  refusal?: string;
  /** The passes that the server suggests instead of a refused request. */
  instead: string[] = [];
  /** A copy, so that both sides belong together even while the document is ahead of them. */
  before = "";
  private anchor?: Anchor;
  private asking?: vscode.CancellationTokenSource;

  constructor(
    readonly source: vscode.TextDocument,
    public request: PreviewRequest,
  ) {
    const name = this.isTranslation ? `${path.posix.parse(this.fileName).name}.ll` : this.fileName;
    const side = (authority: string) =>
      vscode.Uri.from({ scheme: SCHEME, authority, path: `/${name}`, query: keyOf(request) });
    this.uris = { before: side("before"), after: side("after") };
  }

  get fileName(): string {
    return path.posix.basename(this.source.uri.path);
  }

  get usesTools(): boolean {
    return this.request.passes.some((step) => typeof step !== "string" && !("construct" in step));
  }

  get isTranslation(): boolean {
    return this.request.passes.some(
      (step) => typeof step !== "string" && "translate" in step && step.translate === "llvm-ir",
    );
  }

  /** A message for the user if the previewed construct has been deleted. */
  get loss(): string | undefined {
    const { anchor } = this;
    return anchor && anchor.line === undefined
      ? `The \`${anchor.construct.name}\` of this preview is gone.`
      : undefined;
  }

  /** Whether one construct is previewed. `request.line` then says which, and must not follow the cursor. */
  get isOfOneConstruct(): boolean {
    return this.request.passes.some((step) => typeof step !== "string" && "construct" in step);
  }

  get notices(): string[] {
    const notices = [
      ...(this.staleness === undefined ? [] : [`Out of date: ${this.staleness}`]),
      ...(this.result?.diff === "" ? ["Nothing changes."] : []),
      ...(this.result?.notes.map(({ text }) => text) ?? []),
    ];
    return notices.map((notice) => notice.replace(/\s+/g, " "));
  }

  get after(): string {
    const comment = this.result?.language === "llvm" ? ";" : "//";
    const notices = this.notices.map((notice) => `${comment} ${notice}\n`);
    // A diff has the backend in its title, and a document has no title of its own.
    const heading = this.isTranslation && this.result ? `; ${this.title}\n` : "";
    return heading + notices.join("") + (this.result?.after ?? this.result?.text ?? "");
  }

  get title(): string {
    return `${this.fileName} after ${this.result?.title ?? ""} (${this.result?.backend ?? ""})`.replace(/\s+/g, " ");
  }

  /** The place in `after` of the change nearest the cursor. */
  get focus(): vscode.Range | undefined {
    if (this.result?.focus === undefined) {
      return undefined;
    }
    const line = this.result.focus + this.notices.length + Number(this.isTranslation);
    return new vscode.Range(line, 0, line, 0);
  }

  get tabs(): vscode.Tab[] {
    const uri = this.uris.after.toString();
    return vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter((tab) => resultIn(tab)?.toString() === uri);
  }

  /** The request may point at another construct than the last did. */
  restart(request: PreviewRequest): void {
    [this.request, this.anchor] = [request, undefined];
  }

  follow(changes: readonly vscode.TextDocumentContentChangeEvent[]): void {
    const { line } = this.request;
    this.anchor?.follow(changes);
    this.refusal = undefined;
    if (line !== undefined) {
      this.request = { ...this.request, line: this.anchor?.line ?? changes.reduce(moved, line) };
    }
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.asking?.cancel();
  }

  /** Returns whether the server has answered. After a refusal the last result stays, and `staleness` says why. */
  async refresh(client: LanguageClient | undefined): Promise<boolean> {
    this.cancel();
    const { token } = (this.asking = new vscode.CancellationTokenSource());
    const before = this.source.getText();
    const answer: PreviewResult | Refusal =
      this.loss === undefined ? await this.ask(client, token) : { refusal: this.loss };
    if (token.isCancellationRequested) {
      return false;
    }
    if ("refusal" in answer) {
      [this.staleness, this.instead] = [answer.refusal, answer.instead ?? []];
    } else {
      [this.result, this.before, this.staleness] = [answer, answer.before ?? before, undefined];
      this.anchor ??= answer.construct && new Anchor(this.source, before, answer.construct);
    }
    this.refusal = this.staleness;
    return true;
  }

  private async ask(client: LanguageClient | undefined, token: vscode.CancellationToken) {
    try {
      const params = { command: PREVIEW_COMMAND, arguments: [this.request] };
      const answer: unknown = await client?.sendRequest(ExecuteCommandRequest.type, params, token);
      return (answer ?? { refusal: `${NAME} is not running` }) as PreviewResult | Refusal;
    } catch (error) {
      return { refusal: error instanceof Error ? error.message : String(error) };
    }
  }
}
