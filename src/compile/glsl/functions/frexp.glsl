// Splits x into a significand, which is returned, and a power of two. A subnormal number counts as zero, as GLSL
// allows.
genFType hs_frexp(genFType x, out genIType exponent) {
    genUType bits = floatBitsToUint(x);
    genUType biased = bits >> 23 & 0xffu;
    genUType isNormal = min(biased, 1u);
    exponent = (genIType(biased) - 126) * genIType(isNormal);
    return uintBitsToFloat(bits & 0x80000000u | (bits & 0x7fffffu | 0x3f000000u) * isNormal);
}
