#define CURSORSTYLE_BLOCK 0
#define CURSORSTYLE_BLOCK_HOLLOW 1
#define CURSORSTYLE_BAR 2
#define CURSORSTYLE_UNDERLINE 3
#define CURSORSTYLE_LOCK 4

vec4 ghostty_cursor(int number) {
    vec2 corner = ghostty_corner(ghostty_cell((number + ghostty_steps) % ghostty_steps));
    vec2 size = ghostty_cellSize();
    return vec4(corner.x, ghostty_runsDown ? iResolution.y - corner.y : corner.y + size.y, size);
}

// The corner with the least x and the greatest y, and then the size, in pixels.
vec4 iCurrentCursor = ghostty_cursor(ghostty_step());
vec4 iPreviousCursor = ghostty_cursor(ghostty_step() - 1);
// When the cursor last moved, on the clock of `iTime`.
float iTimeCursorChange = ghostty_stepTime();
vec4 iCurrentCursorColor = vec4(1.0);
vec4 iPreviousCursorColor = vec4(1.0);
int iCurrentCursorStyle = CURSORSTYLE_BLOCK;
int iPreviousCursorStyle = CURSORSTYLE_BLOCK;
int iCursorVisible = 1;
int iFocus = 1;
float iTimeFocus = 0.0;
vec3 iBackgroundColor = vec3(6.0, 7.0, 10.0) / 255.0;
vec3 iForegroundColor = iPalette[7];
vec3 iCursorColor = vec3(1.0);
vec3 iCursorText = iBackgroundColor;
vec3 iSelectionForegroundColor = iBackgroundColor;
vec3 iSelectionBackgroundColor = iForegroundColor;
