// Runs inside workerd: hands each event to the Python Worker, and takes the rig's orders under /__rig/.
import { context, enqueue, environment, overlay, queueOf, watchFetch } from "./bindings.mjs";
import { boot } from "./boot.mjs";
import { Invocation, forget, log, pause, running, state } from "./state.mjs";

let python;

function invoke(event, argument, env, ctx, finish) {
  const invocation = new Invocation(event);
  const handler = async () => python.inside.start(event, argument, environment(env, invocation), context(ctx, invocation));
  return invocation.run(handler, ctx, (error) => finish?.(error, invocation));
}

async function kill(redeliver) {
  state.dead = true;
  for (const invocation of running) invocation.kill({ redeliver });
  while (running.size) await pause(1);
  python.inside.forget_modules();
}

const ledger = (env) => env[Object.keys(env.RIG.d1Databases)[0]];

async function emptyDatabase(db) {
  const ours = "type IN ('table', 'view') AND name NOT GLOB '_cf_*' AND name NOT GLOB 'sqlite_*'";
  const { results } = await db.prepare(`SELECT type, name FROM sqlite_master WHERE ${ours} ORDER BY rowid DESC`).all();
  const drops = results.map(({ type, name }) => `DROP ${type} IF EXISTS "${name}"`);
  if (drops.length) await db.batch(["PRAGMA defer_foreign_keys = on", ...drops].map((sql) => db.prepare(sql)));
}

const orders = {
  async boot(_, env) {
    forget();
    watchFetch();
    python = await boot(env, log);
    for (const level of ["debug", "log", "info", "warn", "error"]) console[level] = log;
  },
  async reset(_, env) {
    await kill(false);
    forget();
    python.inside.use_bundled_entry();
    await emptyDatabase(ledger(env));
  },
  kill: ({ redeliver }) => kill(redeliver),
  set: (changes) => void Object.assign(state, changes),
  get: ({ name }) => state[name],
  fault: ({ name, ...fault }) => void (state.faults[name] = fault),
  entry: ({ name }) => void python.inside.load_entry(name),
  mount: ({ path, text }) => void python.inside.mount(path, text),
  memory: () => python.memory(),
  queued: () => [...state.messages.values()].map(({ due, ...rest }) => ({ ...rest, delay: (due - Date.now()) / 1000 })),
  python: async (sent, env, ctx) => JSON.parse(await invoke("python", JSON.stringify(sent), env, ctx)),
  async cron({ cron }, env) {
    return state.dead ? "dead" : (await env.SELF.scheduled({ cron })).outcome;
  },
  async send({ body, dead_letter, delay }, env) {
    const producers = Object.entries(env.RIG.queueProducers);
    const [name, settings] = producers.find(([, settings]) => queueOf(settings).endsWith("-dlq") === dead_letter);
    await enqueue(env[name], queueOf(settings), [{ body, delaySeconds: delay }]);
  },
  async idle({ within, timeout }) {
    const soon = ({ due }) => due <= Date.now() + 1000 * within;
    for (const end = Date.now() + 1000 * timeout; Date.now() < end; await pause(3))
      if (!running.size && (state.dead || ![...state.messages.values()].some(soon))) return state.invocations.length;
    return null;
  },
  async sql({ statements }, env) {
    const db = ledger(env);
    return db.batch(statements.map(({ sql, params = [] }) => db.prepare(sql).bind(...params)));
  },
};

// Follows what Miniflare's broker does with a message after a delivery.
function track(message, retry, settings) {
  const queued = state.messages.get(message.body.id);
  if (!queued) return;
  if (retry && message.attempts <= settings.maxRetries)
    queued.due = Date.now() + 1000 * (retry.delaySeconds ?? settings.retryDelay ?? 0);
  else if (retry && settings.deadLetterQueue) Object.assign(queued, { queue: settings.deadLetterQueue, due: Date.now() });
  else state.messages.delete(message.body.id);
}

export default {
  async fetch(request, env, ctx) {
    const [, order] = new URL(request.url).pathname.match(/^\/__rig\/(.+)/) ?? [];
    try {
      if (order) return Response.json((await orders[order](await request.json(), env, ctx)) ?? null);
      if (!state.dead) return await invoke("fetch", request, env, ctx);
    } catch (error) {
      return new Response(order ? error.message : "error code: 1101", { status: 500 });
    }
    await request.arrayBuffer();
    return new Response("The Worker is dead.", { status: 503 });
  },

  scheduled: (controller, env, ctx) => invoke("scheduled", controller, env, ctx),

  async queue(batch, env, ctx) {
    const known = () => batch.messages.filter(({ body }) => state.messages.has(body.id));
    while (state.dead && known().length) await pause(5);
    const delivered = known();
    if (!delivered.length) return;

    // The first word on a message stands, and one on the message outranks one on its batch.
    const verdicts = new Map();
    const say = (subject, verdict) => void (verdicts.has(subject) || verdicts.set(subject, verdict));
    const words = (subject) => [() => say(subject, false), (options) => say(subject, { ...options })];
    const messages = delivered.map((message) => {
      const [ack, retry] = words(message);
      return overlay(message, { body: message.body.body, ack, retry });
    });
    const [ackAll, retryAll] = words(batch);

    const { promise: finished, resolve } = Promise.withResolvers();
    const finish = (error, { id, killed }) => {
      for (const message of delivered) {
        // A crash takes the acknowledgements with it.
        const retry = killed ? killed.redeliver && {} : (verdicts.get(message) ?? verdicts.get(batch) ?? (error && {}));
        const { body, attempts } = message;
        state.calls.push({ kind: retry ? "retry" : "ack", invocation: id, queue: batch.queue, body: body.body, attempts, ...retry });
        if (retry) message.retry(retry);
        track(message, retry, env.RIG.queueConsumers[batch.queue]);
      }
      resolve();
    };
    await invoke("queue", overlay(batch, { messages, ackAll, retryAll }), env, ctx, finish).catch(() => {});
    await finished;
  },
};
