// Computes the 64-bit product of x and y by long multiplication in digits of 16 bits.
void hs_umulExtended(genUType x, genUType y, out genUType high, out genUType low) {
    genUType xLow = x & 0xffffu, xHigh = x >> 16;
    genUType yLow = y & 0xffffu, yHigh = y >> 16;
    genUType first = xHigh * yLow + (xLow * yLow >> 16);
    genUType second = xLow * yHigh + (first & 0xffffu);
    high = xHigh * yHigh + (first >> 16) + (second >> 16);
    low = x * y;
}
// A negative factor is 2^32 too large as an unsigned number, which adds the other factor to the high half.
void hs_imulExtended(genIType x, genIType y, out genIType high, out genIType low) {
    genUType unsignedHigh, unsignedLow;
    hs_umulExtended(genUType(x), genUType(y), unsignedHigh, unsignedLow);
    high = genIType(unsignedHigh) - (x >> 31 & y) - (y >> 31 & x);
    low = genIType(unsignedLow);
}
