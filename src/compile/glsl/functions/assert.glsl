// Shadertoy's st_assert. If the condition is false, it records a colour for the pixel in hs_failed, where 1 to 4 mean
// red, green, blue and yellow. The highest number wins.
void hs_st_assert(bool condition, int color) {
    if (!condition) hs_failed = max(hs_failed, color >= 0 && color < 3 ? color + 1 : 4);
}
void hs_st_assert(bool condition) { hs_st_assert(condition, 0); }
