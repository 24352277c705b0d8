// A shader may overload a built-in function, or define one that GLSL once lacked.
vec4 mix(vec4 a, vec4 b, bool c) { return c ? b : a; }
float mix(float a, float b, bool c) { return c ? b : a; }
mat2 inverse(mat2 m) { return -m; }

void mainImage(out vec4 O, in vec2 P) {
    bool ok = mix(vec4(1), vec4(2), P.x > 0.).x == 2. && mix(0., 4., .5) == 2. && inverse(mat2(P.x))[0].x == -P.x;
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
