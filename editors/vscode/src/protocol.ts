// What the server offers beyond the Language Server Protocol. docs/editors.md describes it.

import { NotificationType, type StaticFeature } from "vscode-languageclient/node";

export const NAME = "omp-acc-lsp";
export const PREVIEW_COMMAND = `${NAME}.preview`;
export const PREVIEW_KIND = "refactor.rewrite.preview";

export interface PreviewRequest {
  uri: string;
  passes: string[];
  line?: number;
}

export type PreviewResult = { passes: string[]; backend: string } & (
  { diff: string; text: string } | { refusal: string }
);

export const RUN_TEST_COMMAND = `${NAME}.runTest`;

export interface RunResult {
  verdict: "passed" | "failed" | "refused";
  summary: string;
  output: string;
}

export interface ReleaseStatus {
  uri: string;
  release: number;
  standsInFor: string | null;
  source: "flag" | "editor" | "file" | "producer" | "syntax" | "default";
  reason: string;
}

export const releaseNotification = new NotificationType<ReleaseStatus>(`${NAME}/release`);

export const extensions: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { [NAME]: { previews: true, releaseStatus: true, testResults: true } };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};
