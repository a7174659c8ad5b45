// Attaches to the Fortran files that are lit tests, with only the features that are about their comments.
// The client's own selector would also make us a formatter and a source of colours, in place of a Fortran extension.

import * as vscode from "vscode";
import type { DynamicFeature, LanguageClient } from "vscode-languageclient/node";

const RUN_LINE = /^(?:[ \t]*(?:!+|\/\/)|[Cc*])[ \t]*RUN\b/m;
// A file is Fortran by its suffix too, since VS Code has no such language until an extension adds it.
const SUFFIX = /\.(?:f|for|f77|f90|f95|f03|f08|f18|cuf)$/i;
const METHODS = [
  ...["didChange", "didSave", "didClose", "didOpen", "diagnostic", "codeAction", "codeLens", "completion"],
  ...["definition", "documentHighlight", "hover", "references", "rename"],
];

function isFortranTest(document: vscode.TextDocument): boolean {
  const isFortran = /fortran/i.test(document.languageId) || SUFFIX.test(document.uri.path);
  return isFortran && document.uri.scheme === "file" && RUN_LINE.test(document.getText());
}

/** Calls `found` for each Fortran test that is opened, and for a file that gets its first `RUN` line. */
export function watchFortranTests(found: (document: vscode.TextDocument) => void): vscode.Disposable {
  const look = (document: vscode.TextDocument) => {
    if (isFortranTest(document)) {
      found(document);
    }
  };
  vscode.workspace.textDocuments.forEach(look);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(look),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const touchesRun = ({ text, range }: vscode.TextDocumentContentChangeEvent) =>
        text.includes("RUN") ||
        document.lineAt(Math.min(range.start.line, document.lineCount - 1)).text.includes("RUN");
      if (contentChanges.some(touchesRun)) {
        look(document);
      }
    }),
  );
}

/** The files that one run of the server has been attached to. */
export class FortranTests {
  private readonly attached = new Set<string>();

  constructor(private readonly client: LanguageClient) {
    for (const document of vscode.workspace.textDocuments.filter(isFortranTest)) {
      this.attach(document);
    }
  }

  attach({ languageId, uri }: vscode.TextDocument): void {
    const id = `${languageId} ${uri.toString()}`;
    const capabilities = this.client.initializeResult?.capabilities as Record<string, unknown> | undefined;
    if (!capabilities || this.attached.has(id)) {
      return;
    }
    this.attached.add(id);
    const pattern = uri.path.replace(/^\/(?=[a-z]:)/i, "").replace(/[[\]{}*?]/g, "[$&]");
    const documentSelector = [{ language: languageId, scheme: uri.scheme, pattern }];
    for (const method of METHODS) {
      const options = capabilities[`${method}Provider`];
      const feature = this.client.getFeature(`textDocument/${method}` as never) as unknown as DynamicFeature<object>;
      const registerOptions = { ...(typeof options === "object" ? options : {}), syncKind: 2, documentSelector };
      feature.register({ id: `${id} ${method}`, registerOptions });
    }
  }
}
