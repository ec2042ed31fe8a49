/**
 * JSON with `<` escaped, for a `<script>` or a file that is served as `text/html`, where untrusted text could become
 * markup.
 */
export const inertJson = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");
