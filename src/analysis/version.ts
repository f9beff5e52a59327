/** Recorded with every proof. Raise it whenever the prover or the tracer could answer differently. */
export const PROVER_VERSION = 3;
