// 1 to 4 stand for red, green, blue and yellow; the highest wins.
void hs_st_assert(bool holds, int color) { if (!holds) hs_failed = max(hs_failed, color >= 0 && color < 3 ? color + 1 : 4); }
void hs_st_assert(bool holds) { hs_st_assert(holds, 0); }
