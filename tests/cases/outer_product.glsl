// outerProduct() exists in GLSL but not in Metal.
#define ZERO float(min(iFrame, 0))

void mainImage(out vec4 O, in vec2 P) {
    bool ok = outerProduct(vec3(1, 2, 3) + ZERO, vec2(1, 10)) == mat2x3(1, 2, 3, 10, 20, 30);
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
