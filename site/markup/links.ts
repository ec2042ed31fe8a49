import { sitePaths } from "../../src/catalog/site/paths.ts";

/** A path of the site, under its base. */
export const href = (path = ""): string => import.meta.env.BASE_URL + path;

/** The full address of a path of the site. */
export const absolute = (path = ""): string => new URL(href(path), import.meta.env.SITE).href;

/** An id that needs no escaping in an address, and that differs for each name. */
export const toolAnchor = (name: string): string =>
  `tool-${name.replace(/[^\w.-]/gu, (character) => `~${character.codePointAt(0)?.toString(16)}~`)}`;

/** The page that sets these servers side by side. */
export const compareLink = (names: string[]): string =>
  `${href(sitePaths.compare)}${names.length > 0 ? `?servers=${names.map(encodeURIComponent).join(",")}` : ""}`;
