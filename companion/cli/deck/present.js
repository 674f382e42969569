// Start reveal.js. Whatever the class sees follows from its place in the deck, which the speaker view shares.
const isPreview = new URLSearchParams(location.search).has("receiver"); // One of the speaker view's two frames.
const addressOf = (url) => url.split(/[?#]/)[0];

function showFolds() {
  for (const content of document.querySelectorAll(".folded")) content.parentElement.open = content.matches(".visible");
}

// A click on a fold goes to the step at which it is open, or back to the one before.
function followFold(fold) {
  const content = fold.querySelector(":scope > .folded");
  const target = content ?? document.querySelector(`.unfolded[data-fold="${fold.dataset.fold}"]`);
  const { h, v } = Reveal.getIndices(target.closest("section"));
  Reveal.slide(h, v, Number(target.dataset.fragmentIndex ?? -1) - fold.open);
}

function onClick(event) {
  const summary = event.target.closest("summary");
  const link = event.target.closest("a[href]");
  if (summary) {
    event.preventDefault();
    followFold(summary.parentElement);
  } else if (link && isPreview) {
    event.preventDefault();
    parent.opener.postMessage({ follow: link.href }, "*");
  }
}

// The speaker view outlives a deck. It takes the next one's notes by itself, but its frames have to be told.
function onMessage({ data, source }) {
  if (isPreview) {
    if (source === parent.opener && data.deck && data.deck !== addressOf(location.href)) {
      location.replace(data.deck + location.search + data.place);
    }
  } else if (source?.top.opener === window) {
    if (typeof data === "string" && data.includes('"heartbeat"')) {
      const here = { deck: addressOf(location.href), place: location.hash };
      for (let at = 0; at < source.length; at++) source[at].postMessage(here, "*");
    }
    if (data.ready) Reveal.dispatchEvent({ type: "overviewhidden" }); // One of the events on which the state is sent.
    if ([...document.links].some((link) => link.href === data.follow)) location.assign(data.follow);
  }
}

addEventListener("load", async () => {
  paginateAll();
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0.02,
    center: false,
    controls: false, // They would cover the text.
    hash: true,
    navigationMode: "linear", // A clicker sends an arrow or Page Down, and each must reach every slide.
    transition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    plugins: [RevealNotes],
  });
  const pastTheRest = () => Reveal.slide(Reveal.getIndices().h + 1, 0);
  Reveal.addKeyBinding({ keyCode: 13, key: "Enter", description: "Pass over the rest of a long result" }, pastTheRest);
  if (!Reveal.isPrintView()) {
    for (const event of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(event, showFolds);
    showFolds();
  }
  addEventListener("click", onClick);
  addEventListener("message", onMessage);
  if (isPreview) parent.opener?.postMessage({ ready: true }, "*");
});
