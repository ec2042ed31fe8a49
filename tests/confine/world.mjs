// Runs in a network namespace that has only loopback, and plays every host that the tests name. It ends with its stdin.
import { once } from "node:events";
import { createServer as httpServer } from "node:http";
import { connect, createServer } from "node:net";

const [folder] = process.argv.slice(2);
const web = () => httpServer((request, response) => response.end(`hello from ${request.headers.host}`));
const echo = () =>
  createServer({ allowHalfOpen: true }, (socket) =>
    socket
      .on("error", () => {})
      .on("end", () => socket.end("pong"))
      .resume(),
  );

/** Only this proxy knows the names under .outside.test. */
const proxy = httpServer().on("connect", ({ url, headers }, socket) => {
  const isKnown = /\.outside\.test:/.test(url) && headers["proxy-authorization"] === `Basic ${btoa("me:p@ss")}`;
  if (!isKnown) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  socket.pipe(connect({ port: Number(url.split(":")[1]), allowHalfOpen: true })).pipe(socket);
});

const servers = [
  ...[80, 8081].map((port) => web().listen(port)),
  ...[5432, 6379].map((port) => echo().listen(port)),
  ...[`${folder}/bus`, "\0bus"].map((path) => echo().listen(path)),
  proxy.listen(3128),
];
await Promise.all(servers.map((server) => server.listening || once(server, "listening")));
console.log("ready");
process.stdin.on("end", () => process.exit()).resume();
