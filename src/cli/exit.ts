export const EXIT = {
  done: 0,
  /** A check failed, or the journal is damaged. */
  failed: 1,
  /** The call was wrong, or its input unusable. */
  usage: 2,
  /** The gate denied something. */
  denied: 3,
  /** By the shell's convention for SIGINT. */
  cancelled: 130,
} as const;

export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];
