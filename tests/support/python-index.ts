import { createHash } from "node:crypto";
import { execaSync } from "execa";
import { listen } from "./loopback.ts";

const ZIP = `
import io, json, sys, zipfile
out = io.BytesIO()
with zipfile.ZipFile(out, "w") as wheel:
    for path, text in json.load(sys.stdin).items():
        wheel.writestr(zipfile.ZipInfo(path), text)
sys.stdout.buffer.write(out.getvalue())`;

/** A wheel whose one module is also a program with the project's name. */
function wheelOf(name, version, { source, requires, python, tag }) {
  const module = name.replaceAll("-", "_");
  const info = `${module}-${version}.dist-info`;
  const needs = [...(python ? [`Requires-Python: ${python}`] : []), ...requires.map((one) => `Requires-Dist: ${one}`)];
  const files = {
    [`${module}.py`]: source,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${needs.map((line) => `${line}\n`).join("")}`,
    [`${info}/WHEEL`]: `Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: ${tag}\n`,
    [`${info}/entry_points.txt`]: `[console_scripts]\n${name} = ${module}:main\n`,
    [`${info}/RECORD`]: "",
  };
  return execaSync("python3", ["-c", ZIP], {
    input: JSON.stringify(files),
    encoding: "buffer",
    stripFinalNewline: false,
  }).stdout;
}

const link = ({ filename, url, hashes, yanked }) =>
  `<a href="${url}#sha256=${hashes.sha256}"${yanked ? ` data-yanked="${yanked.replaceAll('"', "&quot;")}"` : ""}>${filename}</a>`;

/** A loopback index that the real uv installs from. A `plain` one serves only HTML pages, with no dates or metadata. */
export async function startPythonIndex({ plain = false } = {}) {
  let releases = [];
  const server = await listen((request, response) => {
    const [, api, name, version] = request.url.split("/");
    const files = releases.filter((release) => release.name === name);
    const send = (type, body) => response.writeHead(200, { "content-type": type }).end(body);
    const listed = files.map(({ file }) => file);
    if (files.length === 0 || (plain && api === "pypi")) response.writeHead(404).end();
    else if (api === "files") send("application/zip", files.find(({ file }) => file.filename === version).bytes);
    else if (api === "pypi") send("application/json", JSON.stringify(files.find((one) => one.version === version)));
    else if (plain) send("text/html", listed.map(link).join("\n"));
    else
      send(
        "application/vnd.pypi.simple.v1+json",
        JSON.stringify({ meta: { "api-version": "1.1" }, name, files: listed }),
      );
  });

  return {
    ...server,
    env: { UV_DEFAULT_INDEX: `${server.url}/simple`, UV_PYTHON_DOWNLOADS: "never" },
    /** With `source`, the wheel can be installed. Gives its digest. */
    publish(name, version, options = {}) {
      const { source = "", time = "2020-01-01T00:00:00Z", yanked = "", sdist = false, info = {} } = options;
      const { requires = [], python, tag = "py3-none-any" } = options;
      const bytes = source ? wheelOf(name, version, { source, requires, python, tag }) : Buffer.from(name + version);
      const filename = `${name.replaceAll("-", "_")}-${version}${sdist ? ".tar.gz" : `-${tag}.whl`}`;
      const hashes = { sha256: createHash("sha256").update(bytes).digest("hex") };
      const file = {
        filename,
        url: `/files/${name}/${filename}`,
        hashes,
        "upload-time": time,
        yanked: yanked || false,
        "requires-python": python,
      };
      releases.push({ name, version, info, file, bytes });
      return `sha256:${hashes.sha256}`;
    },
    remove(name, version) {
      releases = releases.filter((release) => release.name !== name || release.version !== version);
    },
  };
}

/** A server with the one tool `echo`, as a wheel's `source`. */
export const PYTHON_SERVER = `
import json, sys
def main():
    for line in sys.stdin:
        request = json.loads(line)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "py", "version": "1"}}
        result = hello if request["method"] == "initialize" else {"tools": [{"name": "echo", "inputSchema": {"type": "object"}}]}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
`;
