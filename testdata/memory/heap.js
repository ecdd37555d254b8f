// Recurses, holds arrays, or makes garbage, as its input says.
const [word, number] = require("fs").readFileSync(0, "utf8").trim().split(" ");
const amount = Number(number);

const depth = (left) => (left === 0 ? 0 : depth(left - 1) + 1);

function allocate(piecesKept) {
  const kept = [];
  for (let i = 0; i < amount * 16; i++) kept[i % piecesKept] = new Array(1 << 13).fill(0.5);
}

if (word === "recurse") depth(amount);
else if (word === "hold") allocate(Infinity);
else if (word === "churn") allocate(512);
else process.exit(1);
console.log("done");
