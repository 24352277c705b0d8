// Long arrays of constants are read at any index, which is clamped; those that are written stay variables.
#define EIGHT(F, n) F(n), F(n + 1), F(n + 2), F(n + 3), F(n + 4), F(n + 5), F(n + 6), F(n + 7)
#define TABLE(F) (EIGHT(F, 0), EIGHT(F, 8), EIGHT(F, 16), EIGHT(F, 24), EIGHT(F, 32), EIGHT(F, 40), EIGHT(F, 48), EIGHT(F, 56), F(64))
#define POINT(n) vec3(n, -(n), 2)
#define TURN(n) mat3(n, 1, 2, 3, 4, 5, 6, 7, -(n))

const vec3 POINTS[] = vec3[] TABLE(POINT);
mat3 turns[] = mat3[] TABLE(TURN);
float written[] = float[] TABLE(float);

int nested(int i) {
    if (i >= 0) {
        int counts[] = int[] TABLE(int);
        if (i % 2 == 0) return counts[uint(i)];
        return counts[i];
    }
    return -1;
}

void mainImage(out vec4 O, in vec2 P) {
    int i = int(P.x) % 65;
    written[i] = -1.;
    uint sometimes[65];
    if (P.x < 0.) sometimes = uint[] TABLE(uint);
    bool ok = POINTS[i] == POINT(i) && turns[i] == TURN(i) && POINTS[i].y == -float(i) && nested(i) == i;
    ok = ok && POINTS[i + 99].x == 64. && POINTS[i - 99].z == 2. && written[i] == -1. && sometimes[i] == 0u;
    O = vec4(!ok, ok, 0, 1);
}
