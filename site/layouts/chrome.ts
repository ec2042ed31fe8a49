// The header and the footer are the same on thousands of pages, so each form of them is rendered once.
import { html } from "hono/html";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { layout } from "../../src/formats/layout.ts";
import { repositoryUrl } from "../../src/formats/settings.ts";
import { settings } from "../data/catalog.ts";
import { href } from "../markup/links.ts";

const NAVIGATION = {
  Browse: sitePaths.browse,
  Stack: sitePaths.stack,
  Skills: sitePaths.skills,
  Status: sitePaths.status,
  Docs: sitePaths.docs,
  Submit: sitePaths.submit,
};

const FOOTER_LINKS = {
  "Get the command": href(sitePaths.getCommand),
  Categories: href(sitePaths.categories),
  API: href(sitePaths.doc("api")),
  Index: href(layout.index),
  Feed: href(sitePaths.feed),
  "llms.txt": href(sitePaths.llms),
  Source: repositoryUrl(settings),
};

const brand = html`<a class="brand" href="${href()}"><img src="${href("favicon.svg")}" alt="" width="28" height="28">${settings.title}</a>`;

const searchForm = html`<form class="field needs-js" role="search" action="${href(sitePaths.browse)}">\
<input type="search" name="q" aria-label="Search servers and tools" placeholder="Search servers and tools" autocomplete="off" data-shortcut>\
<kbd aria-hidden="true">/</kbd></form>`;

const headers = new Map<string, string>();

export function header(section: string | undefined, pageHasSearch = false): string {
  const key = `${section} ${pageHasSearch}`;
  const rendered = headers.get(key) ?? renderHeader(section, pageHasSearch);
  headers.set(key, rendered);
  return rendered;
}

function renderHeader(section: string | undefined, pageHasSearch: boolean): string {
  const links = Object.entries(NAVIGATION).map(
    ([label, path]) => html`<a href="${href(path)}"${path === section && html` aria-current="true"`}>${label}</a>`,
  );
  return String(html`<header class="top"><a class="skip" href="#content">Skip to content</a><div class="wrap">\
${brand}${!pageHasSearch && searchForm}<nav aria-label="Main">${links}</nav>\
<theme-switch class="needs-js"><button type="button" aria-label="Dark theme"></button></theme-switch></div></header>`);
}

export const footer = String(html`<footer class="bottom"><div class="wrap">\
<p>${brand}What is listed starts, and what you run is what was checked.</p>\
<nav aria-label="More">${Object.entries(FOOTER_LINKS).map(([label, url]) => html`<a href="${url}">${label}</a>`)}</nav></div></footer>`);
