// Keeps the regions marked `data-live` up to date.

const RETRY_MS = 3000;
const BACKGROUND_POLL_MS = 10000;
let fingerprint = document.body.dataset.fingerprint;

// Each live region as the server last sent it.
const sent = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));

// Returns whether the region is up to date.
function update(region, fresh) {
  if (!fresh || sent.get(region.id) === fresh.innerHTML) return true;
  const html = fresh.innerHTML;
  const news = newsIn(region, fresh);
  if (!replaceRegion(region, fresh)) return false;
  if (news) announceChange(news);
  sent.set(region.id, html);
  return true;
}

let wanted = fingerprint;
let isRefreshing = false;
// The query that the regions are for. A script that changes it sends `querychange`.
let query = location.search;

async function refresh() {
  if (isRefreshing || (wanted === fingerprint && query === location.search)) return;
  isRefreshing = true;
  const goal = [wanted, location.search];
  let pause = RETRY_MS;
  try {
    const reply = await fetch(location.href);
    if (reply.ok && document.querySelector("[data-waiting]")) {
      location.hash = "started";
      return location.reload();
    }
    // The page of an error has the header and the notices too.
    if (reply.status < 500 && !reply.redirected) {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const updated = all("[data-live]").map((region) => update(region, page.getElementById(region.id)));
      decorate();
      showNotices();
      if (updated.every(Boolean)) [fingerprint, query, pause] = [...goal, 200];
    } else if (reply.status < 500) {
      [fingerprint, query] = goal;
    }
  } catch {
    // The stream notices an outage too, and says so.
  }
  await new Promise((resolve) => setTimeout(resolve, pause));
  isRefreshing = false;
  if (!document.hidden) refresh();
}

let stream;

// A browser has six connections to a server, so only visible tabs keep an event stream open. One in
// the background takes a single event now and then, and leaves the board's changes for later. In a
// site's past contest it takes none, so that the server can close that.
function listen() {
  stream?.close();
  if (!events || (document.hidden && "past" in document.body.dataset)) return;
  const source = (stream = new EventSource(document.hidden ? events.split("?")[0] : events));
  const offline = document.getElementById("offline");
  source.addEventListener("time", (event) => {
    clockOffset = event.data - Date.now();
    offline.hidden = true;
  });
  source.onmessage = (event) => {
    wanted = event.data;
    refresh();
    if (!document.hidden) return;
    source.close();
    setTimeout(() => stream === source && listen(), BACKGROUND_POLL_MS);
  };
  source.onerror = () => {
    source.close();
    setTimeout(() => {
      if (stream !== source) return;
      offline.hidden = false;
      listen();
    }, RETRY_MS);
  };
}

document.addEventListener("querychange", refresh);
document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", () => stream?.close());
addEventListener("pageshow", (event) => event.persisted && listen());
listen();
