// Usage: node own_tree.mjs CHROMIUM ADDRESS MACHINE_SETTINGS TOOLCHAIN SCREENSHOT
// The open folder's settings ask for the tables of a tree. Prints as JSON what the status bar shows.

import { writeFileSync } from "node:fs";
import { Workbench } from "./workbench.mjs";

const [browserPath, address, machineSettings, toolchain, screenshot] = process.argv.slice(2);
writeFileSync(machineSettings, JSON.stringify({ "omp-acc-lsp.toolchain.path": toolchain }));
const code = await Workbench.open(browserPath, address);
const item = code.status(/LLVM \d/);
const seen = {};

await code.report(seen, screenshot, async () => {
  seen.byWorkspace = await code.textOf(item);
  await code.until(code.row("Your own LLVM"), () => item.click());
  await code.row("Your own LLVM").click();
  seen.byUser = await code.textOf(code.status("(your tree)"));
});
