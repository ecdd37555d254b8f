// What makes the pages live. Every page but the resolver also works without it.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const { events, account } = document.body.dataset;
const isStage = document.body.classList.contains("stage");
const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
const RETRY_MS = 3000;
let stamp = document.body.dataset.stamp;
let clockError = 0;

// A browser may refuse storage, and nothing here depends on it.
function recall(key) {
  try {
    return localStorage.getItem(`${key} ${account}`);
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(`${key} ${account}`, value);
  } catch {}
}

function tick() {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  for (const element of all("[data-until]")) {
    const left = Math.max(0, Math.ceil((element.dataset.until - Date.now() - clockError) / 1000));
    const days = left >= 86400 ? `${Math.floor(left / 86400)} d ` : "";
    element.textContent = `in ${days}${Math.floor(left / 3600) % 24}:${two((left / 60) % 60)}:${two(left % 60)}`;
  }
}

// Does to new content what the server cannot.
function decorate() {
  for (const time of all("time[data-at]")) {
    time.textContent = new Date(Number(time.dataset.at)).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
  all("[data-copy], [data-print], [data-back]").forEach((button) => (button.hidden = false));
  if (account && !isStage) document.querySelector(`tr[data-team="${account}"]`)?.classList.add("own");
  const news = document.querySelector("[data-news]");
  if (news && document.querySelector("[data-read]") && !document.hidden) remember("read", news.dataset.news);
  if (news) news.hidden = news.dataset.news === recall("read");
  tick();
}

// Lets the board's rows glide to where the change puts them.
function glide(change) {
  const rows = () => all("#board tr[data-team]").slice(0, 200);
  const before = new Map(rows().map((row) => [row.dataset.team, row.offsetTop]));
  change();
  for (const row of isCalm ? [] : rows()) {
    const distance = before.get(row.dataset.team) - row.offsetTop;
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0 0"] }, { duration: 700, easing: "ease-in-out" });
  }
}

// Each live region as the server last sent it.
const sent = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));

// Returns whether the region is up to date. One that somebody is typing in is left alone.
function update(region, fresh) {
  if (!fresh || sent.get(region.id) === fresh.innerHTML) return true;
  const isInUse = (field) => field === document.activeElement || field.value !== field.defaultValue;
  if (all("textarea, input:not([type=hidden])", region).some(isInUse)) return false;
  const stops = () => all("a, button, summary, [tabindex]", region);
  const focus = stops().indexOf(document.activeElement);
  const across = region.querySelector(".scroll")?.scrollLeft;
  sent.set(region.id, fresh.innerHTML);
  region.replaceChildren(...fresh.childNodes);
  stops()[focus]?.focus({ preventScroll: true });
  region.querySelector(".scroll")?.scrollTo({ left: across });
  return true;
}

let wanted = stamp;
let isRefreshing = false;

async function refresh() {
  if (isRefreshing || wanted === stamp) return;
  isRefreshing = true;
  const goal = wanted;
  let pause = RETRY_MS;
  try {
    const reply = await fetch(location.href);
    if (reply.ok && !reply.redirected) {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      let updated;
      glide(() => (updated = all("[data-live]").map((region) => update(region, page.getElementById(region.id)))));
      decorate();
      if (updated.every(Boolean)) [stamp, pause] = [goal, 200];
    } else if (reply.status < 500) {
      stamp = goal;
    }
  } catch {
    // The stream notices an outage too, and says so.
  }
  await new Promise((resolve) => setTimeout(resolve, pause));
  isRefreshing = false;
  if (!document.hidden) refresh();
}

let stream;

// A browser has six connections to a server, so only the tabs in view keep one.
function listen() {
  stream?.close();
  if (document.hidden || !events) return;
  const own = (stream = new EventSource(events));
  const offline = document.getElementById("offline");
  own.addEventListener("time", (event) => {
    clockError = event.data - Date.now();
    offline.hidden = true;
  });
  own.onmessage = (event) => {
    wanted = event.data;
    refresh();
  };
  own.onerror = () => {
    own.close();
    setTimeout(() => {
      if (stream !== own) return;
      offline.hidden = false;
      listen();
    }, RETRY_MS);
  };
}

// The projector's board goes down a screen at a time, and starts again.
function turnPage() {
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  scrollTo({ top: isAtEnd ? 0 : scrollY + innerHeight * 0.7, behavior: isCalm ? "instant" : "smooth" });
}

// On a LAN without HTTPS there is no clipboard API.
async function copy(button) {
  const text = button.closest("figure").querySelector("pre");
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    getSelection().selectAllChildren(text);
    document.execCommand("copy");
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function assist(form) {
  const { language, file } = form.elements;
  const options = [...language.options];
  if (!language.value) language.value = options.find((option) => option.value === recall("language"))?.value ?? "";
  file.addEventListener("change", () => {
    const extensions = [...file.files].map(({ name }) => name.split(".").pop());
    const fits = (option) => option.dataset.extensions?.split(" ").some((own) => extensions.includes(own));
    if (!fits(language.selectedOptions[0])) language.value = options.find(fits)?.value ?? "";
  });
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    // A double click must not cost a second penalty.
    if (event.timeStamp - sentAt < 1500) event.preventDefault();
    sentAt = event.timeStamp;
    remember("language", language.value);
  });
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-print]")) print();
  if (target.matches("[data-back]")) history.back();
});
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", () => stream?.close());
addEventListener("pageshow", (event) => event.persisted && listen());
all("[data-submit]").forEach(assist);
if (isStage && events) setInterval(turnPage, 10000);
setInterval(tick, 250);
decorate();
listen();
