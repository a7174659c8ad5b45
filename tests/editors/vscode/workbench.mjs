// VS Code in a headless browser, with the things that a user does in it.

import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../../../editors/vscode/", import.meta.url))("playwright-core");

const PATIENCE_MS = 120_000;
const ATTEMPT_MS = 5_000;

export class Workbench {
  static async open(browserPath, address, viewport = { width: 1800, height: 900 }) {
    const browser = await chromium.launch({ executablePath: browserPath, args: ["--disable-gpu", "--disable-quic"] });
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.goto(address);
    return new Workbench(browser, page);
  }

  constructor(browser, page) {
    this.browser = browser;
    this.page = page;
    this.editor = page.locator(".editor-group-container").first().locator(".monaco-editor").first();
    this.input = page.locator(".quick-input-widget input[type=text]");
  }

  /** Runs `steps`, prints `seen` as JSON, and closes the browser. A failure leaves a screenshot. */
  async report(seen, screenshot, steps) {
    try {
      await steps();
      console.log(JSON.stringify(seen));
    } catch (error) {
      await this.page.screenshot({ path: screenshot });
      console.error(seen, `See ${screenshot}`);
      throw error;
    } finally {
      await this.browser.close();
    }
  }

  /** Does `act` until `result` shows, then `finish`, and returns its text. A busy editor drops popups and keys. */
  async until(result, act, finish = async () => {}) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        await act();
        await result.first().waitFor({ timeout: ATTEMPT_MS });
        const text = await this.textOf(result, ATTEMPT_MS);
        await finish();
        return text;
      } catch (error) {
        if (Date.now() > deadline) throw error;
        await this.page.keyboard.press("Escape");
      }
    }
  }

  async textOf(locator, timeout = PATIENCE_MS) {
    return (await locator.first().innerText({ timeout })).replaceAll("\u00a0", " ").trim();
  }

  status(text) {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  notification(text) {
    return this.page.locator(".notification-list-item-message", { hasText: text });
  }

  row(text) {
    return this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: text }).first();
  }

  async ask(query, answer) {
    const type = async () => {
      await this.page.keyboard.press("F1");
      await this.input.fill(query, { timeout: ATTEMPT_MS });
    };
    await this.until(this.row(answer), type, () => this.row(answer).click({ timeout: 4 * ATTEMPT_MS }));
  }

  command(title) {
    return this.ask(`>${title}`, title);
  }

  /** Both count from 1, the column in UTF-16 units. */
  goTo(line, column) {
    return this.ask(`:${line}:${column}`, new RegExp(`line ${line}\\b`, "i"));
  }
}
