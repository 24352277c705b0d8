// The geometric functions take plain floats too.
#define ZERO float(min(iFrame, 0))

void mainImage(out vec4 O, in vec2 P) {
    float x = ZERO - 3.;
    bool ok = normalize(x) == -1. && reflect(x, 1.) == 3. && faceforward(1., x, 1.) == 1. && length(x) == 3.;
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
