"""Inspect a deck: its slides in a browser, and its source."""

import re


def laid_out(page, deck, options=""):
    """Open the deck's print view, in which every slide is shown with all its steps."""
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{deck}?print-pdf{options}")
    page.wait_for_selector(".pdf-page")
    page.evaluate("document.fonts.ready")
    return page


def overflowing(page):
    """The headings of the slides on which anything runs into the margins or out of its box."""
    return page.evaluate("""() => [...document.querySelectorAll('.sheet')].filter(sheet => {
        const edge = sheet.getBoundingClientRect();
        return [...sheet.querySelectorAll(':not(figcaption, figcaption *)')].some(part => {
            const box = part.getBoundingClientRect();
            return box.width && (box.left < edge.left + 40 || box.right > edge.right - 40
                || box.bottom > edge.bottom - 36
                || (part.matches('pre, p, .equation') && part.scrollWidth > part.clientWidth + 2));
        });
    }).map(sheet => sheet.querySelector('h1, h2').textContent)""")


_BY_LABEL = r"\{(value|own)\}`[^`]*`|^`+\{.*|\]\([^)]*\)"
_NOT_QUANTITIES = (
    r"\b(weeks?|chapters?)\s\d+((,|\sand|\sto)\s\d+)*|^\d\. |[_^]\{?\d\}?|\b[a-z]+\d+\b"
)
_CONVENTIONS = {"0", "1", "0.05", "5%", "95%"}


def typed(deck):
    """The numbers and code that a deck's source spells out, with their lines."""
    skipped = re.compile(f"{_BY_LABEL}|{_NOT_QUANTITIES}", re.I | re.M)
    rest = skipped.sub(lambda match: "\n" * match[0].count("\n"), deck)
    return [
        f"{line}: {found}"
        for line, text in enumerate(rest.splitlines(), 1)
        for found in re.findall(r"^```\w+|\d+(?:[.,]\d+)*%?", text)
        if found not in _CONVENTIONS
    ]
