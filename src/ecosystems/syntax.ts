/** A day, or a time in UTC. */
export const DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?Z)?$/;

/** npm and uv take a name with one of these endings for a local file. */
export const ARCHIVE = /\.(?:tgz|tar|tar\.\w+|whl|zip)$/i;
