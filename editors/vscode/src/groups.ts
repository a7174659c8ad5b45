// A reload drops the tabs of previews and restores their editor groups, which this closes.

import * as vscode from "vscode";
import { isPreviewTab } from "./preview";

const KEY = "previewColumns";

export function closeGroupsOfEndedPreviews(state: vscode.Memento): vscode.Disposable {
  const groups = vscode.window.tabGroups;
  const earlier = state.get<number[]>(KEY, []);
  const ended = groups.all.filter(({ viewColumn, tabs }) => earlier.includes(viewColumn) && tabs.every(isPreviewTab));
  if (ended.length > 0) {
    void groups.close(ended, true);
  }

  function remember(): void {
    const columns = groups.all.filter(({ tabs }) => tabs.some(isPreviewTab)).map(({ viewColumn }) => viewColumn);
    if (String(columns) !== String(state.get<number[]>(KEY, []))) {
      void state.update(KEY, columns);
    }
  }
  remember();
  return vscode.Disposable.from(groups.onDidChangeTabs(remember), groups.onDidChangeTabGroups(remember));
}
