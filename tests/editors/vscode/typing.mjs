// Usage: node typing.mjs CHROMIUM ADDRESS SCREENSHOT
// typing.fir is open there, and another extension has the language `mlir` too.
// Does what a user would, and prints as JSON what the user sees. The screenshot is of a failure.

import { Workbench } from "./workbench.mjs";

const [browserPath, address, screenshot] = process.argv.slice(2);
const code = await Workbench.open(browserPath, address);
const { page, editor } = code;
const seen = {};

const EMPTY_LINE = 12;
const suggestions = page.locator(".suggest-widget.visible .monaco-list-row");
const focused = (text) => page.locator(".suggest-widget.visible .monaco-list-row.focused", { hasText: text });
const lineWith = (text) => editor.locator(".view-line", { hasText: text });
const position = () => code.textOf(code.status(/Ln \d+,/));

/** Types `word` after `start` on the empty line of the file as it is saved, until `result` shows. */
function typeAfresh(start, word, result) {
  return code.until(result, async () => {
    await code.command("File: Revert File");
    await code.goTo(EMPTY_LINE, 1);
    await page.keyboard.insertText(start);
    await page.keyboard.type(word, { delay: 100 });
  });
}

async function hoverBesideAnotherExtension() {
  const hover = page.locator(".monaco-hover:visible", { hasText: "Clause and range" });
  seen.hover = await code.until(hover.filter({ hasText: "neighbour" }), async () => {
    await code.goTo(9, 5);
    await code.command("Show or Focus Hover");
  });
  // The room between the last letter of the first heading and the second heading.
  seen.headingGap = await hover.locator("thead").evaluate((head) => {
    const [first, second] = [...head.querySelectorAll("th")].map((cell) => {
      const range = head.ownerDocument.createRange();
      range.setStart(cell.firstChild, 0);
      range.setEnd(cell.firstChild, cell.textContent.trimEnd().length);
      return range.getBoundingClientRect();
    });
    return second.left - first.right;
  });
  await page.keyboard.press("Escape");
}

async function enterAfterWholeWords() {
  seen.afterEnter = [];
  for (const [start, word] of [
    ["  ", "omp.barrier"],
    ["%9 = arith.addi %2, %2 : ", "i32"],
  ]) {
    await typeAfresh(start, word, focused(word));
    await page.keyboard.press("Enter");
    await suggestions.first().waitFor({ state: "hidden" });
    await page.keyboard.insertText("// next");
    seen.afterEnter.push(await code.textOf(lineWith(/\/\/.next/)));
  }
  await typeAfresh("  ", "omp.barr", focused("omp.barrier"));
  await page.keyboard.press("Enter");
  await lineWith("omp.barrier").waitFor();
  seen.afterPart = await position();
}

async function placeholders() {
  await typeAfresh("omp.parallel ", "priv", focused("private"));
  await page.keyboard.press("Enter");
  await lineWith("@privatizer").waitFor();
  for (const wanted of ["@_QFsaxpyEn", "%0"]) {
    await page.keyboard.press("Control+Space");
    await focused(wanted).waitFor();
    await page.keyboard.press("Enter");
    await suggestions.first().waitFor({ state: "hidden" });
    await page.keyboard.press("Tab");
  }
  seen.filled = await code.textOf(lineWith(/private\(@_QFsaxpyEn/));
  await page.keyboard.press("Escape");
}

async function valuesAndSymbols() {
  await typeAfresh("%9 = fir.load ", "%tot", focused("total"));
  seen.byName = (await code.textOf(focused("total"))).split(/\s+/);
  await page.keyboard.press("Escape");
  await code.command("File: Revert File");

  const search = (query, answer) =>
    code.until(code.row(answer), async () => {
      await page.keyboard.press("F1");
      await code.input.fill(query);
    });
  await search("#saxpy", "_private_");
  seen.firstSymbol = await code.textOf(code.row("saxpy").locator(".label-name"));
  await page.keyboard.press("Escape");
  await code.ask("#from_clang", "from_clang");
  await editor.locator(".squiggly-error").waitFor();
  seen.otherFile = await code.textOf(page.locator(".tab.active"));
}

async function fortranTest() {
  await code.ask("crew", "crew");
  await editor.locator(".squiggly-warning").waitFor();
  await lineWith("fir.load")
    .locator("span span", { hasText: /^SIZE$/ })
    .waitFor();
  const classes = await lineWith("fir.load")
    .locator("span span")
    .evaluateAll((parts) => parts.map((part) => part.classList[0]));
  const landed = await code.until(code.status("Ln 6,"), async () => {
    await code.goTo(3, 5);
    await page.keyboard.press("F12");
  });
  // With two formatters, the editor would ask for a choice.
  const formatted = await code.until(lineWith("formatted"), () => code.command("Format Document"));
  seen.fortran = { colours: new Set(classes).size, function: landed, formatted };
  await code.until(lineWith("CHECK-NEXT"), async () => {
    await code.goTo(6, 5);
    await code.command("Auto Fix");
  });
  await editor.locator(".squiggly-warning").waitFor({ state: "hidden" });
}

await code.report(seen, screenshot, async () => {
  for (const step of [hoverBesideAnotherExtension, enterAfterWholeWords, placeholders, valuesAndSymbols, fortranTest]) {
    await step();
  }
});
