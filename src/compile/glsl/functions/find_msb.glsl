genIType hs_findMSB(genIType bits) { return findMSB(bits); }
// The shift keeps the top bit from being read as a sign.
genIType hs_findMSB(genUType bits) { return findMSB(genIType(bits >> 1)) + genIType(min(bits, 1u)); }
