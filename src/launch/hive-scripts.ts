/*
 * Two programs that the index publishes for `node -e`, since a user of Hive has nothing of ours installed.
 * They are text, not compiled functions, so that every build publishes the same bytes.
 */

/** Hive throws a server's stderr away, so the reason is also the answer to its first request. */
const REFUSE = `
  function refuse(message) {
    console.error(message);
    process.exitCode = 1;
    setTimeout(process.exit, 1000);
    require('readline').createInterface(process.stdin).on('close', process.exit).once('line', (line) => {
      const error = { code: -32000, message };
      process.stdout.write(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, error }) + '\\n', () => process.exit());
    });
  }`;

/**
 * Takes a `LaunchPlan` as JSON. On Windows npx is a batch file, which only a shell starts, so Node runs npx's own
 * script instead. npm would copy the arguments, and any secret among them, into a log file, so it gets no log folder.
 */
const LAUNCH = `
  const plan = JSON.parse(process.argv[1]), env = { ...process.env };
  function setValue(name, { required, preset, isPath }) {
    let value = process.env[name] || preset;
    if (!value && required) throw Error(name + ' is not set. Run: hive mcp config ' + plan.name + ' --set ' + name + '=VALUE');
    if (value && isPath) value = path.resolve(value.replace(/^~(?=$|[\\\\/])/, () => os.homedir()));
    if (value) env[name] = value; else delete env[name];
  }
  function fill(parts, form) {
    if (parts.some((part, i) => i % 2 && !env[part])) return undefined;
    const write = (name) => form === 'reference' ? '$' + '{' + name + '}'
      : form === 'url' ? encodeURIComponent(env[name]).replace(/%2F|%3A/g, decodeURIComponent) : env[name];
    return parts.map((part, i) => i % 2 ? write(part) : part).join('');
  }
  function fillArg(arg) {
    if (!arg.parts) return arg;
    const text = fill(arg.parts, arg.form);
    if (text === undefined) return [];
    if (!arg.parts[0] && text[0] === '-') throw Error(arg.parts[1] + ' starts with a dash, so it would be read as an option.');
    return arg.flag ? [arg.flag, text] : text;
  }
  function start() {
    for (const name in plan.values) setValue(name, plan.values[name]);
    let command = plan.command, args = plan.args.flatMap(fillArg);
    const filled = Object.entries(plan.env).map(([name, parts]) => [name, fill(parts)]);
    for (const [name, text] of filled) if (text !== undefined) env[name] = text;
    if (command === 'npx') env.npm_config_logs_dir = os.devNull;
    if (command === 'npx' && process.platform === 'win32') {
      const script = [path.dirname(process.execPath), ...process.env.PATH.split(path.delimiter)]
        .map((folder) => path.join(folder, 'node_modules/npm/bin/npx-cli.js'))
        .find((file) => path.isAbsolute(file) && fs.existsSync(file));
      if (!script) throw Error('npx was not found. Install Node.js with npm.');
      [command, args] = [process.execPath, [script, ...args]];
    }
    const child = child_process.spawn(command, args, { env, stdio: 'inherit', windowsHide: true });
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
    child.on('error', fail).on('exit', (code, signal) => {
      if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
      process.exit(code ?? 1);
    });
  }
  function fail(error) { refuse(plan.name + ' cannot start: ' + error.message); }
  try { start(); } catch (error) { fail(error); }`;

/** A line break does not survive every way of starting a program on Windows. */
const onOneLine = (script: string): string => script.trim().replace(/\n\s*/g, " ");

export const refusalScript = (): string => onOneLine(`${REFUSE} refuse(process.argv[1]);`);

export const launcherScript = (): string => onOneLine(REFUSE + LAUNCH);
