import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { listen } from "./loopback.ts";

const REPOSITORY = "example/registry";
const TOKEN = "token-of-the-job";
const BOT = { login: "github-actions[bot]" };
const PAGE_SIZE = 2;

/**
 * A loopback stand-in for the part of GitHub's REST API that the workflows use. Commits, trees and files come from a
 * real bare repository. Pages are tiny, so that every list pages.
 */
export async function startGitHub(origin) {
  const git = (...args) => execFileSync("git", ["-C", origin, ...args], { maxBuffer: 2 ** 28 });
  const text = (...args) =>
    git(...args)
      .toString()
      .trim();
  const state = { issues: [], comments: [], statuses: [], requests: [], faults: [], fileListLimit: 3000 };

  /** Each login's numeric id. Delete one to give the login up, and its next holder gets another id. */
  const accounts = new Map([["example", 1]]);
  let lastId = 1;
  const userOf = (login) => {
    if (!accounts.has(login.toLowerCase())) accounts.set(login.toLowerCase(), ++lastId);
    return { login, id: accounts.get(login.toLowerCase()) };
  };

  const issueOf = (number) => state.issues[number - 1];
  const addIssue = ({ labels = [], ...fields }) => {
    const issue = { number: state.issues.length + 1, state: "open", user: BOT, ...fields };
    state.issues.push({ ...issue, labels: labels.map((name) => ({ name })) });
    return state.issues.at(-1);
  };
  const addComment = (number, body, user = BOT) => {
    state.comments.push({ id: state.comments.length + 1, issue: Number(number), body, user });
    return state.comments.at(-1);
  };
  const sourceOf = ({ login }) =>
    login === BOT.login ? { id: 1, owner: { login: "example" } } : { id: 2, owner: { login } };

  function filesOf({ branch, into }) {
    const fields = text("diff", "--name-status", "-z", "-M", `${into}...${branch}`).split("\0").filter(Boolean);
    const files = [];
    while (fields.length > 0) {
      const previous_filename = fields.shift().startsWith("R") ? fields.shift() : undefined;
      files.push({ previous_filename, filename: fields.shift() });
    }
    return files;
  }

  const asPull = (issue) => ({
    ...issue,
    head: { sha: text("rev-parse", issue.branch), ref: issue.branch, repo: sourceOf(issue.user) },
    base: { ref: issue.into },
    changed_files: filesOf(issue).length,
  });
  const openPull = ({ head, base = "main", ...fields }) =>
    addIssue({ ...fields, pull_request: {}, branch: head, into: base });
  const hasState = (query) => (issue) => ["all", issue.state].includes(query.get("state") ?? "open");
  const update = ([number], body) => Object.assign(issueOf(number), body);

  const routes = {
    "GET /users/(.+)": ([login]) => accounts.has(login) && userOf(login),
    "GET pulls": (_, __, query) =>
      state.issues
        .filter((issue) => issue.pull_request && hasState(query)(issue))
        .filter(({ user, branch }) => [null, `${sourceOf(user).owner.login}:${branch}`].includes(query.get("head")))
        .map(asPull),
    "POST pulls": (_, body) => asPull(openPull(body)),
    "GET pulls/(\\d+)": ([number]) => asPull(issueOf(number)),
    "PATCH pulls/(\\d+)": update,
    "GET pulls/(\\d+)/files": ([number]) => filesOf(issueOf(number)).slice(0, state.fileListLimit),
    "GET git/trees/(\\w+)": ([sha]) => ({
      truncated: false,
      tree: [...text("ls-tree", "-rtlz", sha).matchAll(/(\d+) (\w+) (\w+) +(\S+)\t([^\0]+)/g)].map(
        ([, mode, type, sha, size, path]) => ({ mode, type, sha, size: Number(size) || undefined, path }),
      ),
    }),
    "GET git/blobs/(\\w+)": ([sha]) => ({ content: git("cat-file", "blob", sha).toString("base64") }),
    "POST statuses/(\\w+)": ([sha], body) => ({ id: state.statuses.push({ sha, ...body }) }),
    "GET issues": (_, __, query) =>
      state.issues
        .filter(hasState(query))
        .filter(({ labels }) => labels.some(({ name }) => name === query.get("labels"))),
    "POST issues": (_, body) => addIssue(body),
    "PATCH issues/(\\d+)": update,
    "GET issues/(\\d+)/comments": ([number]) => state.comments.filter(({ issue }) => issue === Number(number)),
    "POST issues/(\\d+)/comments": ([number], { body }) => addComment(number, body),
    "PATCH issues/comments/(\\d+)": ([id], { body }) => Object.assign(state.comments[id - 1], { body }),
    "POST issues/(\\d+)/labels": ([number], { labels }) => ({
      count: issueOf(number).labels.push(...labels.map((name) => ({ name }))),
    }),
    "DELETE issues/(\\d+)/labels/(.+)": ([number, label]) =>
      Object.assign(issueOf(number), { labels: issueOf(number).labels.filter(({ name }) => name !== label) }),
  };

  const server = await listen(async (request, response) => {
    const url = new URL(request.url, server.url);
    const line = `${request.method} ${decodeURIComponent(url.pathname).replace(`/repos/${REPOSITORY}/`, "")}`;
    const send = (status, body, headers = {}) =>
      void response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    state.requests.push(line);
    if (request.headers.authorization !== `token ${TOKEN}`) return send(401, { message: "Bad credentials" });

    const body = ["POST", "PATCH"].includes(request.method) ? await json(request) : undefined;
    if (body?.body?.length > 65_536 || body?.description?.length > 140)
      return send(422, { message: "Validation Failed" });
    const [pattern, route] = Object.entries(routes).find(([pattern]) => new RegExp(`^${pattern}$`).test(line)) ?? [];
    if (!route) return send(404, { message: "Not Found" });
    const answer = () => route(new RegExp(`^${pattern}$`).exec(line).slice(1), body, url.searchParams);

    const fault = state.faults.find(({ match, times }) => times > 0 && match.test(line));
    if (fault) {
      fault.times--;
      if (fault.takesEffect) answer();
      return send(fault.status, { message: fault.message }, fault.headers);
    }
    const result = answer();
    if (result === false) return send(404, { message: "Not Found" });
    if (!Array.isArray(result)) return send(200, result);
    const page = Number(url.searchParams.get("page") ?? 1);
    url.searchParams.set("page", String(page + 1));
    const link = result.length > page * PAGE_SIZE ? { link: `<${url}>; rel="next"` } : {};
    send(200, result.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), link);
  });

  let runs = 0;
  return Object.assign(state, {
    env: { GITHUB_API_URL: server.url, GITHUB_TOKEN: TOKEN, GITHUB_REPOSITORY: REPOSITORY },
    close: server.close,
    accounts,
    addIssue,
    addComment,
    openPull: (branch, login, base = "main") => openPull({ head: branch, base, user: userOf(login) }),
    /** The `workflow_run` of a pull request's check, at its present commit. */
    runOf: (pull) => ({
      id: ++runs,
      run_attempt: 1,
      event: "pull_request",
      path: ".github/workflows/check.yml",
      html_url: `${server.url}/runs/${runs}`,
      head_sha: text("rev-parse", pull.branch),
      head_branch: pull.branch,
      head_repository: sourceOf(pull.user),
    }),
    /** Answers the next requests that match, such as `/^POST issues/`, with a failure. */
    fail: (match, status, more = {}) => state.faults.push({ match, status, times: 1, message: "Failed", ...more }),
  });
}
