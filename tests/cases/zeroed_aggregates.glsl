// Structs and arrays are zeroed too, each time round a loop and as out parameters.
struct ray { vec2 at; };
void bump(out ray ray, out float[2] pair) { ray.at += 1.; pair[1] += 1.; }

void mainImage(out vec4 O, in vec2 P) {
    bool ok = true;
    for (int i = min(iFrame, 0); i < 3; i++) {
        ray a, b[2];
        float pair[2];
        a.at += 1., b[1].at += 1.;
        ok = ok && a.at.x + b[1].at.y == 2.;
        bump(a, pair);
        ok = ok && a.at.x + pair[1] == 2.;
    }
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
