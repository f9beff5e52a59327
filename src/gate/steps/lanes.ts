/** Keeps one busy caller from filling every commit, and bounds how long the lock is held. */
const MAX_PER_LANE = 512;
const MAX_PER_COMMIT = 4_096;

/** Waiting work, in order within each lane. A lane whose next job is not ready holds up no other. */
export class Lanes<Job extends { readonly lane: object }> {
  readonly #waiting = new Map<object, Job[]>();

  add(job: Job): void {
    const jobs = this.#waiting.get(job.lane);
    if (jobs) jobs.push(job);
    else this.#waiting.set(job.lane, [job]);
  }

  /** The jobs that can go into the next commit, lane by lane. They keep their place until they are removed. */
  ready(isReady: (job: Job) => boolean): Job[] {
    const batch: Job[] = [];
    for (const jobs of this.#waiting.values()) {
      for (const job of jobs.slice(0, Math.min(MAX_PER_LANE, MAX_PER_COMMIT - batch.length))) {
        if (!isReady(job)) break;
        batch.push(job);
      }
    }
    return batch;
  }

  /** Removes jobs that stand at the front of their lanes. A lane that was served goes to the back. */
  remove(done: readonly Job[]): void {
    const counts = new Map<object, number>();
    for (const { lane } of done) counts.set(lane, (counts.get(lane) ?? 0) + 1);
    for (const [lane, count] of counts) {
      const rest = this.#waiting.get(lane)?.slice(count) ?? [];
      this.#waiting.delete(lane);
      if (rest.length > 0) this.#waiting.set(lane, rest);
    }
  }
}
