// Draws one round of AdaBoost. slider.html defines `boosting` and `colours`.
const figure = document.getElementById("slider");
const slider = figure.querySelector("input");
const [scorePen, posteriorPen, weightPen] = [...figure.querySelectorAll("canvas")].map(
  canvas => canvas.getContext("2d"));
const { X, y, low, high, stumps, alphas, features } = boosting;
const LEFT = 100, TOP = 10, SIDE = 450;  // of the plane, in the canvas's pixels

const vote = ([, threshold, polarity], value) => (value >= threshold ? polarity : -polarity);
const share = (value, j) => (value - low[j]) / (high[j] - low[j]);
const across = value => LEFT + SIDE * share(value, 0);
const down = value => TOP + SIDE * (1 - share(value, 1));
const short = value => String(+value.toPrecision(3)).replace("-", "−");
const sum = values => values.reduce((total, value) => total + value, 0);

// A stump reads one feature, so the score is one such part for each feature, added up.
function partOfScore(j, value, rounds) {
  let total = 0;
  for (let t = 0; t < rounds; t++) {
    if (stumps[t][0] === j) total += alphas[t] * vote(stumps[t], value);
  }
  return total;
}

function rowScores(rounds) {
  return X.map(row => partOfScore(0, row[0], rounds) + partOfScore(1, row[1], rounds));
}

// The weights that the given number of rounds leave: exp(-y f), scaled to sum to 1.
function weightsAfter(rounds) {
  const exponents = rowScores(rounds).map((score, i) => -y[i] * score);
  const largest = Math.max(...exponents);
  const weights = exponents.map(exponent => Math.exp(exponent - largest));
  const total = sum(weights);
  return weights.map(weight => weight / total);
}

function drawAxes(pen) {
  pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
  Object.assign(pen, { fillStyle: colours.ink, strokeStyle: colours.ink, lineWidth: 1 });
  pen.font = "25px system-ui, sans-serif";
  pen.strokeRect(LEFT - 1, TOP - 1, SIDE + 2, SIDE + 2);
  const label = (j, along, offset) => {
    for (const [text, align, place] of [[short(low[j]), "left", 0], [short(high[j]), "right", 1]]) {
      pen.textAlign = align;
      pen.fillText(text, along + place * SIDE, offset[0]);
    }
    pen.textAlign = "center";
    pen.fillText(features[j], along + SIDE / 2, offset[1]);
  };
  label(0, LEFT, [TOP + SIDE + 28, TOP + SIDE + 60]);
  pen.rotate(-Math.PI / 2);
  label(1, -TOP - SIDE, [LEFT - 12, LEFT - 44]);
  pen.resetTransform();
}

// Shade the plane by `level`, which takes a score to [-1, 1], and trace the boundary.
function drawPlane(pen, rounds, level) {
  const channels = hex => [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16));
  const [minus, middle, plus] = colours.shades.map(channels);
  const ink = channels(colours.ink);
  const [columns, lines] = [0, 1].map(j => Array.from({ length: SIDE }, (_, pixel) =>
    partOfScore(j, low[j] + (high[j] - low[j]) * (pixel + 0.5) / SIDE, rounds)));
  lines.reverse();
  const isPlus = (column, line) => columns[Math.max(column, 0)] + lines[Math.max(line, 0)] >= 0;
  const image = pen.createImageData(SIDE, SIDE);
  image.data.fill(255);
  for (let line = 0; line < SIDE; line++) {
    for (let column = 0; column < SIDE; column++) {
      const here = isPlus(column, line);
      const isEdge = here !== isPlus(column - 3, line) || here !== isPlus(column, line - 3);
      const strength = Math.abs(level(columns[column] + lines[line]));
      const end = here ? plus : minus;
      for (let c = 0; c < 3; c++) {
        const shade = middle[c] + strength * (end[c] - middle[c]);
        image.data[4 * (line * SIDE + column) + c] = isEdge ? ink[c] : shade;
      }
    }
  }
  pen.putImageData(image, LEFT, TOP);
}

function drawRow(pen, i, radius, isRinged) {
  const [left, top] = [across(X[i][0]), down(X[i][1])];
  pen.beginPath();
  if (y[i] > 0) {
    pen.arc(left, top, radius, 0, 2 * Math.PI);
  } else {  // a triangle of the same area
    for (const turn of [0, 1 / 3, 2 / 3]) {
      const angle = 2 * Math.PI * turn;
      pen.lineTo(left + 1.55 * radius * Math.sin(angle), top - 1.55 * radius * Math.cos(angle));
    }
    pen.closePath();
  }
  pen.fillStyle = y[i] > 0 ? colours.plus : colours.minus;
  pen.fill();
  if (isRinged) pen.stroke();
}

function drawStump(pen, [j, threshold]) {
  pen.fillStyle = colours.ink;
  if (j === 0) pen.fillRect(across(threshold) - 1.5, TOP, 3, SIDE);
  else pen.fillRect(LEFT, down(threshold) - 1.5, SIDE, 3);
}

function show() {
  const round = slider.valueAsNumber;
  const stump = stumps[round - 1];
  const weights = weightsAfter(round - 1);
  const isWrong = X.map((row, i) => vote(stump, row[stump[0]]) !== y[i]);
  const radius = Math.min(6, 90 / Math.sqrt(X.length));  // of a row of average weight

  [scorePen, posteriorPen, weightPen].forEach(drawAxes);
  drawPlane(scorePen, round, score => Math.max(-1, Math.min(1, score)));
  drawPlane(posteriorPen, round, Math.tanh);  // 2 P(y = +1) - 1
  weightPen.lineWidth = 1.5;
  X.forEach((_, i) => {
    drawRow(scorePen, i, 0.8 * radius, false);
    drawRow(weightPen, i, radius * Math.sqrt(weights[i] * X.length), isWrong[i]);
  });
  drawStump(weightPen, stump);

  const error = sum(weights.filter((_, i) => isWrong[i]));
  const mistakes = rowScores(round).filter((score, i) => (score >= 0 ? 1 : -1) !== y[i]).length;
  figure.querySelector("output").textContent =
    `Round ${round} of ${alphas.length}: the stump's weighted error is ${error.toFixed(3)}, its ` +
    `alpha is ${alphas[round - 1].toFixed(3)}, and the vote gets ${mistakes} training rows wrong.`;
}

slider.addEventListener("input", show);
for (const button of figure.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    slider.valueAsNumber += Number(button.dataset.step);
    show();
  });
}
figure.hidden = false;
show();
