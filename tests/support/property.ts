import fc from "fast-check";
import { expect } from "vitest";

/**
 * `fc.assert`, which also fails when too few runs reach an `expect`: a property that always returns early proves nothing.
 * `reachedShare` is for a property that holds only for some inputs.
 */
export function assertProperty(property, { reachedShare = 1, ...parameters } = {}) {
  let [runs, reached, callsBefore] = [0, 0, 0];
  property.beforeEach(() => {
    callsBefore = expect.getState().assertionCalls;
  });
  property.afterEach(() => {
    runs++;
    if (expect.getState().assertionCalls > callsBefore) reached++;
  });
  const checkReached = () =>
    expect(reached / runs, "the share of runs that reached an assertion").toBeGreaterThanOrEqual(reachedShare);
  const finished = fc.assert(property, parameters);
  return finished ? finished.then(checkReached) : checkReached();
}
