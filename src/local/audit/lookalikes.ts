import { packageOfEntry, remoteUrlsOf } from "../../clients/recognize.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { glanceOf, isOneSlipApart } from "../../manifest/names.ts";
import type { AuditedServer } from "./server.ts";

export interface Lookalike {
  /** The listed package or host. */
  name: string;
  entry: IndexEntry;
}

interface Name {
  text: string;
  /** An npm scope or an image's namespace, which only its owner can publish under. */
  owner: string;
  base: string;
  /** The same for names that differ in separators, or in letters such as `l` and `1`. */
  glance: string;
}

function nameOf(given: string): Name {
  const text = given.toLowerCase();
  const slash = text.lastIndexOf("/") + 1;
  return {
    text,
    owner: text.slice(0, slash),
    base: text.slice(slash),
    glance: glanceOf(text.replace(/[^a-z0-9]/g, "")),
  };
}

/** Many owners have a package of such a name. */
const GENERIC = /^(mcp|server|cli|[-_])+$/;

function looksLike(name: Name, listed: Name): boolean {
  if (name.owner && name.owner === listed.owner) return false;
  if (name.glance === listed.glance || isOneSlipApart(name.text, listed.text)) return true;
  return listed.owner !== "" && name.base === listed.base && !GENERIC.test(name.base);
}

/** The last two labels, since whoever owns those owns every host under them. */
const domainOf = (host: string): string => host.replace(/:\d+$/, "").split(".").slice(-2).join(".");

const hostsOf = (entry: IndexEntry): string[] =>
  remoteUrlsOf(entry).flatMap((url) => /^https:\/\/([^/?#]+)/.exec(url)?.[1] ?? []);

/** Makes the function that gives the listed package or host for which an unlisted one could be mistaken. */
export function lookalikeFinder(entries: IndexEntry[]): (server: AuditedServer) => Lookalike | undefined {
  let packages: (Lookalike & { parts: Name })[] | undefined;
  let hosts: (Lookalike & { parts: Name })[] | undefined;
  return ({ entry: listed, host, package: spec }) => {
    if (listed) return undefined;
    if (host) {
      hosts ??= entries.flatMap((entry) =>
        hostsOf(entry).map((name) => ({ name, entry, parts: nameOf(domainOf(name)) })),
      );
      const domain = nameOf(domainOf(host));
      if (hosts.some(({ parts }) => parts.text === domain.text)) return undefined;
      return hosts.find(({ parts }) => looksLike(domain, parts));
    }
    if (!spec) return undefined;
    packages ??= entries.flatMap((entry) => {
      const name = packageOfEntry(entry)?.name;
      return name ? { name, entry, parts: nameOf(name) } : [];
    });
    const name = nameOf(spec.name);
    return packages.find(({ parts }) => looksLike(name, parts));
  };
}
