// The scoreboard's search, the team's own row, moving rows, printing, and the projector's paging.
// A long board comes in pages, and then the server searches it, by the rules of team_search.rs.

const board = document.getElementById("board");
// The projector has none.
const finder = document.getElementById("finder");
const [search, ownButton, count] = finder?.children ?? [];
const reducesMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
const MAX_MOVING_ROWS = 200;
const PAGING_MS = 10000;
// Letters that Unicode does not split into a plain letter and an accent.
const PLAIN_LETTERS = { ł: "l", ø: "o", đ: "d", ı: "i", ß: "ss" };
let positions = new Map();
let isSeekingOwnRow = false;
let shownPage;

const rows = () => [...board.querySelectorAll("tr[data-team]")];
const pageLinks = () => board.querySelector(".pages");
const inAddress = (name) => new URLSearchParams(location.search).get(name)?.trim() ?? "";

function fold(text) {
  const unaccented = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return [...unaccented].map((letter) => PLAIN_LETTERS[letter] ?? letter).join("");
}

// Has the live board show another part of itself. An empty value is left out of the address.
function showPart(part) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(part)) value ? address.searchParams.set(name, value) : address.searchParams.delete(name);
  history.replaceState(null, "", address);
  document.dispatchEvent(new Event("querychange"));
}

function filterRows() {
  const [pages, typed, teams] = [pageLinks(), search.value.trim(), rows()];
  if (pages && typed !== inAddress("team")) showPart({ team: typed, page: "" });
  const words = pages ? [] : (fold(typed).match(/\S+/g) ?? []);
  for (const row of teams) {
    row.hidden = words.some((word) => !fold(row.cells[1].textContent).includes(word));
    row.classList.toggle("own", row.dataset.team === document.body.dataset.account);
  }
  count.value = words.length ? `${teams.filter((row) => !row.hidden).length} of ${teams.length} teams` : (pages?.dataset.found ?? "");
  const own = board.querySelector(".own .team");
  // With `page=mine`, the board follows the team's row to another page.
  const page = pages?.querySelector("[aria-current]")?.text ?? shownPage;
  isSeekingOwnRow ||= page !== shownPage && inAddress("page") === "mine";
  shownPage = page;
  ownButton.hidden = !own && !(pages && "onBoard" in ownButton.dataset);
  if (own && isSeekingOwnRow && !pages?.dataset.found) {
    isSeekingOwnRow = false;
    own.scrollIntoView({ block: "center" });
  }
}

// Paper gets every team. The browser lays the sheets out as soon as this returns, so it must wait.
function printAllPages() {
  if (!pageLinks()) return;
  const request = new XMLHttpRequest();
  request.open("GET", pageLinks().dataset.whole, false);
  request.send();
  const whole = new DOMParser().parseFromString(request.responseText, "text/html").querySelector("#board .scroll");
  if (!whole) return;
  const page = [...board.childNodes];
  board.replaceChildren(whole);
  // No row may be printed while it slides.
  positions.clear();
  filterRows();
  addEventListener("afterprint", () => whole.isConnected && board.replaceChildren(...page), { once: true });
}

function measureRows() {
  positions = new Map(rows().slice(0, MAX_MOVING_ROWS).map((row) => [row.dataset.team, row.offsetTop]));
}

// Slides each row from where it was before an update.
function animateRows() {
  const before = positions;
  measureRows();
  for (const row of reducesMotion ? [] : rows()) {
    const distance = before.get(row.dataset.team) - positions.get(row.dataset.team);
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0 0"] }, { duration: 700, easing: "ease-in-out" });
  }
}

// Goes down a screen, less the headings and some overlap, and at the end goes to the next page, or the first.
function turnPage() {
  const box = board.querySelector(".scroll");
  if (!box) return;
  const scroller = box.scrollHeight > box.clientHeight ? box : document.scrollingElement;
  const isAtEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;
  if (isAtEnd && pageLinks()) {
    showPart({ page: new URLSearchParams(board.querySelector("[rel=next]")?.search).get("page") });
    return scroller.scrollTo(0, 0);
  }
  const room = innerHeight - board.querySelector("thead").getBoundingClientRect().bottom;
  scroller.scrollTo({ top: isAtEnd ? 0 : scroller.scrollTop + room * 0.8, behavior: reducesMotion ? "instant" : "smooth" });
}

if (finder) {
  finder.hidden = false;
  finder.addEventListener("submit", (event) => event.preventDefault());
  search.addEventListener("input", filterRows);
  ownButton.addEventListener("click", () => {
    [search.value, isSeekingOwnRow] = ["", true];
    if (pageLinks()) showPart({ team: "", page: "mine" });
    filterRows();
  });
  addEventListener("beforeprint", printAllPages);
  filterRows();
} else {
  setInterval(turnPage, PAGING_MS);
}
// The headings stick below the jury's messages.
const notices = document.getElementById("notices");
if (notices) new ResizeObserver(() => board.style.setProperty("--notices", `${notices.offsetHeight}px`)).observe(notices);
new ResizeObserver(measureRows).observe(board);
new MutationObserver(() => {
  if (finder) filterRows();
  animateRows();
}).observe(board, { childList: true, subtree: true });
