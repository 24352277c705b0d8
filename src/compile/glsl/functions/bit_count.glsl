genIType hs_bitCount(genIType bits) { return bitCount(bits); }
genIType hs_bitCount(genUType bits) { return bitCount(genIType(bits)); }
