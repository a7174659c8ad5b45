// The settings that the server is given.

import * as vscode from "vscode";
import { NAME } from "./protocol";

/** This release runs the `llvm-tblgen` of the user's tree, so a workspace cannot choose it. */
export const TOOLCHAIN = "toolchain";

export function serverSettings(): Record<string, unknown> {
  const all = vscode.workspace.getConfiguration();
  const settings = JSON.parse(JSON.stringify(all.get(NAME) ?? {})) as Record<string, unknown>;
  if (settings.llvm === TOOLCHAIN) {
    settings.llvm = all.inspect(`${NAME}.llvm`)?.globalValue ?? "auto";
  }
  // A workspace could get around the scope of this setting by writing it as a nested object.
  settings.toolchain = { ...(settings.toolchain as object), path: all.inspect(`${NAME}.toolchain.path`)?.globalValue };
  return settings;
}
