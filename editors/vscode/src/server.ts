// Starts and stops the server.

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  type LanguageClientOptions,
  State,
} from "vscode-languageclient/node";
import { completeSelection } from "./completion";
import { FortranTests } from "./fortran";
import { plain } from "./notifications";
import { findServer, SetupError } from "./programs";
import {
  extensions,
  NAME,
  PREVIEW_COMMAND,
  type PreviewRequest,
  releaseNotification,
  RUN_TEST_COMMAND,
  type RunRequest,
} from "./protocol";
import { Runs } from "./runs";
import { serverSettings } from "./settings";
import type { Status } from "./status";
import { Testing } from "./testing";

// Schemes such as `git` are left out, or the old side of a diff would have its problems listed too.
const SCHEMES = ["file", "untitled", "vscode-vfs"];
const DOCUMENTS = SCHEMES.map((scheme) => ({ language: "mlir", scheme }));

export class Server {
  readonly log = vscode.window.createOutputChannel(NAME, { log: true });
  readonly runs = new Runs();
  // Trusting a folder in order to run its tests restarts the server, so a run waits for that.
  readonly testing = new Testing(() => this.turn.then(() => this.running), this.runs);
  private client: LanguageClient | undefined;
  isWanted = false;
  private fortranTests: FortranTests | undefined;
  private turn = Promise.resolve();

  constructor(
    private readonly extensionFolder: string,
    private readonly status: Status,
    private readonly showPreview: (request: PreviewRequest) => Promise<void>,
    private readonly ownCommands: () => Partial<Record<string, (argument: never) => Promise<void>>>,
  ) {}

  get running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Starts the server unless that has been tried. Any log activates the extension, and few of them are dumps. */
  async needed(): Promise<LanguageClient | undefined> {
    await (this.isWanted ? this.turn : this.restart());
    return this.running;
  }

  async attachToFortranTest(document: vscode.TextDocument): Promise<void> {
    if (await this.needed()) {
      this.fortranTests?.attach(document);
    }
  }

  restart(): Promise<void> {
    this.isWanted = true;
    return this.inTurn(async () => {
      await this.disconnect();
      await this.connect();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.disconnect());
  }

  /** Restarts can be asked for faster than they happen, and must not leave two servers. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(step).catch((error: unknown) => void this.report(error)));
  }

  private async connect(): Promise<void> {
    this.status.setState("starting");
    const program = await findServer(this.extensionFolder);
    this.log.info(`Starting ${[program.command, ...(program.args ?? [])].join(" ")}`);
    const client = (this.client = new LanguageClient(NAME, NAME, program, this.options()));
    client.registerFeature(extensions);
    client.onNotification(releaseNotification, (release) => {
      this.status.setRelease(release);
    });
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        // The client forgets its features when the server ends, and registers its own only after this event.
        this.fortranTests = undefined;
        if (newState === State.Running) {
          void client.start().then(() => (this.fortranTests = new FortranTests(client)));
        }
        this.status.setState(
          newState === State.Running ? "running" : newState === State.Starting ? "starting" : "stopped",
        );
      }
    });
    await client.start();
    this.testing.listAll();
  }

  private async disconnect(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // This fails for a server that is busy or dead, whose process the client ends anyway.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn(String(error));
    });
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: DOCUMENTS,
      outputChannel: this.log,
      initializationOptions: serverSettings,
      middleware: {
        // However the server gets the settings, they come from `serverSettings`.
        workspace: {
          configuration: ({ items }) => items.map(({ section }) => (section === NAME ? serverSettings() : null)),
          didChangeConfiguration: async () => {
            await this.running?.sendNotification(DidChangeConfigurationNotification.type, {
              settings: { [NAME]: serverSettings() },
            });
          },
        },
        provideCompletionItem: completeSelection,
        executeCommand: (command, args, next) => {
          const own = this.ownCommands()[command];
          if (own) {
            return own(args[0] as never);
          }
          if (command === RUN_TEST_COMMAND && this.running) {
            return this.testing.runFromLens(this.running, args[0] as RunRequest);
          }
          return command === PREVIEW_COMMAND
            ? this.showPreview(args[0] as PreviewRequest)
            : (next(command, args) as unknown);
        },
      },
    };
  }

  private async report(error: unknown): Promise<void> {
    const message = error instanceof SetupError ? error.message : `${NAME} could not start: ${String(error)}`;
    this.log.error(message);
    this.status.setState("stopped");
    const action =
      error instanceof SetupError
        ? { title: "Open Settings", command: "workbench.action.openSettings", args: [error.setting] }
        : { title: "Show Log", command: `${NAME}.showLog`, args: [] };
    const chosen = await vscode.window.showErrorMessage(plain(message), action, {
      title: "Try Again",
      command: `${NAME}.restart`,
      args: [],
    });
    if (chosen) {
      await vscode.commands.executeCommand(chosen.command, ...chosen.args);
    }
  }
}
