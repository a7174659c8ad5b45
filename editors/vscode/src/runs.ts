// Runs a lit test's RUN line through the server, shows the result and the output beside the test, and marks a failure.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { NAME, RUN_TEST_COMMAND, type RunResult } from "./protocol";

const SCHEME = `${NAME}-run`;
/** Each run replaces the last, so that tabs do not pile up. */
const REPORT = vscode.Uri.from({ scheme: SCHEME, path: "/RUN result" });
const BEFORE_LINK = "// At ";

export class Runs implements vscode.TextDocumentContentProvider, vscode.DocumentLinkProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly markers = vscode.languages.createDiagnosticCollection(SCHEME);
  private readonly subscriptions = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.languages.registerDocumentLinkProvider({ scheme: SCHEME }, this),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) {
        this.markers.delete(document.uri);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      this.markers.delete(uri);
    }),
  ];
  private report = "// This result is gone. Run the test again.\n";
  private links: vscode.DocumentLink[] = [];
  private latest = 0;

  provideTextDocumentContent(): string {
    return this.report;
  }

  provideDocumentLinks(): vscode.DocumentLink[] {
    return this.links;
  }

  async run(client: LanguageClient, request: unknown): Promise<void> {
    const own = ++this.latest;
    const uri = client.protocol2CodeConverter.asUri((request as { uri: string }).uri);
    const test = await vscode.workspace.openTextDocument(uri);
    const version = test.version;
    // The previous result is cleared first, so that it is never mistaken for this run's.
    this.markers.clear();
    this.update("// The test is running.\n");
    let result: RunResult | undefined;
    try {
      result = await execute(client, request);
    } finally {
      if (!result && own === this.latest) {
        this.update("// The test did not run to its end.\n");
      }
    }
    if (result && own === this.latest) {
      if (typeof result.line === "number" && test.version === version) {
        this.mark(test, result.line, result.summary);
      }
      await this.show(result, uri);
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.changes, this.markers, ...this.subscriptions).dispose();
  }

  private mark(test: vscode.TextDocument, line: number, summary: string): void {
    const { range, firstNonWhitespaceCharacterIndex } = test.lineAt(Math.min(line, test.lineCount - 1));
    const start = range.start.translate(0, firstNonWhitespaceCharacterIndex);
    const marker = new vscode.Diagnostic(range.with(start), summary);
    marker.source = "RUN";
    this.markers.set(test.uri, [marker]);
  }

  private update(report: string, links: vscode.DocumentLink[] = []): void {
    this.report = report;
    this.links = links;
    this.changes.fire(REPORT);
  }

  private async show({ summary, output, line }: RunResult, test: vscode.Uri): Promise<void> {
    if (typeof line !== "number") {
      this.update(`// ${summary}\n\n${output}`);
    } else {
      const number = String(line + 1);
      const place = `${BEFORE_LINK}${vscode.workspace.asRelativePath(test)}:${number}`;
      const range = new vscode.Range(1, BEFORE_LINK.length, 1, place.length);
      const link = new vscode.DocumentLink(range, test.with({ fragment: `L${number}` }));
      this.update(`// ${summary}\n${place}\n\n${output}`, [link]);
    }
    const document = await vscode.workspace.openTextDocument(REPORT);
    const shown = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
    const viewColumn = shown?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(document, {
      viewColumn,
      preserveFocus: true,
      selection: new vscode.Range(0, 0, 0, 0),
    });
  }
}

/** Returns nothing if the user cancels. */
function execute(client: LanguageClient, request: unknown): Thenable<RunResult | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Running the test", cancellable: true };
  return vscode.window.withProgress(options, async (_, token) => {
    try {
      const params = { command: RUN_TEST_COMMAND, arguments: [request] };
      return (await client.sendRequest(ExecuteCommandRequest.type, params, token)) as RunResult;
    } catch (error) {
      if (token.isCancellationRequested) {
        return undefined;
      }
      throw error;
    }
  });
}
