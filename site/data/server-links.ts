import { layout } from "../../src/formats/layout.ts";
import { repositoryUrl } from "../../src/formats/settings.ts";
import { settings } from "./catalog.ts";

const repository = repositoryUrl(settings);

/** Where a file or a folder of the registry is read on GitHub. */
export const registryUrl = (path: string): string => `${repository}/blob/${settings.branch}/${path}`;

export const editUrl = (name: string): string => `${repository}/edit/${settings.branch}/${layout.manifest(name)}`;

export const reportUrl = (name: string): string =>
  `${repository}/issues/new?${new URLSearchParams({ title: `Problem with ${name}` })}`;
