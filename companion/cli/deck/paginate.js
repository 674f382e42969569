// Cut each section of the lesson into slides that fit. Only the browser knows how tall text is, so it is done here.
// A section is laid out as one long column, each place where it could be cut gets a cost, and the cheapest cuts win.
const ROOM = 660;
const SMALLEST = 0.78; // A slide shrinks this far, if that saves a bad cut.
const TALLEST = ROOM / SMALLEST;
const KEPT_WHOLE = 300; // Nothing shorter is ever cut.
const COST = { slide: 0.3, fromItsIntro: 0.8, fromItsCode: 2, inside: 3, inText: 4, afterHeading: 20, tooTall: 1000 };
const GOES_ON = "This is more of the same result. Enter passes over the rest of it.";

const isOutput = (block) => block.matches(".jp-OutputArea-output, .unfolded");
const isCode = (block) => block.matches(".jp-InputArea-editor");
// A card's heading is a line in bold, with no text of anyone's in it.
const isHeading = (part) => part.matches("h1, h2, h3, h4, summary, thead, div:has(> b:first-child):not(:has(pre))");
const isLabelledRow = (part) => part.matches("div:has(> b:first-child + *)");
// A picture's own alt text serves in a deck, so the one-pixel copy of it that JupyterLab needs is left out.
const isShown = (block) =>
  block.firstElementChild?.style.height !== "1px" &&
  (block.textContent.trim() || block.matches("img, svg, hr, :has(img, svg)"));
const heightOf = (part) => part.getBoundingClientRect().height;
const topOf = (part) => part.getBoundingClientRect().top;

function element(tag, parent, properties = {}) {
  return Object.assign(parent.appendChild(document.createElement(tag)), properties);
}

// The section's blocks. A cell's notes go with its result, or else with its start.
function blocksOf(section) {
  const blocks = [];
  let noted;
  for (const cell of section.querySelectorAll(".jp-Cell")) {
    const own = [...cell.querySelectorAll(".jp-MarkdownOutput > *, .jp-InputArea-editor, .jp-OutputArea-output")];
    if (cell.closest("aside.notes")) {
      if (noted) noted.notes = [...(noted.notes ?? []), ...own];
    } else {
      const shown = own.filter(isShown);
      noted = shown.find(isOutput) ?? shown[0];
      blocks.push(...shown);
    }
  }
  return blocks;
}

// A card's folds open in place if the slide has room for them all. Otherwise each one's content follows the card.
function unfold(block) {
  const folds = [...(block.matches("details") ? [block] : []), ...block.querySelectorAll("details")];
  for (const fold of folds) {
    const summary = fold.querySelector(":scope > summary") ?? element("summary", fold, { textContent: "More" });
    const content = [...fold.childNodes].filter((node) => node !== summary);
    element("div", fold, { className: "folded" }).append(...content);
    fold.open = true;
  }
  const code = block.previousElementSibling;
  if (heightOf(block) + (code && isCode(code) ? heightOf(code) : 0) < ROOM) return;
  let last = block;
  for (const fold of folds) {
    const column = fold.closest("[style*='display:flex'] > *")?.querySelector("b");
    const title = [column, fold.querySelector("summary")].flatMap((part) => part?.textContent ?? []).join(": ");
    const sequel = Object.assign(document.createElement("div"), { className: "unfolded" });
    element("h3", sequel, { textContent: title });
    const content = fold.querySelector(":scope > .folded");
    sequel.append(...content.childNodes);
    content.remove();
    Object.assign(fold, { open: false }).dataset.fold = sequel.dataset.fold = ++unfold.count;
    last.after((last = sequel));
  }
}
unfold.count = 0;

// Columns cannot be cut across, so those that are too tall for a slide go one below the other.
function stackTallColumns(column) {
  for (const part of column.querySelectorAll("div[style*='flex']")) {
    if (getComputedStyle(part).display === "flex" && !isLabelledRow(part) && heightOf(part) > TALLEST - 40) {
      part.style.display = "block";
      for (const child of part.children) child.style.width = "auto";
    }
  }
}

function costBetween(before, after) {
  if (isHeading(before)) return COST.afterHeading;
  if (after.matches(".unfolded") || isHeading(after)) return -COST.slide;
  if (isOutput(after) && isCode(before)) return COST.fromItsCode;
  const introduces = before.matches("p") && (!after.matches("p") || before.textContent.trim().endsWith(":"));
  return introduces || isOutput(after) ? COST.fromItsIntro : 0;
}

function* cutsInText(part) {
  const texts = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const range = new Range();
  let line = topOf(part) + 30;
  for (let node; (node = texts.nextNode()); ) {
    for (const word of node.data.matchAll(/[^\S\n]*\S{1,40}|[^\S\n]+/gu)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const y = [...range.getClientRects()].at(-1)?.top;
      if (y > line + 10) yield { node, offset: word.index, y: (line = y), cost: COST.inText };
    }
  }
}

function* cutsIn(part, extra) {
  const { display } = getComputedStyle(part);
  if (extra && (heightOf(part) < KEPT_WHOLE || part.matches("img, svg, tr, details"))) return;
  if (display === "flex") return isLabelledRow(part) && (yield* cutsIn(part.lastElementChild, extra));
  const children = [...part.children].filter((child) => !getComputedStyle(child).display.startsWith("inline"));
  if (!children.length) return yield* cutsInText(part);
  for (const [at, child] of children.entries()) {
    const offset = [...part.childNodes].indexOf(child);
    if (at) yield { node: part, offset, y: topOf(child), cost: extra + costBetween(children[at - 1], child) };
    yield* cutsIn(child, COST.inside);
  }
}

// An almost empty slide costs much, and so does a shrunken one.
function costOfSlide(height) {
  const share = height / ROOM;
  if (height > TALLEST) return COST.tooTall * share;
  return COST.slide + (share > 1 ? 0.1 + 12 * (share - 1) ** 2 : (1 - share) ** 2 + 40 * Math.max(0.3 - share, 0));
}

function cheapestCuts(column) {
  const start = { y: topOf(column), total: 0 };
  const places = [start, ...cutsIn(column, 0), { y: topOf(column) + heightOf(column), cost: 0 }];
  places.forEach((place, at) => {
    for (let from = at - 1; from >= 0 && (from === at - 1 || place.y - places[from].y <= TALLEST); from--) {
      const total = places[from].total + costOfSlide(place.y - places[from].y) + place.cost;
      if (!(place.total <= total)) Object.assign(place, { total, previous: places[from] });
    }
  });
  const cuts = [];
  for (let cut = places.at(-1).previous; cut !== start; cut = cut.previous) cuts.push(cut);
  return cuts; // The last first, so that each cut leaves the earlier ones where they are.
}

// Take everything after `cut` out of the column. A list keeps its numbers, a table its headings, a row its label.
function cutOff(column, { node, offset }) {
  const range = new Range();
  range.setStart(node, offset);
  range.setEnd(column, column.childNodes.length);
  const rest = range.extractContents();
  const holder = node instanceof Element ? node : node.parentElement;
  if (holder.matches("ol")) rest.querySelector("ol").start = holder.start + holder.children.length;
  const headings = holder.matches("tbody") && holder.parentElement.tHead;
  if (headings) rest.querySelector("table").prepend(headings.cloneNode(true));
  const row = holder.closest("[style*='display:flex']:has(> b:first-child)");
  const label = row && Object.assign(row.firstElementChild.cloneNode(true), { className: "repeated" });
  if (label) rest.querySelector("[style*='display:flex']").prepend(label);
  return { blocks: [...rest.children], continues: node !== column };
}

function shrinkToFit(main) {
  const over = () => main.scrollHeight > main.clientHeight || main.scrollWidth > main.clientWidth;
  for (let zoom = 0.98; over() && zoom > 0.4; zoom -= 0.02) main.style.setProperty("--zoom", zoom);
}

// Each result and each fold waits for a key press, and so does the text after it, so that a class can predict first.
function revealInSteps(main) {
  let step = -1;
  const waits = (part) => (part.classList.add("fragment"), (part.dataset.fragmentIndex = step));
  for (const block of main.children) {
    const before = block.previousElementSibling;
    const afterFold = before?.querySelector(".folded");
    if (before && (afterFold || isOutput(block) !== isOutput(before) || block.matches(".unfolded"))) step += 1;
    if (step >= 0) waits(block);
    for (const content of block.querySelectorAll(".folded")) (step += 1), waits(content);
  }
}

function newPage(parent, title) {
  const page = element("div", parent, { className: "page" });
  element("span", element("header", page), { textContent: title });
  return element("main", page);
}

function paginate(section, slides) {
  const heading = section.querySelector("h2")?.textContent;
  const column = newPage(document.body, "");
  column.style.cssText = `height: auto; font-family: ${getComputedStyle(slides).fontFamily}`;
  column.append(...blocksOf(section));
  [...column.children].forEach(unfold);
  stackTallColumns(column);
  const parts = cheapestCuts(column).map((cut) => cutOff(column, cut));
  parts.push({ blocks: [...column.children] });
  column.parentElement.remove();

  let stack;
  for (const { blocks, continues } of parts.reverse().filter((part) => part.blocks.length)) {
    // The rest of a long result goes below its first slide, so that Enter can pass over it.
    const goesOn = stack && (continues || blocks[0].matches(".unfolded"));
    const title = stack && heading ? `${document.title} \u203a ${heading}` : document.title;
    if (goesOn) stack.lastChild.querySelector("header").lastChild.prepend("continues \u00b7 ");
    if (!goesOn || !blocks.every(isOutput)) stack = element("section", slides);
    const slide = element("section", stack);
    const main = newPage(slide, title);
    const number = slides.childElementCount + (stack.childElementCount > 1 ? `.${stack.childElementCount}` : "");
    element("span", main.previousElementSibling, { textContent: number });
    main.append(...blocks);
    shrinkToFit(main);
    revealInSteps(main);
    const notes = blocks.flatMap((block) => block.notes ?? []);
    if (slide.previousSibling && !notes.length) notes.push(GOES_ON);
    element("aside", slide, { className: "notes" }).append(...notes);
  }
}

function paginateAll() {
  const slides = document.querySelector(".slides");
  const workbench = element("div", document.body); // Outside reveal.js, which hides slides until it has started.
  workbench.style.cssText = `position: absolute; font-family: ${getComputedStyle(slides).fontFamily}`;
  for (const section of slides.querySelectorAll(":scope > section > section")) paginate(section, workbench);
  slides.replaceChildren(...workbench.children);
  workbench.remove();
}
