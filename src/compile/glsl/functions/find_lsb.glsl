genIType hs_findLSB(genIType bits) { return findLSB(bits); }
genIType hs_findLSB(genUType bits) { return findLSB(genIType(bits)); }
