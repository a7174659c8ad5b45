// A tree view of places in a dump: its passes, or the history of an op or a symbol.

import * as vscode from "vscode";
import { NAME } from "../protocol";
import type { Listing, Place, Row } from "./protocol";

const ICONS = {
  changed: new vscode.ThemeIcon("diff-modified", new vscode.ThemeColor("charts.blue")),
  unchanged: new vscode.ThemeIcon("dash", new vscode.ThemeColor("disabledForeground")),
  first: new vscode.ThemeIcon("circle-outline"),
  failed: new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground")),
  uncertain: new vscode.ThemeIcon("question", new vscode.ThemeColor("list.warningForeground")),
};

export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly id: string;
  /** The dump that the rows are in. */
  uri: string | undefined;
  private rows: Row[] = [];
  private readonly view: vscode.TreeView<Row>;

  constructor(name: "passes" | "history") {
    this.id = `${NAME}.${name}`;
    this.view = vscode.window.createTreeView(this.id, { treeDataProvider: this });
  }

  /** The view is hidden while it has no dump. */
  async show(uri: string | undefined, { title, rows }: Listing = { title: "", rows: [] }): Promise<void> {
    this.uri = uri;
    this.rows = rows;
    this.view.description = title;
    this.changes.fire(undefined);
    await vscode.commands.executeCommand("setContext", `${this.id}.isShown`, uri !== undefined);
  }

  async focus(): Promise<void> {
    await vscode.commands.executeCommand(`${this.id}.focus`);
  }

  getChildren(row?: Row): Row[] {
    const uri = this.uri;
    // The button of a row is given only the row.
    return (row?.children ?? this.rows).map((child): Row & Partial<Place> => ({ ...child, uri }));
  }

  getTreeItem({ label, description, line, character, state, children }: Row): vscode.TreeItem {
    const { Collapsed, None } = vscode.TreeItemCollapsibleState;
    const selection = new vscode.Range(line, character, line, character);
    const target = [vscode.Uri.parse(this.uri ?? ""), { selection, viewColumn: columnOf(this.uri) }];
    const item = new vscode.TreeItem(label, children.length > 0 ? Collapsed : None);
    item.description = description;
    item.tooltip = `${label}: ${description}`;
    item.iconPath = ICONS[state];
    item.contextValue = state === "unchanged" || state === "first" ? undefined : "hasDiff";
    item.command = { title: "Go to the Section", command: "vscode.open", arguments: target };
    return item;
  }

  dispose(): void {
    vscode.Disposable.from(this.changes, this.view).dispose();
  }
}

/** Returns the editor group that shows a document. A diff beside it may be the active one. */
export function columnOf(uri: string | undefined): vscode.ViewColumn | undefined {
  return vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri)?.viewColumn;
}
