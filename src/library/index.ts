/** The library's public names. */
export { releaseScratch } from "./common/scratch.js";
