/** Stands in for the corpus's worker, and behaves as the module's name says. */
process.on("message", ({ module, check }) => {
  if (check === "spirv.accepted" && module === "hangs") return;
  if (check === "spirv.accepted" && module === "crashes") process.kill(process.pid, "SIGTERM");
  else process.send!({ kind: "passed" });
});
