import { ownsRepository } from "../../ecosystems/ownership.ts";
import { warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { isUnclaimed } from "../../manifest/unclaimed.ts";
import type { EntryRule, Facts, ReadableEntry } from "../facts.ts";
import { githubPublisher } from "../intake/evidence.ts";

export const WAIT = "Say in the pull request why, and wait for a maintainer.";

/** GitHub's logins ignore case. */
const isSameLogin = (a: string | undefined, b: string | undefined): boolean =>
  !!a && a.toLowerCase() === b?.toLowerCase();

/** A login can be given up and taken by someone else, so the account's id decides wherever both sides are known. */
function isMaintainer({ before, maintainerAccount: account }: ReadableEntry, { change }: Facts): boolean {
  const login = before?.manifest.maintainer.github;
  const hasIds = change.authorId !== undefined && account && isSameLogin(account.github, login);
  return hasIds ? account.github_id === change.authorId : isSameLogin(change.author, login);
}

/** Whether the author makes themselves the maintainer of an entry that intake made. */
export const isClaim = ({ before, after }: ReadableEntry, { change }: Facts): boolean =>
  !!before &&
  isUnclaimed(before.manifest) &&
  !isUnclaimed(after.manifest) &&
  isSameLogin(change.author, after.manifest.maintainer.github);

/** The evidence is read from the base branch, since the change itself could name any repository. */
export const claimIsChecked: EntryRule = (entry, facts) => {
  const { author } = facts.change;
  if (!author || !entry.before || !isClaim(entry, facts)) return [];
  const { origin, repository } = entry.before.manifest;
  const isPublisher = isSameLogin(author, githubPublisher(origin?.name ?? ""));
  const ownsIt = ownsRepository(author, repository);
  const evidence = `${isPublisher ? "owns" : "does not own"} the namespace of ${quoted(origin?.name)}, and ${ownsIt ? "owns" : "does not own"} the repository`;
  return [
    warning("REVIEW_CLAIM", {
      at: ["maintainer"],
      what: `${quoted(author)} claims ${quoted(entry.name)}. That account ${evidence}`,
      why: "Whoever maintains an entry can change it with less review, and intake then leaves it alone.",
      fix:
        isPublisher || ownsIt
          ? "Nothing: wait for a maintainer."
          : "Link to something that only the server's owner can write, such as a commit that names this pull request.",
    }),
  ];
};

export const authorIsMaintainer: EntryRule = (entry, facts) => {
  const { name, wasListed, before } = entry;
  if (!wasListed || isMaintainer(entry, facts) || isClaim(entry, facts)) return [];
  const { author } = facts.change;
  const maintainer = before?.manifest.maintainer.github;
  const unnamed = before ? "has no maintainer with a GitHub login" : "has no valid manifest on the base branch";
  const owner = maintainer ? `is maintained by ${quoted(maintainer)}` : unnamed;
  return [
    warning("REVIEW_NOT_THE_MAINTAINER", {
      at: ["maintainer"],
      what: isSameLogin(author, maintainer)
        ? `The login ${quoted(author)} now belongs to another account than the one that maintains ${quoted(name)}`
        : `${quoted(name)} ${owner}, and the author ${author ? `is ${quoted(author)}` : "is not known"}`,
      why: "Only its maintainer on the base branch may change an entry without extra review.",
      fix: author ? WAIT : "Add --author with your GitHub login.",
    }),
  ];
};
