// Returns the cursor's rectangle in the animation step `number`, in the form of iCurrentCursor.
vec4 ghostty_cursor(int number) {
    number = (number + ghostty_steps) % ghostty_steps;
    vec2 corner = ghostty_corner(ghostty_cell(number));
    vec2 size = ghostty_cursorSize(number);
    return vec4(corner.x, ghostty_runsDown ? iResolution.y - corner.y : corner.y + size.y, size);
}

// The cursor's rectangle in pixels: xy is the corner with the least x and the greatest y, and zw is the size.
vec4 iCurrentCursor = ghostty_cursor(ghostty_step());
vec4 iPreviousCursor = ghostty_cursor(ghostty_step() - 1);
// The value of `iTime` when the cursor last moved.
float iTimeCursorChange = ghostty_stepTime();
vec4 iCurrentCursorColor = vec4(1.0);
vec4 iPreviousCursorColor = vec4(1.0);
int iCurrentCursorStyle = ghostty_style(ghostty_step());
int iPreviousCursorStyle = ghostty_style(ghostty_step() - 1);
int iCursorVisible = 1;
int iFocus = 1;
float iTimeFocus = 0.0;
vec3 iBackgroundColor = vec3(6.0, 7.0, 10.0) / 255.0;
vec3 iForegroundColor = iPalette[7];
vec3 iCursorColor = vec3(1.0);
vec3 iCursorText = iBackgroundColor;
vec3 iSelectionForegroundColor = iBackgroundColor;
vec3 iSelectionBackgroundColor = iForegroundColor;
