// The cursor types the last line, a character a step, and then jumps about. It depends on the time alone.
const float ghostty_keyTime = 0.11;
const float ghostty_jumpTime = 0.7;
const int ghostty_jumps = 6;
const int ghostty_steps = ghostty_typed + ghostty_jumps + 1;
const float ghostty_typingTime = float(ghostty_typed) * ghostty_keyTime;
const float ghostty_period = ghostty_typingTime + float(ghostty_jumps + 1) * ghostty_jumpTime;

vec2 ghostty_cellSize() {
    float width = max(floor(min(iResolution.x / 66.0, iResolution.y / 38.0)), 1.0);
    return vec2(width, 2.0 * width);
}

int ghostty_step() {
    float time = mod(iTime, ghostty_period);
    if (time < ghostty_typingTime) return int(time / ghostty_keyTime);
    return min(ghostty_typed + int((time - ghostty_typingTime) / ghostty_jumpTime), ghostty_steps - 1);
}

float ghostty_stepTime() {
    int keys = min(ghostty_step(), ghostty_typed);
    float within = float(keys) * ghostty_keyTime + float(ghostty_step() - keys) * ghostty_jumpTime;
    return floor(iTime / ghostty_period) * ghostty_period + within;
}

// The column and the row, from the top left.
ivec2 ghostty_cell(int number) {
    if (number <= ghostty_typed) return ivec2(2 + number, ghostty_lastRow);
    int jump = number - ghostty_typed;
    return ivec2(4 + jump * 29 % 50, 1 + jump * 11 % (ghostty_lastRow - 1));
}

// The bottom left corner of a cell, with y up.
vec2 ghostty_corner(ivec2 cell) {
    vec2 size = ghostty_cellSize();
    return vec2(float(cell.x + 1) * size.x, iResolution.y - size.x - float(cell.y + 1) * size.y);
}
