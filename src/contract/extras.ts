/** The lists that a server can have besides its tools. */
export const EXTRA_LISTS = ["prompts", "resources", "resource_templates"] as const;
export const ALL_LISTS = ["tools", ...EXTRA_LISTS] as const;

export type ExtraList = (typeof EXTRA_LISTS)[number];
export type AnyList = (typeof ALL_LISTS)[number];
