import type { NodeAdapter } from "./node-adapter.ts";
import { npm } from "./npm/adapter.node.ts";
import { oci } from "./oci/adapter.node.ts";
import type { Ecosystem } from "./package-spec.ts";
import { pypi } from "./pypi/adapter.node.ts";

export const NODE_ADAPTERS: Record<Ecosystem, NodeAdapter> = { npm, pip: pypi, docker: oci };
