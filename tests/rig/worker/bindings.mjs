// Miniflare's own bindings, behind a layer that counts calls and injects faults.
import { current, nextId, state } from "./state.mjs";

// Keeps the original's class, since the Python SDK chooses its conversions by that.
export function overlay(original, overrides) {
  return new Proxy(overrides, {
    has: (_, key) => key in original,
    getPrototypeOf: () => Object.getPrototypeOf(original),
    get(_, key) {
      if (Object.hasOwn(overrides, key)) return overrides[key];
      const value = original[key];
      return typeof value === "function" && key !== "constructor" ? value.bind(original) : value;
    },
  });
}

function fault(name, text = "") {
  const found = state.faults[name];
  if (!found || found.times <= 0 || !text.includes(found.match ?? "")) return null;
  found.times--;
  return found;
}

function database(original, invocation) {
  const query = (sql, act) =>
    invocation.call({ kind: "d1", sql, rows_read: 0, rows_written: 0 }, async (record) => {
      const failure = fault("d1", sql.join("\n"));
      const result = failure && !failure.committed ? null : await act();
      for (const each of [result].flat()) {
        record.rows_read += each?.meta?.rows_read ?? 0;
        record.rows_written += each?.meta?.rows_written ?? 0;
      }
      if (failure) throw new Error("D1_ERROR: Network connection lost.");
      return result;
    });
  const statement = (real, sql) => {
    const ways = ["run", "all", "first", "raw"].map((way) => [way, (...args) => query([sql], () => real[way](...args))]);
    return overlay(real, { ...Object.fromEntries(ways), real, sql, bind: (...args) => statement(real.bind(...args), sql) });
  };
  return overlay(original, {
    prepare: (sql) => statement(original.prepare(sql), sql),
    exec: (sql) => query([sql], () => original.exec(sql)),
    batch: (list) => query(list.map(({ sql }) => sql), () => original.batch(list.map(({ real }) => real))),
  });
}

// Each body travels with a number, by which the rig knows what is still queued and what is from an earlier test.
export async function enqueue(producer, queue, messages) {
  const wrapped = messages.map(({ body, contentType = "json", delaySeconds }) => {
    const id = nextId();
    state.messages.set(id, { queue, body, due: Date.now() + 1000 * (delaySeconds ?? 0) });
    return { body: { id, body }, contentType: contentType === "json" ? "json" : "v8", delaySeconds };
  });
  try {
    return await producer.sendBatch(wrapped);
  } catch (error) {
    for (const { body } of wrapped) state.messages.delete(body.id);
    throw error;
  }
}

function producer(original, queue, invocation) {
  const send = (messages) =>
    invocation.call({ kind: "send", queue, messages }, async (record) => {
      if (fault("fail_sends")) throw new Error("Queue send failed: Internal Server Error (15000)");
      record.dropped = Boolean(fault("drop_sends"));
      if (!record.dropped) return enqueue(original, queue, messages);
    });
  return overlay(original, {
    send: (body, options) => send([{ body, ...options }]),
    sendBatch: (messages, options) => send(Array.from(messages, (message) => ({ ...options, ...message }))),
  });
}

export const queueOf = (settings) => settings.queueName ?? settings;

export function environment(env, invocation) {
  const { vars, d1Databases, queueProducers } = env.RIG;
  const seen = { ...vars, ...state.vars };
  for (const name in d1Databases) seen[name] = database(env[name], invocation);
  for (const name in queueProducers) seen[name] = producer(env[name], queueOf(queueProducers[name]), invocation);
  return seen;
}

export function context(ctx, invocation) {
  // Pyodide frees an argument's proxy when the call returns, so keep a copy.
  const waitUntil = (work) => void invocation.background.push(Promise.resolve(work.copy?.() ?? work));
  return overlay(ctx, { waitUntil });
}

export function watchFetch() {
  const { fetch } = globalThis;
  globalThis.fetch = (resource, options) => {
    const url = resource.url ?? String(resource);
    const method = options?.method ?? resource.method ?? "GET";
    return current.getStore().call({ kind: "fetch", method, url }, async (record) => {
      if (!["127.0.0.1", "localhost"].includes(new URL(url).hostname)) throw new Error("Tests stay on loopback.");
      const reply = await fetch(resource, options);
      record.status = reply.status;
      return reply;
    });
  };
}
