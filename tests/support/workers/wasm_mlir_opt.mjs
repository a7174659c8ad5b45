// Runs mlir-opt, built as WebAssembly, once for each line of JSON on standard input. See newer_llvm.py.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const LIBRARY = "WasmBoltMlirOpt.so";
const bytes = { stdout: [], stderr: [] };
const drain = (stream) => Buffer.from(bytes[stream].splice(0)).toString();

const { default: instantiate } = await import(pathToFileURL(join(folder, "Compiler.js")));
const runtime = await instantiate({
  locateFile: (file) => join(folder, file),
  stdout: (byte) => bytes.stdout.push(byte),
  stderr: (byte) => bytes.stderr.push(byte),
});
// The runtime looks for mlir-opt's library in its own file system.
runtime.FS.writeFile(`/lib/${LIBRARY}`, readFileSync(join(folder, LIBRARY)));
await runtime.loadDynamicLibrary(`/lib/${LIBRARY}`, { loadAsync: true, nodelete: true });
const runCommand = runtime.cwrap("run_command", "number", ["string"]);
drain("stdout"); // the runtime greets as it starts
console.log("ready");

for await (const request of createInterface({ input: process.stdin })) {
  const [text, flags] = JSON.parse(request);
  runtime.FS.writeFile("/tmp/stdin", text);
  const status = runCommand(["mlir-opt", "/tmp/stdin", ...flags].join(" "));
  console.log(JSON.stringify([status, drain("stdout"), drain("stderr")]));
}
