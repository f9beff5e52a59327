// Intercepts every call by which the journal changes the disk. Used in tests, and in the child processes that they kill.
import fs from "node:fs";
import { basename } from "node:path";

const CHANGES = ["writeSync", "ftruncateSync", "renameSync", "fdatasyncSync", "fsyncSync"];

/**
 * Calls `intercept({ label, perform, tear })` in place of each such call: `perform` makes the real call, and
 * `tear` writes only half. Returns the function that undoes this.
 */
export function interceptDisk(intercept) {
  const real = { ...fs };
  const names = new Map();
  fs.openSync = (path, ...rest) => {
    const fd = real.openSync(path, ...rest);
    names.set(fd, basename(String(path)));
    return fd;
  };
  for (const name of CHANGES) {
    fs[name] = (...args) => {
      const target = name === "renameSync" ? basename(args[1]).replace(/^\w{64}$/, "HASH") : names.get(args[0]);
      const perform = () => real[name](...args);
      const [fd, bytes, start, length, position] = args;
      const tear = () => name === "writeSync" && real.writeSync(fd, bytes, start, length >> 1, position);
      return target ? intercept({ label: `${name.replace(/Sync$/, "")} ${target}`, perform, tear }) : perform();
    };
  }
  return () => {
    for (const name of ["openSync", ...CHANGES]) fs[name] = real[name];
  };
}

/** Calls `fail` at step `index`: `before` it, `during` it (half written) or `after` it (done, but reported failed). */
export function failAtStep(index, moment, fail) {
  let step = 0;
  return interceptDisk(({ perform, tear }) => {
    if (step++ !== index) return perform();
    if (moment === "during") tear();
    if (moment === "after") perform();
    return fail();
  });
}
