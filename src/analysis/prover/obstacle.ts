import type { Span } from "../ir/ir.js";
import { placeOf } from "../ir/walk.js";
import type { Obstacle } from "../results.js";

/** Ends a proof. */
export class Stopped extends Error {
  readonly obstacle: Obstacle;
  /** It stopped at a path that was only being made, and may yet be checked before it is used. */
  isPrepared = false;

  constructor(code: string, message: string, at?: Span) {
    super(message);
    this.obstacle = { code, message, ...(at && { place: placeOf(at) }) };
  }
}
