"""Cut the installed fonts down to the characters that the book needs."""

import re
import shutil
from io import BytesIO
from pathlib import Path

from sphinx.application import Sphinx

from ..execution import inputs, store

_TEXT = "20-7E,A0-17F,302,304,391-3C9,2010-2026,2030-2033,2070-2089,2190-2193,2212,2248,2264-2265"
_MATHS = (
    "20-7E,A0-B7,D7,E9,F7,2C6-2DC,302-307,391-3F5,2016-2034,203E,2061-2064,210E,2113,211D,2190-2194,"
    "21D2,2202,2208,220F-2217,221A-221E,2223-2225,222B,223C,2248,2260-2265,22A4-22A5,22C5,"
    "22EE-22F1,23DE-23DF,2605-2606,1D400-1D467,1D4A9,1D6C2-1D6E1,1D6FC-1D71B,1D736-1D755,"
    "1D7CE-1D7D7"
)
_SERIF, _SANS = "font_source_serif_pro/SourceSerifPro", "font_source_sans_pro/SourceSansPro"
_FONTS = {
    "serif": (f"{_SERIF}-Regular.ttf", _TEXT),
    "serif-italic": (f"{_SERIF}-It.ttf", _TEXT),
    "serif-bold": (f"{_SERIF}-Semibold.ttf", _TEXT),
    "sans": (f"{_SANS}-Regular.ttf", _TEXT),
    "sans-bold": (f"{_SANS}-Semibold.ttf", _TEXT),
    "maths": ("ziamath/STIXTwoMath-Regular.ttf", _MATHS),
}
_ICON_FONT = "_static/vendor/fontawesome/webfonts/fa-solid-900"
# The icons that the theme's buttons, sidebar and admonitions use.
_ICONS = (
    "F002,F00D,F019,F03A,F042,F052-F054,F057-F05A,F062,F06A,F071,F077-F078,F0A1,F0C9,F0EB,F0F3,"
    "F104-F105,F121,F15B,F185-F186,F1C1,F35D,F550"
)


def setup(app: Sphinx) -> None:
    app.connect("build-finished", _write_fonts)


def _write_fonts(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    folder = Path(app.outdir) / "_static" / "fonts"
    folder.mkdir(exist_ok=True)
    wanted = {"icons": (Path(app.outdir) / f"{_ICON_FONT}.ttf", _ICONS)}
    for name, (place, characters) in _FONTS.items():
        package, file = place.split("/")
        wanted[name] = next(inputs.installed(package).glob(f"*/{file}")), characters
    for name, (source, characters) in wanted.items():
        # Cutting is slow, so its results outlast the site, which is often cleared.
        recipe = inputs.digest(source.read_bytes() + Path(__file__).read_bytes())
        kept = Path(app.doctreedir).parent / ".fonts" / f"{recipe}.woff2"
        if not store.is_sound(kept):
            store.keep(kept, _subset(source, characters))
        shutil.copyfile(kept, folder / f"{name}.woff2")
    # The theme would otherwise fetch the whole icon font as well as ours.
    theme = Path(app.outdir) / "_static" / "styles" / "pydata-sphinx-theme.css"
    whole = r"url\([^)]*fa-solid-900\.woff2\) format\(\"woff2\"\)"
    theme.write_text(re.sub(whole, "url(../fonts/icons.woff2)", theme.read_text("utf-8")), "utf-8")


def _subset(source: Path, characters: str) -> bytes:
    # Slow to import, and seldom needed.
    from fontTools import subset
    from fontTools.ttLib.tables._g_l_y_f import USE_MY_METRICS

    # Only the copyright and licence names stay: the licences reserve the fonts' own names.
    options = subset.Options(flavor="woff2", hinting=False, name_IDs=[0, 13, 14])
    options.layout_features = ["kern", "liga", "ccmp", "mark", "tnum", "dtls", "flac"]
    options.drop_tables += ["FFTM", "SVG"]
    font, cutter = subset.load_font(source, options), subset.Subsetter(options)
    cutter.populate(unicodes=subset.parse_unicodes(characters))
    cutter.subset(font)
    # The serif's % and … claim the width of one of their parts, and WebKit believes them.
    for name in font.getGlyphOrder():
        for part in getattr(font["glyf"][name], "components", []):
            part.flags &= ~USE_MY_METRICS
    subset.save_font(font, cut := BytesIO(), options)
    return cut.getvalue()
