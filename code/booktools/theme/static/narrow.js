// On a narrow screen: mark what scrolls sideways, enlarge figures, and put the contents away once used.
(() => {
  const boxes = document.querySelectorAll("article :is(pre, div.math, .text_html, .pst-scrollable-table-container)");
  // All are measured before any is marked, or the page would be laid out again for each.
  const markBoxes = (changed) => {
    const measure = (box) => [box, box.scrollWidth > box.offsetWidth + 1, box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight];
    for (const [box, isCutOff, canScroll] of changed.map(measure)) {
      box.classList.toggle("scrolls", isCutOff);
      if (!box.matches("div.math")) box.tabIndex = canScroll ? 0 : -1;
    }
  };
  // Maths cannot break across lines, so a piece that is wider than its paragraph has to scroll.
  const markMaths = (holder) => {
    for (const piece of holder.querySelectorAll(".unbroken")) {
      const tooWide = piece.firstElementChild.getBoundingClientRect().width > holder.clientWidth - 8;
      piece.classList.toggle("scrolls", tooWide);
      if (tooWide) piece.tabIndex = 0;
    }
  };
  const paragraphs = new Set([...document.querySelectorAll("article .unbroken")]
    .filter((piece) => !piece.closest("table")).map((piece) => piece.closest("p")).filter(Boolean));

  for (const [elements, mark] of [[boxes, markBoxes], [paragraphs, (changed) => changed.forEach(markMaths)]]) {
    const watcher = new ResizeObserver((changes) => requestAnimationFrame(() => mark(changes.map(({ target }) => target))));
    document.fonts.ready.then(() => elements.forEach((element) => watcher.observe(element)));
  }

  const enlarged = Object.assign(document.createElement("dialog"), { className: "enlarged", ariaLabel: "Enlarged figure" });
  enlarged.innerHTML = '<button type="button">Close</button><div tabindex="0"></div>';
  enlarged.addEventListener("click", () => enlarged.close());
  document.body.append(enlarged);
  for (const button of document.querySelectorAll("button.enlarge")) {
    const image = button.nextElementSibling;
    const enlarge = () => {
      if (!button.offsetParent) return; // The screen is wide enough already.
      enlarged.lastChild.replaceChildren(image.cloneNode());
      enlarged.showModal();
    };
    for (const target of [image, button]) target.addEventListener("click", enlarge);
  }

  for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
    drawer.addEventListener("click", ({ target }) => target.closest("a[href]") && drawer.close());
  }
})();
