"""Rebuilds atlas.ttf from the Noto fonts. Needs fontTools.

Usage: python3 subset.py FOLDER_OF_NOTO_FONTS
"""

import sys
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

# Each character comes from the first font that has it.
SOURCES = ["NotoMono", "NotoSansSymbols2", "NotoSansMath", "NotoSansSymbols"]
SYMBOLS = "⏮⏪⏴⏺⏹⏵⏸⏩⏭♩♪♫♬♭♮♯←↑→↓↔↕↖↗↘↙↺↻★☻🕨🕪αβγδεθλμξπρστφψωΓΔΘΛΠΣΦΨΩ∞ƒ∘∫∂∇√"
EM = 2048

fonts = [TTFont(Path(sys.argv[1]) / f"{name}-Regular.ttf") for name in SOURCES]
names = {code: f"u{code:04X}" for code in sorted([*range(32, 127), *range(160, 256), *map(ord, SYMBOLS)])}
glyphs = {".notdef": TTGlyphPen(None).glyph()}
metrics = {".notdef": (0, 0)}
for code, name in names.items():
    font = next(font for font in fonts if code in font.getBestCmap())
    source = font.getGlyphSet()[font.getBestCmap()[code]]
    scale = EM / font["head"].unitsPerEm
    outline, pen = DecomposingRecordingPen(font.getGlyphSet()), TTGlyphPen(None)
    source.draw(outline)
    outline.replay(TransformPen(pen, (scale, 0, 0, scale, 0, 0)))
    glyphs[name] = pen.glyph()
    metrics[name] = (round(source.width * scale), round(source.lsb * scale))

builder = FontBuilder(EM)
builder.setupGlyphOrder(list(glyphs))
builder.setupCharacterMap(names)
builder.setupGlyf(glyphs)
builder.setupHorizontalMetrics(metrics)
builder.setupHorizontalHeader(ascent=1900, descent=-500)
builder.setupNameTable(
    {
        "copyright": "\n".join(sorted({font["name"].getDebugName(0) for font in fonts})),
        "familyName": "Halfshade Atlas",
        "styleName": "Regular",
        "licenseDescription": "SIL Open Font License, Version 1.1",
    },
    mac=False,
)
builder.setupPost(keepGlyphNames=False)
builder.save(Path(__file__).with_name("atlas.ttf"))
