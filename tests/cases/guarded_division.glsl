// An integer division by a constant zero compiles. Only its result is undefined.
const int STEPS = 1;

void mainImage(out vec4 O, in vec2 P) {
    ivec2 pixel = ivec2(P);
    int share = STEPS > 1 ? pixel.x / (STEPS - 1) + pixel.y % (STEPS - 1) : 0;
    bool ok = share == 0 && (pixel / ivec2(STEPS - 1, 1)).y == pixel.y;
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
