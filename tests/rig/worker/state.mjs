// What the rig remembers inside workerd, and the life of one invocation.
import { AsyncLocalStorage } from "node:async_hooks";

export const current = new AsyncLocalStorage();
export const running = new Set();
export const state = {};

let serial = 0;
export const nextId = () => ++serial;
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const log = (...words) => state.logs.push(words.join(" "));

export function forget() {
  Object.assign(state, { vars: {}, dead: false, latency: 0, faults: {}, messages: new Map() });
  Object.assign(state, { invocations: [], calls: [], logs: [] });
}

export class Killed extends Error {}

export class Invocation {
  id = nextId();
  killed = null;
  background = [];
  #storing = new Set();

  constructor(event) {
    this.record = { id: this.id, event, outcome: "running" };
    state.invocations.push(this.record);
  }

  // Runs the handler, then `finish` with its error if any. Once that is over, workerd drops the request's timers and
  // connections, and nothing is left that could resume a killed handler.
  async run(handler, ctx, finish = () => {}) {
    running.add(this);
    const started = Date.now();
    const death = new Promise((_, reject) => (this.die = reject));
    // Without a timer, workerd would take a killed invocation for one that hangs.
    const pulse = setInterval(() => {}, 1000);
    const end = async (error) => {
      while (!error && this.background.length) await Promise.race([death, this.background.pop()]).catch(log);
      await Promise.allSettled(this.#storing);
      if (error && !this.killed) log(error.message);
      this.record.outcome = this.killed ? "killed" : error ? "exception" : "ok";
      this.record.milliseconds = Date.now() - started;
      finish(error);
      clearInterval(pulse);
      running.delete(this);
    };
    try {
      const result = await Promise.race([death, current.run(this, handler)]);
      ctx.waitUntil(end());
      return result;
    } catch (error) {
      await end(error);
      throw error;
    }
  }

  kill(how) {
    this.killed = how;
    this.die(new Killed("The Worker was killed."));
  }

  // One call to the outside. A killed invocation neither starts one nor hears how one ended.
  async call(record, act) {
    if (state.latency && record.kind !== "fetch") await pause(state.latency);
    if (!this.killed) {
      state.calls.push(Object.assign(record, { invocation: this.id }));
      const acting = act(record);
      if (record.kind !== "fetch") this.#storing.add(acting);
      await acting.catch((error) => (record.error = error.message));
      this.#storing.delete(acting);
      if (!this.killed) return acting;
    }
    return new Promise(() => {});
  }
}
