// A variable is read when its operation is carried out, after the other operands. `x++` still gives the old value.
float seed;
float next() { return seed += 1.; }
float halve(inout float x) { return x *= .5; }

void mainImage(out vec4 O, in vec2 P) {
    float x = 8. + float(iFrame > 999), y = x, z = x;
    bool ok = x * halve(x) == 16. && vec2(y, y *= 2.) == vec2(16) && seed + next() == 2. && z++ + 1. == 9.;
    O = vec4(!ok, ok, 0, 1);
}
