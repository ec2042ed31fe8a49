// Runs in the sandbox: starts the server, and joins each connection on descriptor 4 to the address that it listens on.
import { spawn } from "node:child_process";
import { connect, createServer, type Socket } from "node:net";

const [address = "", command = "", ...args] = process.argv.slice(1);

function join(outside: Socket): void {
  const inside = connect(JSON.parse(address));
  const retry = () => outside.destroyed || setTimeout(join, 25, outside);
  inside.once("error", retry).once("connect", () => {
    inside.off("error", retry).on("error", () => outside.destroy());
    outside.on("close", () => inside.destroy());
    outside.pipe(inside).pipe(outside);
  });
}

createServer((outside) => join(outside.on("error", () => {}))).listen({ fd: 4 });

// The server gets the signal too, and the sandbox lasts only as long as this process.
process.on("SIGTERM", () => {});

spawn(command, args, { stdio: "inherit" })
  .on("exit", (code) => process.exit(code ?? 1))
  .on("error", () => {
    console.error(`relay: failed to execute ${command}`);
    process.exit(127);
  });
