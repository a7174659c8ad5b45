// What the server offers beyond the Language Server Protocol. docs/editors.md and previews.md describe it.

import { NotificationType, type StaticFeature } from "vscode-languageclient/node";

export const NAME = "omp-acc-lsp";
export const PREVIEW_COMMAND = `${NAME}.preview`;
export const APPLY_COMMAND = `${NAME}.applyPreview`;
export const LIST_PASSES_COMMAND = `${NAME}.listPasses`;

export type Step = string | { construct: string } | { pipeline: string } | { translate: "llvm-dialect" | "llvm-ir" };

export interface PreviewRequest {
  uri: string;
  passes: Step[];
  line?: number;
  scope?: "file" | "function";
}

export interface Refusal {
  refusal: string;
  /** Bundled passes that would work. */
  instead?: string[];
  /** The user has answered no, and so needs no message. */
  cancelled?: boolean;
}

export interface Construct {
  name: string;
  line: number;
}

export interface PreviewResult {
  id: number;
  title: string;
  backend: string;
  language: "mlir" | "llvm";
  diff: string;
  text: string;
  before?: string;
  after?: string;
  notes: { text: string }[];
  focus?: number;
  construct?: Construct;
}

export interface ListingRequest {
  uri: string;
  line?: number;
  id?: number;
  tools?: boolean;
}

export type Tool = { name: string } | Refusal;

export interface Listing {
  passes: { name: string; summary: string; backend: string; applies?: boolean; atCursor?: boolean }[];
  lowerings: { title: string; passes: Step[] }[];
  optimizer: Tool;
  translator: Tool;
}

export const RUN_TEST_COMMAND = `${NAME}.runTest`;
export const LIST_RUN_LINES_COMMAND = `${NAME}.listRunLines`;
export const UPDATE_CHECKS_COMMAND = `${NAME}.updateChecks`;

export interface RunRequest {
  uri: string;
  line?: number | undefined;
}

export interface RunLine {
  line: number;
  command: string;
}

export interface RunResult {
  verdict: "passed" | "failed" | "refused";
  summary: string;
  output: string;
  /** The line of a failure, from 0. */
  line?: number | null;
  /** The line of `output` with the nearest miss. */
  outputLine: number | null;
  failures: { line: number; message: string; pattern: string; nearest: string | null }[];
}

export interface ReleaseStatus {
  uri: string;
  release: number;
  standsInFor: string | null;
  source: "flag" | "editor" | "file" | "producer" | "syntax" | "default";
  reason: string;
  tables: "bundled" | "toolchain" | "reading" | "failed";
}

export const releaseNotification = new NotificationType<ReleaseStatus>(`${NAME}/release`);

export const extensions: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = {
      [NAME]: { dumps: true, previews: true, releaseStatus: true, testResults: true, sourceNames: true },
    };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};
