// Usage: node session.mjs CHROMIUM ADDRESS MACHINE_SETTINGS OLD_PYTHON SERVER TOOLCHAIN SCREENSHOT
// session.mlir is open there. OLD_PYTHON is in the folder of all Pythons on PATH, which gets removed.
// Does what a user would, and prints as JSON what the user sees. The screenshot is of a failure.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Workbench } from "./workbench.mjs";

const [browserPath, address, machineSettings, oldPython, server, toolchain, screenshot] = process.argv.slice(2);
const lines = readFileSync(new URL("../inputs/session.mlir", import.meta.url), "utf8").split("\n");
const code = await Workbench.open(browserPath, address);
const { page, editor } = code;
const seen = {};

const goTo = (line, word) => code.goTo(line, lines[line - 1].indexOf(word) + 2);
const lineWith = (parent, text) => parent.locator(".view-line", { hasText: text });
const configure = (settings) => writeFileSync(machineSettings, JSON.stringify(settings));

async function hover(line, word, text) {
  return code.until(page.locator(".monaco-hover:visible", { hasText: text }), async () => {
    await goTo(line, word);
    await code.command("Show or Focus Hover");
  });
}

/** VS Code drops an action that is chosen just as it asks for the list again. */
async function takeAction(goThere, title, result, retries = 2) {
  const action = page.locator(".action-widget .monaco-list-row", { hasText: title });
  await code.until(action, async () => {
    await goThere();
    await page.keyboard.press("Control+.");
  });
  while (!(await action.first().getAttribute("class")).includes("focused")) {
    await page.keyboard.press("ArrowDown");
  }
  await page.keyboard.press("Enter");
  try {
    await result.first().waitFor({ timeout: 30_000 });
  } catch {
    if (retries > 0) return takeAction(goThere, title, result, retries - 1);
  }
  return code.textOf(result);
}

async function findingsAndNavigation() {
  await editor.locator(".squiggly-error").waitFor();
  seen.trust = await code.textOf(code.status("Restricted Mode"));
  seen.finding = await hover(12, "@countr", "unresolved-symbol");
  await page.keyboard.press("Escape");
  seen.hover = await hover(13, "%mine", "Block argument");
  await page.keyboard.press("Escape");
  seen.jump = await code.until(code.status(/Ln 2,/), async () => {
    await goTo(9, "@whole");
    await page.keyboard.press("F12");
  });
  seen.fixed = await takeAction(() => goTo(12, "@countr"), "@counter", lineWith(editor, /private\(@counter/));
  await editor.locator(".squiggly-error").waitFor({ state: "detached" });
}

async function lensesAndSettings() {
  const lenses = editor.locator(".codelens-decoration a:visible", { hasText: "1 use" });
  await lenses.nth(2).waitFor(); // the fix has given the privatizer its use
  const lens = lenses.first();
  await code.until(page.locator(".peekview-widget"), () => lens.click());
  seen.use = await code.textOf(page.locator(".peekview-widget .referenceMatch .highlight"));
  await page.keyboard.press("Escape");
  configure({ "omp-acc-lsp.codeLens.uses": false });
  await lens.waitFor({ state: "detached" });

  seen.releases = [await code.textOf(code.status(/LLVM \d/))];
  await code.until(code.row("LLVM 21"), () => code.status(/LLVM \d/).click());
  await code.row("LLVM 21").click();
  seen.releases.push(await code.textOf(code.status("LLVM 21")));
}

async function previews() {
  const after = page.locator(".monaco-diff-editor .editor.modified");
  await goTo(11, "func.call");
  await code.command("OpenMP/OpenACC: Preview a Pass");
  await code.row("omp-mark-declare-target").click();
  seen.preview = await code.textOf(lineWith(after, "declare_target"));
  await after.locator(".line-insert").first().waitFor({ state: "attached" });
  seen.groups = await page.locator(".editor-group-container").count();

  await code.goTo(1, 1);
  await page.keyboard.insertText("%broken = \n");
  seen.notice = await code.textOf(lineWith(after, /Out.of.date/));
  await page.locator(".tab [aria-label*='Out of date']").first().waitFor();
  await code.command("OpenMP/OpenACC: Apply the Preview");
  seen.reason = await code.textOf(code.notification("cannot be applied"));
  await code.goTo(1, 1);
  await page.keyboard.insertText("// ");
  seen.refreshed = await code.textOf(lineWith(after, /^\/\/.%broken/));

  seen.typing = await code.until(page.locator(".monaco-editor-overlaymessage"), async () => {
    await code.until(after.locator(".monaco-editor.focused"), () => code.command("Focus Right Editor Group"));
    await page.keyboard.type("x");
  });
  await code.command("View: Close Editor");
  await after.waitFor({ state: "detached" });

  // The same from the menu of code actions.
  await takeAction(() => code.goTo(12, 6), "Preview omp-mark-declare-target", lineWith(after, "declare_target"));
}

async function chainingAndApplying() {
  const after = page.locator(".monaco-diff-editor .editor.modified");
  const tab = (text) => page.locator(".tab", { hasText: text });
  const gone = (lines) => lines.first().waitFor({ state: "detached" });
  const marked = lineWith(editor, "declare_target");
  await code.command("OpenMP/OpenACC: Switch the Preview Between Function and File");
  seen.narrowed = await code.textOf(lineWith(after, /changes.outside/));
  await code.command("OpenMP/OpenACC: Switch the Preview Between Function and File");
  await gone(lineWith(after, /changes.outside/));
  await tab("(bundled)").click(); // only the active group shows its buttons
  await page.locator(".editor-actions [aria-label^='Apply the Preview']").click();
  seen.applied = await code.textOf(marked);
  await after.waitFor({ state: "detached" });
  await editor.click();
  await page.keyboard.press("Control+z");
  await gone(marked);

  await code.command("OpenMP/OpenACC: Preview a Pass");
  await code.row("Translate to LLVM IR").click();
  seen.noTool = await code.textOf(code.notification("This needs"));

  configure({ "omp-acc-lsp.toolchain.path": toolchain });
  await code.until(code.row("mlir-opt"), () => code.command("OpenMP/OpenACC: Preview a Pass"));
  await code.row("omp-mark-declare-target").click();
  await tab("(bundled)").waitFor();
  await code.command("OpenMP/OpenACC: Add a Pass to the Preview");
  await code.row("Type a pipeline").click();
  await page.locator(".quick-input-title", { hasText: "Preview a pipeline" }).waitFor();
  await code.input.fill("func.func(cse)");
  await page.keyboard.press("Enter");
  seen.chained = await code.textOf(tab("mlir-opt"));
  await tab("(bundled)").waitFor({ state: "detached" });

  await page.locator(".editor-group-container.active:not(:has(.monaco-diff-editor))").waitFor();
  await code.goTo(1, 1);
  await page.keyboard.insertText("func.func private @added()\n");
  seen.toolNotice = await code.textOf(lineWith(after, /Out.of.date/));
  // A save by hand that meets Auto Save is taken for that.
  await code.until(lineWith(after, "@added"), () => page.keyboard.press("Control+s"));
  await gone(lineWith(after, /Out.of.date/));
  configure({});
}

async function runtimeCalls() {
  const after = page.locator(".monaco-diff-editor .editor.modified");
  await code.command("View: Close All Editors");
  await code.ask("fir.mlir", "fir.mlir");
  await lineWith(editor, "_QPteam").waitFor();
  const action = "Preview omp-to-runtime for this omp.parallel, after tco";
  seen.noTco = await takeAction(() => code.goTo(4, 6), action, code.notification("This needs `tco`"));
  await page.locator(".notification-list-item .monaco-button", { hasText: "omp-materialize-privatizers" }).click();
  seen.instead = await code.textOf(lineWith(after, "fir.alloca"));

  configure({ "omp-acc-lsp.toolchain.path": toolchain });
  await code.until(code.row("fir-opt"), () => code.command("OpenMP/OpenACC: Preview a Pass"));
  await code.row("omp-to-runtime for this omp.parallel, after tco").click();
  seen.lowered = await code.textOf(page.locator(".tab", { hasText: "(tco, bundled)" }));
  await lineWith(after, "__kmpc_fork_call").first().waitFor();
}

async function oneConstructLlvmIrAndReload() {
  const after = page.locator(".monaco-diff-editor .editor.modified");
  const groups = page.locator(".editor-group-container");
  await code.command("View: Close All Editors");
  await code.ask("constructs.mlir", "constructs.mlir");
  await lineWith(editor, "@first").waitFor();
  await code.goTo(203, 3);
  await code.command("OpenMP/OpenACC: Preview a Pass");
  await code.row("omp-to-runtime for this omp.barrier").click();
  await lineWith(after, /call.@__kmpc_barrier/).waitFor(); // only lines in view are in the page
  await code.goTo(203, 3);
  await page.keyboard.press("Control+Shift+k");
  await page.locator(".tab [aria-label*='of this preview is gone']").first().waitFor();
  await page.keyboard.press("Control+z");
  await page.locator(".tab [aria-label*='Out of date']").first().waitFor({ state: "detached" });
  await lineWith(after, /call.@__kmpc_barrier/).waitFor();
  seen.nextConstruct = await code.textOf(lineWith(after, "omp.taskwait"));

  await code.command("View: Close Editors in Other Groups");
  await after.waitFor({ state: "detached" });
  await code.command("OpenMP/OpenACC: Preview a Pass");
  await code.row("Translate to LLVM IR").click();
  seen.llvmIr = await code.textOf(lineWith(groups.nth(1), /define.void.@second/));
  seen.diffs = await page.locator(".monaco-diff-editor").count();

  await Promise.all([page.waitForEvent("load"), code.command("Developer: Reload Window")]);
  await code.status(/LLVM \d/).waitFor();
  await groups.nth(1).waitFor({ state: "detached" });
  configure({});
}

async function otherPrograms() {
  await code.command("Notifications: Show Notifications"); // of messages in quick succession, some get no popup
  configure({ "omp-acc-lsp.server.python": oldPython });
  seen.oldPython = await code.textOf(code.notification("is Python 3.9"));
  configure({ "omp-acc-lsp.server.python": "./python3" });
  seen.missingPython = await code.textOf(code.notification("names was not found"));
  rmSync(dirname(oldPython), { recursive: true });
  configure({});
  seen.noPython = await code.textOf(code.notification("none on PATH"));
  configure({ "omp-acc-lsp.server.path": server });
  seen.releases.push(await code.textOf(code.status("LLVM 20")));
  writeFileSync(server, readFileSync(server, "utf8").replace("--llvm 20", "--llvm 22"));
  await code.command("OpenMP/OpenACC: Restart the Server");
  await code.status("LLVM 22").waitFor();
  await code.command("OpenMP/OpenACC: Show the Server's Log");
  await lineWith(page.locator(".output-view"), "other-server").first().waitFor();
}

await code.report(seen, screenshot, async () => {
  for (const step of [
    findingsAndNavigation,
    lensesAndSettings,
    previews,
    chainingAndApplying,
    runtimeCalls,
    oneConstructLlvmIrAndReload,
    otherPrograms,
  ]) {
    await step();
  }
});
