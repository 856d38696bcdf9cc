// Starts Miniflare with wrangler.toml's bindings, prints its address, and stops when standard input closes.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Miniflare, convertV4MiniflareOptions, kCurrentWorker } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";

const { config, archive, consumer } = JSON.parse(process.argv[2]);
const { d1Databases, queueProducers, queueConsumers, compatibilityDate, bindings } =
  unstable_getMiniflareWorkerOptions(config).workerOptions;
for (const settings of Object.values(queueConsumers)) if (settings.deadLetterQueue) Object.assign(settings, consumer);

// The round trip drops the settings that are undefined, which a binding may not hold.
const RIG = JSON.parse(JSON.stringify({ vars: bindings ?? {}, d1Databases, queueProducers, queueConsumers }));

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const pyodide = (name) => fileURLToPath(new URL(name, import.meta.resolve("pyodide")));
const module = (type, path, source) => ({
  type,
  path,
  contents: readFileSync(source, ["ESModule", "Text"].includes(type) ? "utf8" : undefined),
});

const miniflare = new Miniflare({
  ...convertV4MiniflareOptions({
    host: "127.0.0.1",
    port: 0,
    cf: false,
    d1Databases,
    queueProducers,
    queueConsumers,
    compatibilityDate,
    // With Node's globals present, Pyodide takes workerd for Node.
    compatibilityFlags: ["no_nodejs_compat", "no_nodejs_compat_v2", "nodejs_als", "service_binding_extra_handlers"],
    unsafeEvalBinding: "UNSAFE",
    serviceBindings: { SELF: kCurrentWorker },
    bindings: { RIG },
    modules: [
      ...["events.mjs", "bindings.mjs", "boot.mjs", "state.mjs"].map((name) => module("ESModule", name, here(name))),
      module("Text", "inside.py", here("inside.py")),
      module("Data", "bundle.zip", archive),
      ...["pyodide.mjs", "pyodide.asm.mjs"].map((name) => module("ESModule", name, pyodide(name))),
      module("CompiledWasm", "pyodide.asm.wasm", pyodide("pyodide.asm.wasm")),
      module("Data", "python_stdlib.zip", pyodide("python_stdlib.zip")),
      module("Text", "pyodide-lock.json", pyodide("pyodide-lock.json")),
    ],
  }),
  telemetry: { enabled: false },
});

console.log(`ready ${(await miniflare.ready).origin}`);
await process.stdin.toArray();
await miniflare.dispose();
process.exit();
