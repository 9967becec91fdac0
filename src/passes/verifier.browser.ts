/** Bundlers take this in place of `verifier.node.ts`: see "browser" in package.json. */

/** A browser has no `HEDDLE_VERIFY`, so it need not fetch the verifier. */
export const verifier = undefined;
