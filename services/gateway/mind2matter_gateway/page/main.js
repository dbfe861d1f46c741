// Joins the panels. The address's fragment names the open job, so links and Back work.

import { call, jobPath } from "./api.js";
import { showDecoding } from "./decoding.js";
import { attempt, byId } from "./dom.js";
import { follow } from "./following.js";
import { forget, markOpen, refreshHistory, refreshSoon, remember } from "./history.js";
import { setUpKey } from "./key.js";
import { loadModels } from "./models.js";
import { inspect, setUpRecording } from "./recording.js";
import { setUpScene, showNoScene, showScene, showState } from "./scene.js";

const sent = new Map(); // job id -> what only this tab knows of its EEG; the server keeps none
let watching = null;

/** Stop following the open job, and put `id`, or no job, in the address. */
function turnTo(id) {
  watching?.abort();
  if (location.hash.slice(1) !== id) history.pushState(null, "", id ? `#${id}` : "/");
  markOpen();
  return (watching = new AbortController()).signal;
}

function open(job) {
  const signal = turnTo(job.id);
  const own = sent.get(job.id);
  showDecoding({ ...job, ...own });
  refreshSoon();
  const show = (state) => {
    showScene({ ...state, ...own });
    remember({ ...state, ...own });
  };
  follow(job, show, () => showState("Reconnecting…"), signal).catch((error) => {
    if (signal.aborted) return;
    showNoScene();
    byId("scene-problem").textContent = error.message;
  });
}

async function openAddress() {
  const id = location.hash.slice(1);
  const signal = turnTo(id);
  showDecoding(null);
  showNoScene(id ? "" : undefined);
  if (!id) return;
  await attempt(byId("scene-problem"), async () => {
    open(await call("GET", jobPath(id), null, signal));
    byId("scene").scrollIntoView({ block: "nearest" });
  });
}

/** Jobs hold no EEG, so its average has to come from a call of its own. */
async function reconstruct(body, { name, simulated }) {
  const { decoding, evoked, warnings } = await call(
    "POST",
    "/decode?caption=false&evoked=true",
    body,
  );
  decoding.simulated ||= simulated; // the server marks simulated models; a recording may be too
  const own = { decoding, evoked, source: name };
  if (decoding.verdict === "no_response") {
    turnTo("");
    showDecoding({ ...own, warnings });
    showNoScene("There is no scene, since the EEG shows no response.");
  } else {
    const job = await call("POST", "/reconstruct", body);
    sent.set(job.id, own);
    open(job);
  }
  byId("decoding-title").focus();
}

/** The list comes first, to learn whether a key is needed: it works while the encoder is down. */
async function connect() {
  await refreshHistory();
  await Promise.all([loadModels().then(inspect), location.hash && openAddress()]);
}

setUpKey(connect);
setUpRecording(reconstruct);
setUpScene(open, (id) => {
  forget(id);
  if (location.hash !== `#${id}`) return;
  history.replaceState(null, "", "/");
  openAddress();
});
addEventListener("hashchange", openAddress);
attempt(byId("server-problem"), () =>
  connect().catch((error) => {
    // A first visitor has done nothing wrong: the key form says all.
    if (error.status !== 401 || !byId("forget-key").hidden) throw error;
  }),
);
