// Cut each section of the lesson into slides that fit. Only the browser knows how tall text is, so it is done here.
const WIDTH = 1280;
const HEIGHT = 720;
const KEPT_WHOLE = 240; // A part of a card that is no taller than this moves to the next slide, and is not cut.
const SMALLEST_PICTURE = 360; // A picture shrinks this far to stay beside its text.
const NEVER_CUT = "img, svg, details:not([open]), thead";

const isOutput = (block) => block.matches(".jp-OutputArea-output");
const isCode = (block) => block.matches(".jp-InputArea-editor");
const isHeading = (block) => block.matches("h1, h2, h3, h4");
// A picture's own alt text serves in a deck, so the one-pixel copy of it that JupyterLab needs is left out.
const isShown = (block) => !block.closest("aside.notes") && block.firstElementChild?.style.height !== "1px";
const fits = (main) => main.scrollHeight <= main.clientHeight;
const isBlank = (node) => !node.textContent.trim() && !node.querySelector?.(NEVER_CUT) && !node.matches?.(NEVER_CUT);

function element(tag, parent, text = "") {
  return Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text });
}

// Move as much of `source` into `target` as the slide has room for.
function pour(source, target, main) {
  for (const node of [...source.childNodes]) {
    target.append(node);
    if (fits(main)) continue;
    const cut = !node.matches?.(NEVER_CUT) && (node.offsetHeight > KEPT_WHOLE || node.nodeType === Node.TEXT_NODE);
    source.prepend(node);
    if (cut) pourPart(node, target, main);
    return;
  }
}

// Put the start of `node` into `target`, and leave the rest in `node`.
function pourPart(node, target, main) {
  const part = target.appendChild(node.cloneNode(false));
  if (node.nodeType === Node.TEXT_NODE) {
    const words = node.data.match(/\S{1,80}\s?|\s/gu);
    let [fitting, tooMany] = [0, words.length];
    while (tooMany - fitting > 1) {
      const middle = (fitting + tooMany) >> 1;
      part.data = words.slice(0, middle).join("");
      if (fits(main)) fitting = middle;
      else tooMany = middle;
    }
    [part.data, node.data] = [words.slice(0, fitting).join(""), words.slice(fitting).join("")];
    return;
  }
  pour(node, part, main);
  if (isBlank(part) || !fits(main)) {
    node.prepend(...part.childNodes);
    part.remove();
  } else if (node.matches("ol")) node.start += part.children.length;
  else if (node.matches("table") && part.tHead) node.prepend(part.tHead.cloneNode(true));
}

// What belongs on one slide if it can: a heading or a last paragraph with what follows it, and code with its output.
function groupsOf(blocks) {
  const groups = [];
  blocks.forEach((block, index) => {
    const before = blocks[index - 1];
    const introduced = before && (isHeading(before) || (isCode(block) && before.matches("p")));
    if (introduced || (before && isOutput(block))) groups.at(-1).push(block);
    else groups.push([block]);
  });
  return groups;
}

// Each result waits for a key press, and so does the text after it, so that a class can predict first.
function revealInSteps(main) {
  let step = 0;
  for (const block of main.children) {
    const before = block.previousElementSibling;
    if (before && isOutput(block) !== isOutput(before)) step += 1;
    if (step) {
      block.classList.add("fragment");
      block.dataset.fragmentIndex = step;
    }
  }
}

function paginate(section, slides) {
  const notes = [...section.querySelectorAll("aside.notes .jp-RenderedMarkdown")];
  const blocks = [...section.querySelectorAll(".jp-MarkdownOutput > *, .jp-InputArea-editor, .jp-OutputArea-output")];
  const title = section.querySelector("h2")?.textContent;
  let stack, main;

  // The rest of a long output goes below its first slide, so that the right arrow passes over it.
  function newSlide(below = false) {
    if (below) main.previousElementSibling.lastChild.prepend("more below \u2193 \u00b7 ");
    else stack = element("section", slides);
    const slide = element("section", stack);
    const page = Object.assign(element("div", slide), { className: "page" });
    const header = element("header", page);
    element("span", header, main && title ? `${document.title} \u203a ${title}` : document.title);
    element("span", header, slides.childElementCount);
    main = element("main", page);
    const aside = Object.assign(element("aside", slide), { className: "notes" });
    aside.append(...notes.map((note) => note.cloneNode(true)));
  }

  function placeWhole(group) {
    main.append(...group);
    if (fits(main)) return true;
    group.forEach((block) => block.remove());
    return false;
  }

  function place(block) {
    if (placeWhole([block])) return;
    const picture = block.querySelector(".jp-RenderedImage > img");
    if (picture) {
      main.append(block);
      const room = picture.offsetHeight - (main.scrollHeight - main.clientHeight) - 1;
      if (room >= SMALLEST_PICTURE) return (picture.style.maxHeight = `${room}px`);
    }
    const needsCutting = main.appendChild(block).offsetHeight > main.clientHeight;
    block.remove();
    if (main.childElementCount && !needsCutting) newSlide();
    while (!placeWhole([block])) {
      const wasEmpty = !main.childElementCount;
      const left = block.textContent.length + block.querySelectorAll("*").length;
      pourPart(block, main, main);
      if (wasEmpty && left <= block.textContent.length + block.querySelectorAll("*").length) {
        return main.replaceChildren(block); // It cannot be cut, so it scrolls.
      }
      if (isBlank(block)) return;
      newSlide(isOutput(block) && isOutput(main.lastElementChild ?? block));
    }
  }

  newSlide();
  for (const group of groupsOf(blocks.filter(isShown))) {
    if (stack.childElementCount === 1 && placeWhole(group)) continue;
    if (main.childElementCount) newSlide();
    group.forEach(place);
  }
}

addEventListener("load", async () => {
  const slides = document.querySelector(".slides");
  const workbench = element("div", document.body); // Outside reveal.js, which hides slides until it has started.
  workbench.style.cssText = `position: absolute; font-family: ${getComputedStyle(slides).fontFamily}`;
  for (const section of slides.querySelectorAll(":scope > section > section")) paginate(section, workbench);
  workbench.querySelectorAll(".page > main").forEach(revealInSteps);
  slides.replaceChildren(...workbench.children);
  workbench.remove();
  await Reveal.initialize({
    width: WIDTH,
    height: HEIGHT,
    margin: 0.02,
    center: false,
    controls: false, // They would cover the text.
    hash: true,
    transition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    plugins: [RevealNotes],
  });
});
