import publicSettings from "../../registry/settings.json";
import type { Settings } from "./types.ts";

export type RegistrySettings = Required<Omit<Settings, "$schema">>;

/** The settings of the registry that this package comes from. A private registry overrides any of them. */
export const defaultSettings: RegistrySettings = publicSettings;

export const repositoryUrl = ({ repository }: RegistrySettings): string => `https://github.com/${repository}`;

/** The address from which a program fetches a committed file. */
export const rawFileUrl = ({ repository, branch }: RegistrySettings, path: string): string =>
  `https://raw.githubusercontent.com/${repository}/${branch}/${path}`;

export const schemaUrl = (format: string): string => rawFileUrl(defaultSettings, `schema/${format}.schema.json`);
