// The list of past jobs, newest first. Each is a link to `#<id>`.

import { call } from "./api.js";
import { byId, element, onClick } from "./dom.js";
import { describeState, doubts, hasEnded } from "./wording.js";

const PAGE = 12;
const REFRESH_MS = 3000;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const listed = new Map(); // id -> its job and its link, which is kept so that it keeps the focus
let older; // the cursor of the next page: undefined before the first, null after the last
let timer;

export function remember(job) {
  const { link = addLink(job), job: before } = listed.get(job.id) ?? {};
  if (before && hasEnded(before)) return;
  listed.set(job.id, { job, link });
  link.replaceChildren(
    job.files
      ? element("img", { src: job.files.preview, alt: "", loading: "lazy" })
      : element("span", { className: "pending" }, describeState(job)),
    element("strong", {}, job.caption ?? job.decoding.labels[0].label),
    element("span", { className: "hint" }, WHEN.format(new Date(job.created))),
    element("span", { className: "doubts" }, doubts(job).join(" · ")),
  );
  markOpen();
}

function addLink({ id, created }) {
  const link = element("a", { href: `#${id}` });
  link.dataset.created = Date.parse(created);
  const next = [...byId("jobs").querySelectorAll("a")].find(
    (other) => other.dataset.created < Date.parse(created),
  );
  byId("jobs").insertBefore(element("li", {}, link), next?.parentNode ?? null);
  byId("history").hidden = false;
  return link;
}

export function forget(id) {
  listed.get(id)?.link.parentNode.remove();
  listed.delete(id);
  byId("history").hidden = !listed.size;
}

export function markOpen() {
  for (const { link } of listed.values()) link.ariaCurrent = link.hash === location.hash;
}

async function fetchPage(cursor) {
  const query = new URLSearchParams({ limit: PAGE, ...(cursor && { cursor }) });
  const { jobs, next } = await call("GET", `/jobs?${query}`);
  jobs.forEach(remember);
  if (cursor || older === undefined) older = next;
  byId("older").hidden = !older;
  return jobs;
}

/** List the newest jobs, and again while any is under way: a browser allows few open streams. */
export async function refreshHistory() {
  const jobs = await fetchPage();
  if (!jobs.every(hasEnded)) refreshSoon();
}

export function refreshSoon() {
  clearTimeout(timer);
  // The user did not ask for this call, so its failure is not worth a message.
  timer = setTimeout(() => refreshHistory().catch(() => {}), REFRESH_MS);
}

onClick(byId("older"), byId("server-problem"), () => fetchPage(older));
