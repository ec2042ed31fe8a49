// Downloads the packages of a lock, checks their digests and unpacks them. No code of a package runs here.
import { runFetchJob } from "./fetch-packages.node.ts";

runFetchJob();
