// Completion on a selected word, such as a snippet's placeholder.

import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/** VS Code would filter the suggestions by the selected text, which is there only to be replaced. */
export const completeSelection: Middleware["provideCompletionItem"] = async (
  document,
  position,
  context,
  token,
  next,
) => {
  const editor = vscode.window.activeTextEditor;
  const selection = editor?.document === document ? editor.selection : undefined;
  if (!selection || selection.isEmpty || !selection.isSingleLine || !selection.end.isEqual(position)) {
    return next(document, position, context, token);
  }
  const afterSigil = selection.start.translate(0, /^[%@^]/.test(document.getText(selection)) ? 1 : 0);
  const found = await next(document, afterSigil, context, token);
  for (const item of (Array.isArray(found) ? found : found?.items) ?? []) {
    item.range = item.range instanceof vscode.Range ? item.range.union(selection) : selection;
    item.filterText = document.getText(item.range.with({ end: position }));
  }
  return found;
};
