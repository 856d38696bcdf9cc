// Boots npm's Pyodide inside workerd, whose own Python runtime would have to be downloaded.
import * as cloudflareWorkersModule from "cloudflare:workers";
import bundle from "./bundle.zip";
import inside from "./inside.py";
import lockFileContents from "./pyodide-lock.json";
import createPyodideModule from "./pyodide.asm.mjs";
import wasm from "./pyodide.asm.wasm";
import stdlib from "./python_stdlib.zip";

export async function boot({ UNSAFE }, log) {
  // Workers may not compile WebAssembly at run time; Pyodide does, for its trampolines.
  WebAssembly.Module = new Proxy(WebAssembly.Module, { construct: (_, [bytes]) => UNSAFE.newWasmModule(bytes) });
  WebAssembly.compile = async (bytes) => UNSAFE.newWasmModule(bytes);
  WebAssembly.instantiateStreaming = async (_, imports) => ({
    instance: await WebAssembly.instantiate(wasm, imports),
    module: wasm,
  });

  // Pyodide fetches its own files while loading: answer from the modules above.
  const { fetch } = globalThis;
  globalThis.location = new URL("http://pyodide.invalid/");
  globalThis.fetch = async (url) => new Response(String(url).endsWith(".zip") ? stdlib : "");
  const { loadPyodide } = await import("./pyodide.mjs");
  const py = await loadPyodide({ indexURL: "/", createPyodideModule, lockFileContents, stdout: log, stderr: log });
  globalThis.fetch = fetch;

  // The two modules that the SDK expects from the runtime.
  py.registerJsModule("_cloudflare_compat_flags", Cloudflare.compatibilityFlags);
  py.registerJsModule("_pyodide_entrypoint_helper", {
    cloudflareWorkersModule,
    patchWaitUntil() {},
    doAnImport: (name) => import(name),
  });

  py.unpackArchive(new Uint8Array(bundle), "zip", { extractDir: "/app" });
  py.FS.mkdir("/rig");
  py.FS.writeFile("/rig/inside.py", inside);
  // Bytecode is kept so that importing the project afresh for each test is quick.
  py.runPython("import sys; sys.path[:0] = ['/app', '/app/python_modules', '/rig']; sys.dont_write_bytecode = False");
  return { inside: py.pyimport("inside"), memory: () => py._module.HEAP8.length };
}
