// A file of its own, so that a command that meets no skill loads neither.
export { default as matter } from "gray-matter";
export * as yaml from "js-yaml";
