/** A service gave no usable answer. That says nothing about what it was asked for. */
export class UnreachableError extends Error {}

export class PrivateAddressError extends UnreachableError {
  readonly host: string;

  constructor(host: string) {
    super(`${host} is a loopback, private or link-local address that "private_hosts" does not name`);
    this.host = host;
  }
}

/** `fetch` and its callers wrap what went wrong. This is the innermost cause. */
export const rootCause = (failure: unknown): unknown =>
  failure instanceof Error && failure.cause ? rootCause(failure.cause) : failure;

export interface Unavailable {
  status: "unavailable";
  reason: string;
}

/** Returns an outage as a value. Any other failure is a bug, and is thrown. */
export async function orUnavailable<T>(work: () => Promise<T>): Promise<T | Unavailable> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof UnreachableError) return { status: "unavailable", reason: cause.message };
    throw cause;
  }
}
