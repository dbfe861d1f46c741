// A job's states, as they come.

import { call, jobPath } from "./api.js";
import { hasEnded } from "./wording.js";

const RETRY_MS = 2000;

/**
 * Give `show` each state of the job until it ends or `signal` aborts, and call `lost` when the
 * connection drops. Throws if the job is gone.
 */
export async function follow(job, show, lost, signal) {
  show(job);
  while (!hasEnded(job) && !(await stream(job.events, show, lost, signal))) {
    // The browser resumes a dropped stream itself, but not a refused one: its signature may have
    // expired, or a proxy may have answered for a server that was restarting.
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    try {
      job = await call("GET", jobPath(job.id), null, signal);
      show(job);
    } catch (error) {
      if (signal.aborted || (error.status < 500 && error.status !== 429)) throw error;
    }
  }
}

/** True at the job's end; false if the stream is refused. */
function stream(url, show, lost, signal) {
  const source = new EventSource(url);
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    source.onerror = () => {
      lost();
      if (source.readyState === EventSource.CLOSED) resolve(false);
    };
    source.onmessage = ({ data }) => {
      const job = JSON.parse(data);
      show(job);
      if (hasEnded(job)) resolve(true);
    };
  }).finally(() => source.close());
}
