import "../build.ts";
