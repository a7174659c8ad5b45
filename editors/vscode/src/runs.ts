// Runs a lit test through the server, and shows the result and the output beside the test.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { NAME, RUN_TEST_COMMAND, type RunRequest, type RunResult } from "./protocol";

const SCHEME = `${NAME}-run`;
/** Each run replaces the last, so that tabs do not pile up. */
const REPORT = vscode.Uri.from({ scheme: SCHEME, path: "/RUN result" });
const BEFORE_LINK = "// At ";

export class Runs implements vscode.TextDocumentContentProvider, vscode.DocumentLinkProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });
  private readonly subscriptions = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.languages.registerDocumentLinkProvider({ scheme: SCHEME }, this),
    // The new text reaches an open report some time after it is announced.
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === SCHEME) {
        this.reveal();
      }
    }),
  ];
  private report = "// This result is gone. Run the test again.\n";
  private links: vscode.DocumentLink[] = [];
  /** The line of the report with the nearest miss. */
  private miss: number | undefined;
  private latest = 0;

  provideTextDocumentContent(): string {
    return this.report;
  }

  provideDocumentLinks(): vscode.DocumentLink[] {
    return this.links;
  }

  /** Opens the output if the test fails, or if `shows`. Returns nothing if the run is cancelled. */
  async run(
    client: LanguageClient,
    test: vscode.Uri,
    line: number | undefined,
    token: vscode.CancellationToken,
    shows: boolean,
  ): Promise<RunResult | undefined> {
    const own = ++this.latest;
    // The previous result is cleared first, so that it is never mistaken for this run's.
    this.update("// The test is running.\n");
    let result: RunResult | undefined;
    try {
      result = await execute(client, { uri: client.code2ProtocolConverter.asUri(test), line }, token);
    } finally {
      if (!result && own === this.latest) {
        this.update("// The test did not run to its end.\n");
      }
    }
    if (result && own === this.latest) {
      this.describe(result, test);
      if (shows || result.verdict === "failed") {
        await this.show();
      }
    }
    return result;
  }

  dispose(): void {
    vscode.Disposable.from(this.changes, this.highlight, ...this.subscriptions).dispose();
  }

  private update(report: string, links: vscode.DocumentLink[] = [], miss?: number): void {
    this.report = report;
    this.links = links;
    this.miss = miss;
    this.changes.fire(REPORT);
  }

  private describe({ summary, output, line, outputLine }: RunResult, test: vscode.Uri): void {
    if (typeof line !== "number") {
      this.update(`// ${summary}\n\n${output}`);
      return;
    }
    const number = String(line + 1);
    const place = `${BEFORE_LINK}${vscode.workspace.asRelativePath(test)}:${number}`;
    const range = new vscode.Range(1, BEFORE_LINK.length, 1, place.length);
    const link = new vscode.DocumentLink(range, test.with({ fragment: `L${number}` }));
    const heading = [`// ${summary}`, place, ""];
    this.update([...heading, output].join("\n"), [link], outputLine === null ? undefined : outputLine + heading.length);
  }

  private async show(): Promise<void> {
    const document = await vscode.workspace.openTextDocument(REPORT);
    const viewColumn = reportEditors()[0]?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(document, { viewColumn, preserveFocus: true });
    this.reveal();
  }

  private reveal(): void {
    const place = new vscode.Selection(this.miss ?? 0, 0, this.miss ?? 0, 0);
    for (const editor of reportEditors()) {
      editor.selection = place;
      editor.revealRange(place, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      editor.setDecorations(this.highlight, this.miss === undefined ? [] : [place]);
    }
  }
}

function reportEditors(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.scheme === SCHEME);
}

async function execute(
  client: LanguageClient,
  request: RunRequest,
  token: vscode.CancellationToken,
): Promise<RunResult | undefined> {
  try {
    const params = { command: RUN_TEST_COMMAND, arguments: [request] };
    return (await client.sendRequest(ExecuteCommandRequest.type, params, token)) as RunResult;
  } catch (error) {
    if (token.isCancellationRequested) {
      return undefined;
    }
    throw error;
  }
}
