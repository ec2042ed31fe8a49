import { mkdirSync, realpathSync } from "node:fs";
import { UnreachableError } from "../packages/unreachable.ts";
import { pullImage } from "./image.ts";
import { installNpm } from "./install-npm.ts";
import { installPypi } from "./install-pypi.ts";
import type { Installed, InstallRequest } from "./installed.ts";
import { unavailable } from "./installer.ts";

const INSTALLERS = { npm: installNpm, pip: installPypi, docker: pullImage };

/**
 * Installs one release with its dependencies as of a date, and checks its digest before any of its code runs.
 * Throws a `FindingError`. `directManifest` gives the launch of what it installed.
 */
export async function installPackage(request: InstallRequest): Promise<Installed> {
  const { spec } = request.command;
  mkdirSync(request.folder, { recursive: true });
  const pin = { ...request.pin, version: request.pin.version ?? spec.version };
  return INSTALLERS[spec.ecosystem]({ ...request, pin, folder: realpathSync(request.folder) }).catch((cause) => {
    throw cause instanceof UnreachableError ? unavailable(cause.message) : cause;
  });
}
