/** JSON for a `<script>`, or for a file that a host serves as `text/html`, where a `<` would make a stranger's text live. */
export const inertJson = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");
