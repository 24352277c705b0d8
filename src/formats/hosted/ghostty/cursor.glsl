#define CURSORSTYLE_BLOCK 0
#define CURSORSTYLE_BLOCK_HOLLOW 1
#define CURSORSTYLE_BAR 2
#define CURSORSTYLE_UNDERLINE 3
#define CURSORSTYLE_LOCK 4

// The cursor's animation is a loop of numbered steps. The cursor types the last line, one character in each step, and
// then jumps around the screen and changes its style. The animation depends only on the time.
const float ghostty_keyTime = 0.11;
const float ghostty_jumpTime = 0.7;
const int ghostty_jumps = 6;
const int ghostty_steps = ghostty_typed + ghostty_jumps + 1;
const float ghostty_typingTime = float(ghostty_typed) * ghostty_keyTime;
const float ghostty_period = ghostty_typingTime + float(ghostty_jumps + 1) * ghostty_jumpTime;

// Returns the size of a character cell in whole pixels, chosen so that the whole terminal fits on the canvas.
vec2 ghostty_cellSize() {
    float width = max(floor(min(iResolution.x / 66.0, iResolution.y / 38.0)), 1.0);
    return vec2(width, 2.0 * width);
}

// Returns the number of the current step in the cursor's looping animation.
int ghostty_step() {
    float time = mod(iTime, ghostty_period);
    if (time < ghostty_typingTime) return int(time / ghostty_keyTime);
    return min(ghostty_typed + int((time - ghostty_typingTime) / ghostty_jumpTime), ghostty_steps - 1);
}

// Returns the value of iTime at which the current step of the cursor's animation began.
float ghostty_stepTime() {
    int keys = min(ghostty_step(), ghostty_typed);
    float within = float(keys) * ghostty_keyTime + float(ghostty_step() - keys) * ghostty_jumpTime;
    return floor(iTime / ghostty_period) * ghostty_period + within;
}

// Returns the cursor's column and row, counted from the top left, in the animation step `number`.
ivec2 ghostty_cell(int number) {
    if (number <= ghostty_typed) return ivec2(2 + number, ghostty_lastRow);
    int jump = number - ghostty_typed;
    return ivec2(4 + jump * 29 % 50, 1 + jump * 11 % (ghostty_lastRow - 1));
}

// Returns the pixel at the bottom left corner of a character cell, with y up.
vec2 ghostty_corner(ivec2 cell) {
    vec2 size = ghostty_cellSize();
    return vec2(float(cell.x + 1) * size.x, iResolution.y - size.x - float(cell.y + 1) * size.y);
}

// Returns the cursor's style in the animation step `number`. It is a bar for two jumps, an underline for one, and
// otherwise a block, as in an editor that changes its mode.
int ghostty_style(int number) {
    int jump = number - ghostty_typed;
    if (jump == 1 || jump == 2) return CURSORSTYLE_BAR;
    return jump == 4 ? CURSORSTYLE_UNDERLINE : CURSORSTYLE_BLOCK;
}

// Returns the cursor's size in pixels in the animation step `number`. The cursor starts at its cell's bottom left
// corner.
vec2 ghostty_cursorSize(int number) {
    vec2 cell = ghostty_cellSize();
    float thickness = min(max(floor(cell.x / 6.0), 1.0), cell.x / 4.0);
    int style = ghostty_style(number);
    return vec2(style == CURSORSTYLE_BAR ? thickness : cell.x, style == CURSORSTYLE_UNDERLINE ? thickness : cell.y);
}
