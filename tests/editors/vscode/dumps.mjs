// Reads passes.log, which is in the open folder, as a user would. Returns what the user sees.

export async function readDump(code) {
  const { page } = code;
  const seen = {};
  const row = (view, text) => page.locator(`.pane:has(.title:text-is("${view}")) .monaco-list-row`, { hasText: text });
  const lens = page.locator(".codelens-decoration a", { hasText: "arith.muli" });

  await code.command("View: Close All Editor Groups");
  await code.ask("passes.log", "passes.log");
  await code.command("Focus on Passes View");
  seen.unchanged = await code.textOf(row("Passes", "2 passes"));
  await code.until(code.status("Ln 28,"), () => row("Passes", "arith.muli").click());
  seen.diff = await code.until(page.locator(".tab", { hasText: "cse on" }), () => lens.first().click());
  await page.locator(".monaco-diff-editor .view-line", { hasText: "arith.muli" }).first().waitFor();

  await code.goTo(33, 10);
  await code.command("OpenMP/OpenACC: Show the History of This Op or Symbol");
  seen.removed = await code.textOf(row("History", "removed"));
  await code.until(code.status("Ln 33,"), () => row("History", "changed").click());
  await code.command("OpenMP/OpenACC: Go to the Previous State That Differs");
  seen.previous = await code.textOf(code.status("Ln 11,"));
  return seen;
}
