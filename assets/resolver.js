// Plays the steps that the server has worked out, one for each key press.

const body = document.querySelector("#board tbody");
const [controls, caption, play] = ["controls", "caption", "play"].map((id) => document.getElementById(id));
const steps = [...document.getElementById("steps").content.children];
const merits = controls.dataset.merits.split(",");
const frozen = [...body.rows].map((row, index) => Object.assign(row, { merit: merits[index] }));
const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
const opening = caption.textContent;
let presses = 0;
let timer;

// The rows after so many presses, the one in the light, and the step that comes next.
function stateAfter(count) {
  const rows = [...frozen];
  let [cursor, done, revealed] = [rows.length, 0, null];
  for (let press = 0; press < count; press++) {
    const step = steps[done];
    if (step && Number(step.dataset.from) === cursor) {
      step.row ??= Object.assign(document.importNode(step.rows[0], true), { merit: step.dataset.merit });
      rows.splice(cursor, 1);
      rows.splice(step.dataset.to, 0, step.row);
      [done, revealed] = [done + 1, step.row];
    } else {
      [cursor, revealed] = [cursor - 1, null];
    }
  }
  const next = Number(steps[done]?.dataset.from) === cursor ? steps[done] : null;
  return { rows, cursor, next, revealed };
}

function show() {
  const { rows, cursor, next, revealed } = stateAfter(presses);
  const before = new Map([...body.rows].map((row) => [row.dataset.team, row.offsetTop]));
  body.replaceChildren(...rows);
  let rank = 0;
  rows.forEach((row, index) => {
    if (row.merit !== rows[index - 1]?.merit) rank = index + 1;
    row.cells[0].textContent = rank;
    row.classList.toggle("current", index === cursor);
    row.querySelector(".next")?.classList.remove("next");
  });
  for (const row of isCalm ? [] : rows) {
    const distance = before.get(row.dataset.team) - row.offsetTop;
    const zIndex = row === revealed ? [2, 2] : [0, 0];
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0 0"], zIndex }, { duration: 900, easing: "ease-in-out" });
  }

  const row = rows[cursor];
  const name = (own) => own.cells[1].textContent;
  if (next) {
    const column = row.cells.length - controls.dataset.problems + Number(next.dataset.problem);
    row.cells[column].classList.add("next");
    caption.textContent = `${name(row)}, problem ${body.parentElement.tHead.rows[0].cells[column].textContent}…`;
  } else if (row) {
    caption.textContent = `Rank ${row.cells[0].textContent}: ${name(row)}`;
  } else {
    const winners = rows.filter((own) => own.merit === rows[0].merit).map(name);
    caption.textContent = cursor < 0 ? `★ First place: ${winners.join(", ")}` : opening;
  }
  document.getElementById("thaw")?.toggleAttribute("hidden", cursor >= 0);
  const lit = row ?? (cursor < 0 ? rows[0] : rows.at(-1));
  const top = lit ? body.parentElement.offsetTop + lit.offsetTop - innerHeight * 0.68 : 0;
  scrollTo({ top, behavior: isCalm ? "instant" : "smooth" });
  if (cursor < 0) setPlaying(false);
}

function move(by) {
  presses = Math.min(Math.max(presses + by, 0), frozen.length + steps.length + 1);
  show();
}

function setPlaying(isOn) {
  clearInterval(timer);
  timer = isOn ? setInterval(() => move(1), 1200) : undefined;
  play.setAttribute("aria-pressed", isOn);
  play.textContent = isOn ? "Pause" : "Play";
}

document.getElementById("next").addEventListener("click", () => move(1));
document.getElementById("back").addEventListener("click", () => move(-1));
play.addEventListener("click", () => setPlaying(!timer));
document.addEventListener("keydown", (event) => {
  // A presenter's clicker sends the page keys. Space on a button presses that button.
  const by = { ArrowRight: 1, PageDown: 1, " ": 1, ArrowLeft: -1, PageUp: -1, Home: -Infinity }[event.key];
  if (!by || (event.key === " " && event.target.matches("button"))) return;
  event.preventDefault();
  move(by);
});
// Its counts are those of the frozen board.
body.parentElement.tFoot?.remove();
show();
