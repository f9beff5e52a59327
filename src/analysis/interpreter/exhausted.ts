/** Ends a run that has used up its steps or its stack. */
export class Exhausted extends Error {}
