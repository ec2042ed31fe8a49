const SHORTHANDS: Record<string, string> = { github: "github.com", gitlab: "gitlab.com", bitbucket: "bitbucket.org" };

/** The web address for any way of writing a repository: `git+ssh://…`, `git@host:a/b.git`, `github:a/b`, `a/b`. */
export function repositoryAddress(written: string | undefined): string | undefined {
  const address = (written ?? "")
    .trim()
    .replace(/^(?:(github|gitlab|bitbucket):)?(?=[\w-]+\/[\w.-]+(#|$))/, (_, host = "github") => `${SHORTHANDS[host]}/`)
    .replace(/^(?:git\+)?ssh:\/\/(?:[\w.-]+@)?([\w.-]+)(?::\d+\/|[:/])|^[\w.-]+@([\w.-]+):/, "https://$1$2/")
    .replace(/^(?:git\+https?|git):\/\/|^(?=[\w-]+(\.[\w-]+)+\/)/, "https://");
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/(\.git)?(?<!\/)\/*$/, "");
}

/** The same for every page of one repository, such as a folder of a monorepo. */
export function repositoryIdentity(written: string): string | undefined {
  return repositoryAddress(written)
    ?.toLowerCase()
    .replace(/^https?:\/\/(www\.)?/, "")
    .replace(/^((?:github\.com|bitbucket\.org)\/[^/]+\/[^/]+)\/.*|\/-\/.*/, "$1");
}

/** The account that holds a repository on GitHub, as it is written there. */
export const githubOwner = (written: string | undefined): string | undefined =>
  /^https?:\/\/(?:www\.)?github\.com\/([\w-]+)\/[^/]/i.exec(repositoryAddress(written) ?? "")?.[1];
