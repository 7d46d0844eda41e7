// The conformance suite imports `globSync`, which Node 20 lacks, and no scenario of ours calls it. This lets the suite load.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const FS = `export * from "node:fs"; export { default } from "node:fs"; export const globSync = undefined;`;

export function resolve(specifier, context, next) {
  const isSuite = context.parentURL?.includes("/@modelcontextprotocol/conformance/dist/");
  return next(isSuite && specifier === "fs" ? `data:text/javascript,${FS}` : specifier);
}

// Hooks run on a thread of their own, which loads this file again.
if (isMainThread) register(import.meta.url);
