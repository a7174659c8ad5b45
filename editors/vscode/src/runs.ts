// Runs a lit test's RUN line through the server, and shows the verdict and the output beside the test.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { NAME, RUN_TEST_COMMAND, type RunResult } from "./protocol";

const SCHEME = `${NAME}-run`;
/** Each run replaces the last, so that tabs do not pile up. */
const REPORT = vscode.Uri.from({ scheme: SCHEME, path: "/RUN result" });

export class Runs implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);
  private report = "// This result is gone. Run the test again.\n";

  provideTextDocumentContent(): string {
    return this.report;
  }

  async run(client: LanguageClient, request: unknown): Promise<void> {
    const options = { location: vscode.ProgressLocation.Notification, title: "Running the test", cancellable: true };
    const result = await vscode.window.withProgress(options, async (_, token) => {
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
    if (result?.verdict === "refused") {
      // It quotes the test, and a notification would make a link of `[text](target)`.
      void vscode.window.showWarningMessage(result.summary.replaceAll("](", "] ("));
    } else if (result) {
      await this.show(`// ${result.summary}\n\n${result.output}`);
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.changes, this.provider).dispose();
  }

  private async show(report: string): Promise<void> {
    this.report = report;
    this.changes.fire(REPORT);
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
