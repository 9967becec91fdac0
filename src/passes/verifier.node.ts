import { verify, verifyProperties } from "../ir/verify.js";

/** Verifying after every pass doubles the time to compile, so only tests and bug hunts do. */
export const verifier = globalThis.process?.env.HEDDLE_VERIFY
  ? { verify, verifyProperties }
  : undefined;
