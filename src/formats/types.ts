import type { Health, Manifest, ToolChange, TransportChoice } from "./generated/types.ts";

export type * from "./generated/types.ts";

export type Transport = TransportChoice["default"];
export type HealthState = Health["state"];
export type Bump = ToolChange["bump"];
export type OperatingSystem = NonNullable<Manifest["supported_os"]>[number];
export type Role = NonNullable<Manifest["suggested_for"]>[number];
