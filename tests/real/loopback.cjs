// Loaded before a Node server, to keep it on loopback. Settings alone do not: Ghost fetches the images and links in
// a post, and the PDS listens on every interface.
const dns = require("node:dns");
const net = require("node:net");

const LOOPBACK = "127.0.0.1";
const isLocal = (host) => [undefined, "localhost", LOOPBACK, "::1"].includes(host);
const unknown = (host) => Object.assign(new Error(`${host} is not on loopback`), { code: "ENOTFOUND" });

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === "object" ? first.host : typeof second === "string" ? second : undefined;
  if (isLocal(host)) return connect.apply(this, args);
  this.connecting = true;
  setImmediate(() => this.destroy(unknown(host)));
  return this;
};

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (first, ...rest) {
  const options = typeof first === "object" ? first : { port: first };
  return listen.call(this, { ...options, host: LOOPBACK }, ...rest.filter((arg) => typeof arg === "function"));
};

const isQuery = (name) => /^(lookup|resolve)/.test(name);
const refusals = [
  [[dns, dns.Resolver.prototype], (host, args) => void setImmediate(args.at(-1), unknown(host))],
  [[dns.promises, dns.promises.Resolver.prototype], (host) => Promise.reject(unknown(host))],
];
for (const [owners, refuse] of refusals) {
  for (const owner of owners) {
    for (const name of Object.getOwnPropertyNames(owner).filter(isQuery)) {
      const ask = owner[name];
      owner[name] = (host, ...args) => (name === "lookup" && isLocal(host) ? ask(host, ...args) : refuse(host, args));
      for (const symbol of Object.getOwnPropertySymbols(ask)) owner[name][symbol] = ask[symbol]; // For promisify.
    }
  }
}
require("node:module").syncBuiltinESMExports();
