// Usage: node runs.mjs CHROMIUM ADDRESS MACHINE_SETTINGS TOOLCHAIN SCREENSHOT
// A test is open there whose three RUN lines pass, are refused and fail. Prints as JSON what the user sees.

import { writeFileSync } from "node:fs";
import { readDump } from "./dumps.mjs";
import { Workbench } from "./workbench.mjs";

const [browserPath, address, machineSettings, toolchain, screenshot] = process.argv.slice(2);
writeFileSync(machineSettings, JSON.stringify({ "omp-acc-lsp.toolchain.path": toolchain }));
const code = await Workbench.open(browserPath, address);
const { page, editor } = code;
const report = page.locator(".editor-group-container").nth(1);
const marker = editor.locator(".squiggly-error");
const seen = {};

function run(index, verdict) {
  const lens = editor.locator(".codelens-decoration a", { hasText: /^Run$/ }).nth(index);
  return code.until(report.locator(".view-line", { hasText: verdict }), () => lens.click());
}

await code.report(seen, screenshot, async () => {
  seen.passed = await run(0, "Passed:");
  seen.refused = await run(1, "Refused:");
  seen.stale = await report.locator(".view-line", { hasText: "Passed:" }).count();
  seen.failed = await run(2, "Failed:");
  await marker.first().waitFor();
  // The link gets the second class while Control is held over it, which is how a retried click finds it.
  const link = report.locator(".detected-link, .detected-link-active", { hasText: "test.mlir" });
  seen.link = await code.textOf(link);
  seen.jump = await code.until(code.status("Ln 4,"), () => link.first().click({ modifiers: ["Control"] }));
  await page.keyboard.type(" ");
  await marker.first().waitFor({ state: "detached" });
  seen.gutter = await editor.locator(".testing-run-glyph").count();
  seen.dump = await readDump(code);

  // Without its refused line, the whole test runs from the Testing view, once the folder is trusted.
  await code.command("View: Close All Editor Groups");
  await code.ask("test.mlir", "test.mlir");
  await editor.locator(".testing-run-glyph").first().waitFor();
  await code.goTo(2, 1);
  await page.keyboard.press("Control+Shift+K");
  await code.command("Testing: Focus on Test Explorer View");
  await code.command("Test: Run All Tests");
  await page.locator(".monaco-dialog-box .monaco-button", { hasText: "Trust" }).click();
  await marker.first().waitFor();
  seen.listed = await code.textOf(page.locator(".test-explorer .monaco-list-row .label"));
  // The report opens at the nearest miss, far below its verdict.
  await report.locator(".view-line", { hasText: "Output of mlir-opt" }).first().waitFor();
});
