// Users' text reaches the page only through textContent and Option, never as markup.
const byId = (id) => document.getElementById(id);
const boards = JSON.parse(byId("data").textContent);
const board = () => boards[byId("board").value];
const system = () => board().systems[byId("system").value];

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

// Keeps the choice where it is still on offer, so that systems can be compared on one paragraph.
function offer(id, options) {
  const select = byId(id), chosen = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  if (options.some(([value]) => String(value) === chosen)) select.value = chosen;
}

function showBoard() {
  offer("system", board().systems.map((each, index) => [index, each.name]));
  offer("paragraph", []);
  showSystem();
}

function showSystem() {
  const causes = system().paragraphs.flatMap((each) => each.mistakes.map(([cause]) => cause));
  offer("cause", [["", "any"], ...[...new Set(causes)].sort().map((cause) => [cause, cause])]);
  showMatches();
}

function showMatches() {
  const cause = byId("cause").value, words = byId("words").value.trim().toLowerCase();
  const matches = board().paragraphs
    .map((gold, index) => ({ index, ...gold, ...system().paragraphs[index] }))
    .filter((each) => !cause || each.mistakes.some(([found]) => found === cause))
    .filter((each) => [each.id, ...each.sentences, ...each.entities].join(" ").toLowerCase().includes(words))
    .sort((one, other) => one.f1 - other.f1);
  offer("paragraph", matches.map((each) =>
    [each.index, `${each.id} (F1 ${each.f1.toFixed(1)}): ${each.sentences[0].slice(0, 80)}`]));
  showParagraph();
}

function showParagraph() {
  const { value, selectedIndex, length } = byId("paragraph");
  byId("count").textContent = length ? `${selectedIndex + 1} of ${length}` : "No paragraph matches.";
  byId("previous").disabled = selectedIndex <= 0;
  byId("next").disabled = selectedIndex >= length - 1;
  byId("mistakes").replaceChildren();
  byId("tracks").replaceChildren();
  if (!length) return;
  const paragraph = board().paragraphs[value], predicted = system().paragraphs[value];
  for (const [cause, step, participants] of predicted.mistakes) {
    add(byId("mistakes"), "li", `${cause} (${participants}${step ? `, step ${step}` : ""})`);
  }
  const head = add(byId("tracks"), "thead"), names = add(head, "tr"), sides = add(head, "tr");
  add(names, "th", "Step").rowSpan = 2;
  for (const entity of paragraph.entities) {
    add(names, "th", entity).colSpan = 2;
    for (const side of ["gold", "predicted"]) add(sides, "th", side);
  }
  const body = add(byId("tracks"), "tbody");
  ["(at the start)", ...paragraph.sentences].forEach((sentence, step) => {
    const row = add(body, "tr");
    add(row, "td", step ? `${step}. ${sentence}` : sentence);
    paragraph.gold.forEach((track, entity) => {
      add(row, "td", track[step]);
      const cell = add(row, "td", predicted.tracks[entity][step]);
      cell.classList.toggle("wrong", predicted.wrong[entity].includes(step));
    });
  });
}

function turn(by) {
  byId("paragraph").selectedIndex += by;
  showParagraph();
}

byId("board").onchange = showBoard;
byId("system").onchange = showSystem;
byId("cause").onchange = byId("words").oninput = showMatches;
byId("paragraph").onchange = showParagraph;
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
offer("board", boards.map((each, index) => [index, each.title]));
showBoard();
