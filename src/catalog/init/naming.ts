import { toKebabCase } from "../../manifest/names.ts";

const FILLER = /^(mcp|server|modelcontextprotocol)$/;

const plainName = (text: string): string =>
  toKebabCase(text.toLowerCase())
    .split("-")
    .filter((word) => !FILLER.test(word))
    .join("-");

/** `@acme/weather-mcp-server` gives `weather`. If only filler words are left, as in `@acme/mcp`, the scope is used. */
export function entryNameOf(packageName: string): string {
  const [own = "", maker = ""] = packageName.split("/").reverse();
  return plainName(own) || plainName(maker.replace(/^.*\./, "")) || toKebabCase(packageName);
}

export const displayNameOf = (name: string): string =>
  name.replaceAll("-", " ").replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

export const variableName = (words: string): string => toKebabCase(words).replaceAll("-", "_").toUpperCase();
