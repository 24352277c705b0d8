// Whatever its bits, a NaN is drawn as 0.
void mainImage(out vec4 O, in vec2 P) {
    int payload = int(P.x) * 4099 + int(P.y);
    O = vec4(intBitsToFloat(0x7fc00000 | payload), 1, intBitsToFloat(0xffc00000 | payload), 1);
}
