// Follows one construct through the edits of its document.

import type * as vscode from "vscode";
import type { Construct } from "./protocol";

/** Tracks the first character of the construct's name. Once that is deleted, only the same text brings it back. */
export class Anchor {
  private offset: number;
  private isLost: boolean;

  /** `text` is the latest text in which the construct is known to be. */
  constructor(
    private readonly document: vscode.TextDocument,
    private text: string,
    readonly construct: Construct,
  ) {
    const above = text.split("\n", construct.line);
    const lineStart = above.reduce((sum, line) => sum + line.length + 1, 0);
    this.offset = Math.max(text.indexOf(construct.name, lineStart), lineStart);
    this.isLost = text !== document.getText();
  }

  get line(): number | undefined {
    return this.isLost ? undefined : this.document.positionAt(this.offset).line;
  }

  follow(changes: readonly vscode.TextDocumentContentChangeEvent[]): void {
    if (this.isLost) {
      this.isLost = this.document.getText() !== this.text;
      return;
    }
    let offset = this.offset;
    for (const { rangeOffset, rangeLength, text } of changes) {
      if (rangeOffset + rangeLength <= offset) {
        offset += text.length - rangeLength;
      } else if (rangeOffset <= offset) {
        this.isLost = true;
        return;
      }
    }
    [this.offset, this.text] = [offset, this.document.getText()];
  }
}
