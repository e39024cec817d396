// Shows what the reader has solved and where they stopped. bookChecks lists each chapter's self-checks.
(() => {
  const here = document.currentScript.dataset.page;
  const address = (page) => new URL(`${document.documentElement.dataset.content_root}${page}.html`, location).href;
  const solved = (labels, { answers }) => labels.filter((label) => answers[label]?.right).length;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function markChapters(progress) {
    document.querySelectorAll(".solved-count").forEach((count) => count.remove());
    const links = [...document.querySelectorAll(".bd-docs-nav .toctree-l1 > a, article .toctree-l1 > a")];
    for (const [page, labels] of Object.entries(bookChecks)) {
      const count = solved(labels, progress);
      if (!count) continue;
      for (const link of links.filter(({ href }) => href.split("#")[0] === address(page))) {
        const title = `${count} of ${labels.length} self-checks solved`;
        link.append(make("span", { className: "solved-count", textContent: `${count}/${labels.length}`, title }));
      }
    }
  }

  function describeChapter(progress) {
    const [labels, panel] = [bookChecks[here], document.querySelector(".chapter-progress")];
    const memory = localStorage.forgets ? "This browser will not keep your answers." : "Your answers stay in this browser.";
    panel.querySelector("span").textContent = `${solved(labels, progress)} of ${labels.length} self-checks solved. ${memory}`;
    panel.querySelector("button").disabled = !labels.some((label) => label in progress.answers);
  }

  function describeBook(progress) {
    const [labels, panel] = [Object.values(bookChecks).flat(), document.querySelector(".book-progress")];
    const place = progress.place?.page in bookChecks ? progress.place : null;
    const link = panel.querySelector("a");
    panel.hidden = !place && !solved(labels, progress);
    link.hidden = !place;
    if (place) Object.assign(link, { href: `${address(place.page)}#${place.section}`, textContent: `Continue with ${place.title}` });
    panel.querySelector("span").textContent = `${solved(labels, progress)} of ${labels.length} self-checks solved.`;
  }

  function show() {
    const progress = progressStore.read();
    markChapters(progress);
    if (here in bookChecks) describeChapter(progress);
    if (document.querySelector(".book-progress")) describeBook(progress);
  }

  function followReader() {
    const sections = [...document.querySelectorAll("article > section, article > section > section")];
    const heading = (section) => section.querySelector("h1, h2").textContent.replace(/#$/, "");
    let last = null;
    const note = () => {
      const section = sections.findLast((each) => each.getBoundingClientRect().top < innerHeight / 3) ?? sections[0];
      if (section === last) return;
      last = section;
      const title = [...new Set([sections[0], section])].map(heading).join(": ");
      progressStore.update((progress) => (progress.place = { page: here, section: section.id, title }));
    };
    addEventListener("scroll", note, { passive: true });
    if (progressStore.read().place?.page !== here) note();
  }

  document.querySelector(".chapter-progress button")?.addEventListener("click", () => {
    if (!confirm("Clear your answers to this chapter?")) return;
    document.querySelectorAll("form.check").forEach((form) => form.reset());
    progressStore.update(({ answers }) => bookChecks[here].forEach((label) => delete answers[label]));
  });
  document.querySelector(".book-progress button")?.addEventListener("click", () => {
    if (!confirm("Clear all your answers, and your place in the book?")) return;
    progressStore.update((progress) => Object.assign(progress, { answers: {}, place: null }));
  });
  document.addEventListener("progress-changed", show);
  for (const change of ["storage", "pageshow"]) addEventListener(change, show);
  if (here in bookChecks) followReader();
  show();
})();
