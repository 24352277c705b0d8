// A loop of unknown length may write a component of a vector or a matrix that it picks at run time.
void mainImage(out vec4 O, in vec2 P) {
    vec3 v = vec3(0);
    mat2 m[2] = mat2[](mat2(0), mat2(0));
    for (int i = 0; i < 8 + min(iFrame, 0); i++) {
        v[i % 3] += 1.;
        m[i / 4][i / 2 % 2][i % 2] = float(i);
    }
    bool ok = v == vec3(3, 3, 2) && m[0] == mat2(0, 1, 2, 3) && m[1] == mat2(4, 5, 6, 7);
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
