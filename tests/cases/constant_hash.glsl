// A hash of constants is rounded to 32 bits at each step, as it would be for variables.
#define HASH(n) fract((n) * vec2(31.4159, 27.1828) * 54321.987)
const vec2 FIXED = HASH(0.61);

void mainImage(out vec4 O, in vec2 P) {
    bool ok = HASH(0.61) == vec2(0.1875, 0.5) && FIXED == HASH(0.61);
    O = vec4(!ok, ok, 0, 1);
}
