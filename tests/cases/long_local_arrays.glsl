// Long arrays that are filled element by element are read at any index, before and after a change.
#define EIGHT(F, n) F(n) F(n + 1) F(n + 2) F(n + 3) F(n + 4) F(n + 5) F(n + 6) F(n + 7)
#define ALL(F) EIGHT(F, 0) EIGHT(F, 8) EIGHT(F, 16) EIGHT(F, 24) EIGHT(F, 32) EIGHT(F, 40)
#define FILL(n) points[n] = vec2(n, P.y); counts[n] = uint(n);

uint counts[49];

uint count(uint i) { return counts[i]; }

void mainImage(out vec4 O, in vec2 P) {
    int i = int(P.x) % 48;
    vec2 points[48];
    bool ok = points[i] == vec2(0);
    ALL(FILL)
    ok = ok && points[i] == vec2(i, P.y) && points[i][i & 1] == vec2(i, P.y)[i & 1] && count(uint(i)) == uint(i);
    points[7].x = -1.;
    ok = ok && points[i].x == (i == 7 ? -1. : float(i)) && points[i + 99].x == 47. && count(uint(iFrame + 48)) == 0u;
    O = vec4(!ok, ok, 0, 1);
}
