// Lets the user pick a bundled pass, a pass or pipeline of their own tool, or the translation to LLVM IR.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { plain } from "./notifications";
import { LIST_PASSES_COMMAND, type Listing, type ListingRequest, type Step, type Tool } from "./protocol";

interface Choice extends vscode.QuickPickItem {
  steps?: () => Step[] | undefined | PromiseLike<Step[] | undefined>;
}

const TITLE = "Preview a pass";

let lastPipeline = "";

function list(client: LanguageClient, request: ListingRequest): Promise<Listing> {
  const params = { command: LIST_PASSES_COMMAND, arguments: [request] };
  return client.sendRequest(ExecuteCommandRequest.type, params) as Promise<Listing>;
}

function group(label: string, choices: Choice[]): Choice[] {
  return choices.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...choices] : [];
}

/** If the tool is missing, the item is still listed, and says what is needed. */
function needing(tool: Tool, label: string, steps: Choice["steps"]): Choice {
  if ("name" in tool) {
    return { label, description: tool.name, steps };
  }
  return { label, description: "not found", steps: () => void vscode.window.showWarningMessage(plain(tool.refusal)) };
}

async function pickOfTool(client: LanguageClient, request: ListingRequest): Promise<Step[] | undefined> {
  const { passes, optimizer } = await list(client, { ...request, tools: true });
  if ("refusal" in optimizer) {
    void vscode.window.showWarningMessage(plain(optimizer.refusal));
    return undefined;
  }
  const items = passes
    .filter(({ backend }) => backend === optimizer.name)
    .map(({ name, summary }) => ({ label: name, description: summary }));
  const chosen = await vscode.window.showQuickPick(items, { title: `${TITLE} of ${optimizer.name}` });
  return chosen && [{ pipeline: chosen.label }];
}

async function typePipeline(): Promise<Step[] | undefined> {
  const prompt = "Passes as for --pass-pipeline, such as canonicalize,func.func(cse)";
  const pipeline = await vscode.window.showInputBox({ title: "Preview a pipeline", prompt, value: lastPipeline });
  if (!pipeline?.trim()) {
    return undefined;
  }
  lastPipeline = pipeline;
  return [{ pipeline }];
}

export async function pickSteps(client: LanguageClient, request: ListingRequest): Promise<Step[] | undefined> {
  const { passes, lowerings, optimizer, translator } = await list(client, request);
  const bundled = (isAtCursor: boolean) =>
    passes
      .filter(({ applies, atCursor }) => applies && atCursor === isAtCursor)
      .map(({ name, summary }) => ({ label: name, description: summary, steps: () => [name] }));
  const choices = [
    ...group("At the cursor", bundled(true)),
    ...group(
      "To runtime calls",
      lowerings.map(({ title, passes }) => ({ label: title, steps: () => passes })),
    ),
    ...group("Elsewhere in the module", bundled(false)),
    ...group("Your LLVM", [
      needing(optimizer, "Pick a pass…", () => pickOfTool(client, request)),
      needing(optimizer, "Type a pipeline…", typePipeline),
      needing(translator, "Translate to LLVM IR", () => [{ translate: "llvm-ir" }]),
    ]),
  ];
  const placeHolder = passes.some(({ applies }) => applies) ? undefined : "No bundled pass would change this module";
  return (await vscode.window.showQuickPick(choices, { title: TITLE, placeHolder }))?.steps?.();
}
