// The server's commands for pass dumps. docs/dumps.md describes them.

import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import { NAME, type Refusal } from "../protocol";

export interface Place {
  uri: string;
  line: number;
  character?: number;
}

/** A row of the list of passes, or of a history. */
export interface Row {
  label: string;
  description: string;
  line: number;
  character: number;
  state: "changed" | "unchanged" | "first" | "failed" | "uncertain";
  children: Row[];
}

export interface Listing {
  title: string;
  rows: Row[];
}

interface Commands {
  dumpPasses: [{ uri: string }, Listing];
  dumpHistory: [Place, Listing];
  dumpStep: [Place & { forward: boolean }, Row];
  dumpDiff: [Place, { title: string; symbol: string; before: string; after: string }];
  extract: [Place, { text: string }];
  compileWithDumps: [{ file: string; text: string; options: string }, { uri: string; warning?: string }];
  condenseDump: [{ file: string }, { uri: string }];
}

export type Command = keyof Commands;
export type Argument<C extends Command> = Commands[C][0];
export type Result<C extends Command> = Commands[C][1];

export function execute<C extends Command>(
  client: LanguageClient,
  command: C,
  argument: Argument<C>,
  token?: vscode.CancellationToken,
): Promise<Result<C> | Refusal> {
  const params = { command: `${NAME}.${command}`, arguments: [argument] };
  return client.sendRequest(ExecuteCommandRequest.type, params, token) as Promise<Result<C> | Refusal>;
}
