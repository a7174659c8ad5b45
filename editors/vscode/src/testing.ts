// Lists the open lit tests and their RUN lines in the Testing view, and shows their results there.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { LIST_RUN_LINES_COMMAND, NAME, type RunLine, type RunRequest, type RunResult } from "./protocol";
import type { Runs } from "./runs";

const SETTLE_MS = 300;

export class Testing implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController(NAME, "lit");
  private readonly profile = this.controller.createRunProfile(
    "Run",
    vscode.TestRunProfileKind.Run,
    (request, token) => this.runAll(request, token),
    true,
  );
  private readonly pending = new Map<vscode.TextDocument, NodeJS.Timeout>();
  private readonly subscriptions = [
    vscode.workspace.onDidOpenTextDocument((document) => {
      this.schedule(document);
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) {
        const test = this.testOf(document.uri);
        if (test) {
          this.controller.invalidateTestResults(test);
        }
        this.schedule(document);
      }
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      this.controller.items.delete(uri.toString());
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(`${NAME}.toolchain`)) {
        this.listAll();
      }
    }),
  ];

  constructor(
    private readonly client: () => Promise<LanguageClient | undefined>,
    private readonly runs: Runs,
  ) {}

  listAll(): void {
    for (const document of vscode.workspace.textDocuments) {
      this.schedule(document);
    }
  }

  /** Runs what a code lens asks for, and opens the output whatever the verdict. */
  async runFromLens(client: LanguageClient, request: RunRequest): Promise<void> {
    const uri = client.protocol2CodeConverter.asUri(request.uri);
    await this.list(await vscode.workspace.openTextDocument(uri));
    const test = this.testOf(uri);
    const item = test && (childrenOf(test.children).find(({ range }) => range?.start.line === request.line) ?? test);
    if (item) {
      await this.runAll(new vscode.TestRunRequest([item], [], this.profile, false, true), undefined, true);
    }
  }

  dispose(): void {
    this.pending.forEach(clearTimeout);
    vscode.Disposable.from(this.controller, ...this.subscriptions).dispose();
  }

  private testOf(uri: vscode.Uri): vscode.TestItem | undefined {
    return this.controller.items.get(uri.toString());
  }

  private schedule(document: vscode.TextDocument): void {
    clearTimeout(this.pending.get(document));
    const list = () => {
      this.pending.delete(document);
      void this.list(document);
    };
    this.pending.set(document, setTimeout(list, SETTLE_MS));
  }

  private async list(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    const lines = await this.runLines(document);
    if (!lines[0] || document.isClosed) {
      this.controller.items.delete(uri.toString());
      return;
    }
    const name = uri.path.slice(uri.path.lastIndexOf("/") + 1);
    const test = this.testOf(uri) ?? this.controller.createTestItem(uri.toString(), name, uri);
    // With several RUN lines, each has the button in its gutter.
    test.range = lines.length > 1 ? undefined : new vscode.Range(lines[0].line, 0, lines[0].line, 0);
    const children = (lines.length > 1 ? lines : []).map(({ line, command }) => {
      // A result stays with its command when lines move.
      const id = `${String(lines.filter((other) => other.command === command && other.line < line).length)} ${command}`;
      const child = test.children.get(id) ?? this.controller.createTestItem(id, "", uri);
      child.label = command.replaceAll("$(", "\\$("); // which would start an icon
      child.range = new vscode.Range(line, 0, line, 0);
      child.sortText = String(line).padStart(9, "0");
      return child;
    });
    test.children.replace(children);
    this.controller.items.add(test);
  }

  private async runLines(document: vscode.TextDocument): Promise<RunLine[]> {
    const client = await this.client();
    const isSynced = client?.getFeature("textDocument/didOpen").getProvider(document);
    if (!client || !isSynced || !document.getText().includes("RUN:")) {
      return [];
    }
    const request = { uri: client.code2ProtocolConverter.asUri(document.uri) };
    const params = { command: LIST_RUN_LINES_COMMAND, arguments: [request] };
    // This fails if the document is closed or the server stops meanwhile.
    return (await client.sendRequest(ExecuteCommandRequest.type, params).catch(() => [])) as RunLine[];
  }

  private async runAll(request: vscode.TestRunRequest, token?: vscode.CancellationToken, shows = false): Promise<void> {
    const run = this.controller.createTestRun(request);
    const excluded = new Set(request.exclude);
    const chosen = (request.include ?? childrenOf(this.controller.items)).filter((item) => !excluded.has(item));
    // A whole test runs as lit runs it, unless some of its lines are left out.
    const items = chosen.flatMap((item) => {
      const lines = childrenOf(item.children);
      return lines.some((line) => excluded.has(line)) ? lines.filter((line) => !excluded.has(line)) : [item];
    });
    try {
      items.forEach((item) => {
        run.enqueued(item);
      });
      for (const item of items) {
        if (!run.token.isCancellationRequested && !token?.isCancellationRequested) {
          await this.runOne(run, item, shows);
        }
      }
    } finally {
      run.end();
    }
  }

  private async runOne(run: vscode.TestRun, item: vscode.TestItem, shows: boolean): Promise<void> {
    const client = await this.client();
    if (!client || !item.uri) {
      run.errored(item, new vscode.TestMessage("The server is not running."));
      return;
    }
    const document = await vscode.workspace.openTextDocument(item.uri);
    const [version, start] = [document.version, Date.now()];
    const line = item.parent ? item.range?.start.line : undefined;
    run.started(item);
    const result = await this.runs.run(client, item.uri, line, run.token, shows);
    if (!result) {
      run.skipped(item);
      return;
    }
    run.appendOutput(`// ${result.summary}\n${result.output}\n`.replace(/\r?\n/g, "\r\n"), undefined, item);
    if (result.verdict === "refused") {
      run.errored(item, new vscode.TestMessage(result.summary));
    } else if (result.verdict === "failed") {
      run.failed(item, messagesOf(result, item.uri), Date.now() - start);
    } else {
      run.passed(item, Date.now() - start);
      item.children.forEach((child) => {
        run.passed(child);
      });
    }
    if (document.version !== version) {
      this.controller.invalidateTestResults(item);
    }
  }
}

function childrenOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return Array.from(collection, ([, item]) => item);
}

/** The pattern of a failed directive is shown beside the nearest miss, as a diff. */
function messagesOf({ failures, summary, line }: RunResult, uri: vscode.Uri): vscode.TestMessage[] {
  const all = failures.length > 0 ? failures : [{ line: line ?? 0, message: summary, pattern: "", nearest: null }];
  return all.map(({ line, message: text, pattern, nearest }) => {
    const message = nearest === null ? new vscode.TestMessage(text) : vscode.TestMessage.diff(text, pattern, nearest);
    message.location = new vscode.Location(uri, new vscode.Position(line, 0));
    return message;
  });
}
