#include <halfshade/text>

// Renders the simulated terminal: the text in CELLS, as far as the cursor has typed it, and the cursor.
void mainImage(out vec4 color, in vec2 pixel) {
    vec3 background = vec3(6.0, 7.0, 10.0) / 255.0;
    vec2 size = ghostty_cellSize();
    vec2 within = (pixel - ghostty_corner(ivec2(0))) / size;
    ivec2 cell = ivec2(floor(within.x), -floor(within.y));
    bool isOnScreen = cell.x >= 0 && cell.x < COLUMNS && cell.y >= 0 && cell.y <= ghostty_lastRow;
    bool isTyped = cell.y < ghostty_lastRow || cell.x < 2 + ghostty_step();
    int content = isOnScreen && isTyped ? CELLS[cell.y * COLUMNS + cell.x] : 32;

    int code = content & 255;
    // A `#` is drawn as a solid block, to show a colour of the palette.
    float ink = code == 35 ? 1.0 : clamp(0.5 - hsGlyph(fract(within) * vec2(0.5, 1.0), code) * size.y, 0.0, 1.0);
    bool isInShape = all(lessThanEqual(fract(within) * size, ghostty_cursorSize(ghostty_step())));
    bool hasCursor = cell == ghostty_cell(ghostty_step()) && isInShape;
    // Only a block cursor shows the character beneath it.
    if (hasCursor && ghostty_style(ghostty_step()) != CURSORSTYLE_BLOCK) ink = 0.0;
    color = vec4(hasCursor ? mix(vec3(1.0), background, ink) : mix(background, iPalette[content >> 8], ink), 1.0);
}
