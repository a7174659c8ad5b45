// Finds dumps among logs and plain text, whatever their names.

import { open } from "node:fs/promises";
import * as vscode from "vscode";

const HEADER = /^\/\/ -----\/\/ IR Dump (After|Before) /m;
const LANGUAGES = ["log", "plaintext"];
const LINES_SEARCHED = 5000;
const BYTES_SEARCHED = 2 ** 20;
/** VS Code shows a larger file, but does not give it to any extension. */
const MAX_SHARED_BYTES = 50 * 2 ** 20;

export function isDump(document: vscode.TextDocument): boolean {
  return HEADER.test(document.getText(new vscode.Range(0, 0, LINES_SEARCHED, 0)));
}

/** Gives a log the language `mlir` once it has a header. The user may change that back. */
export function treatDumpsAsMlir(): vscode.Disposable {
  const treated = new Set<string>();
  function treat(document: vscode.TextDocument): void {
    const key = document.uri.toString();
    const isFile = ["file", "untitled"].includes(document.uri.scheme);
    if (isFile && LANGUAGES.includes(document.languageId) && !treated.has(key) && isDump(document)) {
      treated.add(key);
      void vscode.languages.setTextDocumentLanguage(document, "mlir");
    }
  }
  vscode.workspace.textDocuments.forEach(treat);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(treat),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      treat(document);
    }),
    // A change of language closes the document too, and opens it again at once.
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      setTimeout(() => {
        if (!vscode.workspace.textDocuments.some((other) => other.uri.toString() === uri.toString())) {
          treated.delete(uri.toString());
        }
      });
    }),
  );
}

async function isHiddenDump(uri: vscode.Uri): Promise<boolean> {
  if (uri.scheme !== "file" || (await vscode.workspace.fs.stat(uri)).size <= MAX_SHARED_BYTES) {
    return false;
  }
  const file = await open(uri.fsPath);
  const { buffer } = await file.read(Buffer.alloc(BYTES_SEARCHED)).finally(() => file.close());
  return HEADER.test(buffer.toString());
}

/** Calls `found` for each dump that is opened but is too large for VS Code to share. */
export function onHiddenDump(found: (uri: vscode.Uri) => unknown): vscode.Disposable {
  function look({ input }: vscode.Tab): void {
    if (input instanceof vscode.TabInputText) {
      isHiddenDump(input.uri).then(
        (isHidden) => isHidden && found(input.uri),
        () => undefined, // VS Code itself says why a file cannot be read
      );
    }
  }
  vscode.window.tabGroups.all.flatMap(({ activeTab }) => activeTab ?? []).forEach(look);
  return vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
    opened.forEach(look);
  });
}
