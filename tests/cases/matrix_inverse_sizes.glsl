// inverse() is right for every size, also in a constant.
#define ZERO float(min(iFrame, 0))
const mat2 A = inverse(mat2(1, 2, 3, 4));

void mainImage(out vec4 O, in vec2 P) {
    mat4 m = mat4(2, 1, 0, 3, 0, 1, 4, 1, 5, 2, 1, 0, 1, 0, 2, 7) + ZERO;
    vec4 v = vec4(1, -2, 3, 5);
    bool ok = distance(inverse(m) * (m * v), v) < 1e-3 && distance(A * vec2(7, 10), vec2(1, 2)) < 1e-4;
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
