import { casesOf } from "../cases.js";

/** Cases that are a whole file, with `header` before each. */
export function casesIn(path, header = "") {
  return casesOf((snippet) => ({ [path]: `${header}\n${snippet}\n` }));
}
