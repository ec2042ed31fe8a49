// A host has one page for every missing address. Under the docs, it searches the docs and not the catalog.
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { href } from "../markup/links.ts";
import "./docs-search.ts";
import { part } from "./dom.ts";

if (location.pathname.startsWith(href(sitePaths.docs))) {
  part(document, "catalog-search").replaceWith(part<HTMLTemplateElement>(document, "#missing-doc").content);
}
