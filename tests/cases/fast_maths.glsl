// tanh of a large number is 1, and a NaN or an infinity is known as one, also where a compiler uses fast maths.
void mainImage(out vec4 O, in vec2 P) {
    float zero = min(iTime, 0.);
    vec3 odd = uintBitsToFloat(uvec3(0x7fc00000u, 0xff800000u, 0x7f7fffffu) + uint(zero));
    bool ok = distance(tanh(vec3(90., -1e30, 0.5) + zero), vec3(1, -1, 0.462117)) < 1e-4;
    ok = ok && isnan(odd) == bvec3(true, false, false) && isinf(odd) == bvec3(false, true, false) && isnan(odd.x);
    O = ok ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
