// A NaN differs from itself.
#define ZERO float(min(iFrame, 0))

void mainImage(out vec4 O, in vec2 P) {
    float nan = uintBitsToFloat(0x7fc00000u + uint(ZERO));
    bool ok = nan != 1. && isnan(nan);
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
