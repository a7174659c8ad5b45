// Finds what to run. The opened folder may be anybody's, so nothing here depends on the current folder.

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";
import { NAME } from "./protocol";

const OLDEST_MINOR = 11;
const NEEDED = `Python 3.${OLDEST_MINOR} or later`;
const WINDOWS = process.platform === "win32";
const PYTHON_NAMES = /^(py|python(3(\.\d+)?)?)(\.exe)?$/i;
// Leaves out the current folder, the PYTHON* variables and all installed packages.
const ISOLATED = ["-I", "-S"];
const PROBE_PATIENCE_MS = 60_000;

/** Its message says what to do, and `setting` names the setting to change. */
export class SetupError extends Error {
  constructor(
    message: string,
    readonly setting: string,
  ) {
    super(message);
  }
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return !fs.lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

function searchPath(): string[] {
  const untrusted = vscode.workspace.isTrusted ? [] : (vscode.workspace.workspaceFolders ?? []);
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !untrusted.some(({ uri }) => isInside(uri.fsPath, folder)));
}

/** The program that a setting names: on PATH, by its full path, or from the folder of a trusted workspace. */
function named(value: string, setting: string): string {
  const name = value.replace(/^~(?=[/\\])/, os.homedir).replace(/^\$\{workspaceFolder\}/, ".");
  const root = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
  const folders = path.basename(name) === name ? searchPath() : root === undefined ? [] : [root];
  const files = path.isAbsolute(name) ? [name] : folders.map((folder) => path.join(folder, name));
  const found = files.flatMap((file) => (WINDOWS ? [`${file}.exe`, file] : [file])).find(isProgram);
  if (found === undefined) {
    throw new SetupError(`The program that ${setting} names was not found. Correct or clear that setting.`, setting);
  }
  return found;
}

/** Lists the Pythons in the order of PATH. `python3` may be old even if `python3.12` is in the same folder. */
function* pythonsOnPath(): Generator<string> {
  for (const folder of new Set(searchPath())) {
    let names: string[];
    try {
      names = fs.readdirSync(folder).filter((name) => PYTHON_NAMES.test(name));
    } catch {
      continue;
    }
    yield* names.map((name) => path.join(folder, name)).filter(isProgram);
  }
}

/** Returns what is wrong with it, or nothing. */
async function problemWith(python: string, cwd: string): Promise<string | undefined> {
  const probe = [...ISOLATED, "-c", "import sys; print('%d.%d' % sys.version_info[:2])"];
  const version = await promisify(execFile)(python, probe, { cwd, timeout: PROBE_PATIENCE_MS, windowsHide: true }).then(
    ({ stdout }) => /^3\.(\d+)$/m.exec(stdout),
    () => null,
  );
  if (version === null) {
    return `${python} does not run as Python 3`;
  }
  return Number(version[1]) < OLDEST_MINOR ? `${python} is Python ${version[0]}` : undefined;
}

async function findPython(chosen: string, cwd: string): Promise<string> {
  const setting = `${NAME}.server.python`;
  let firstProblem: string | undefined;
  for (const python of chosen ? [named(chosen, setting)] : pythonsOnPath()) {
    const problem = await problemWith(python, cwd);
    if (problem === undefined) {
      return python;
    }
    firstProblem ??= problem;
  }
  const advice = chosen
    ? `Name a newer one in ${setting}, or clear that setting.`
    : `Install it from python.org or your package manager and restart the editor, or name one in ${setting}.`;
  throw new SetupError(`${NAME} needs ${NEEDED}, but ${firstProblem ?? "there is none on PATH"}. ${advice}`, setting);
}

/** Throws `SetupError`. The manifest has VS Code ignore a workspace's values of these settings. */
export async function findServer(extensionFolder: string): Promise<Executable> {
  const setting = (key: string) => {
    const value = vscode.workspace.getConfiguration(`${NAME}.server`).get(key);
    return typeof value === "string" ? value.trim() : "";
  };
  // Version managers choose a Python by files in the current folder.
  const options = { cwd: extensionFolder };
  if (setting("path")) {
    return { command: named(setting("path"), `${NAME}.server.path`), options };
  }
  const command = await findPython(setting("python"), extensionFolder);
  return { command, args: [...ISOLATED, path.join(extensionFolder, "launch.py")], options };
}
