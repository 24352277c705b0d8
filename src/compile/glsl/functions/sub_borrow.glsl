// Returns x - y modulo 2^32, and sets borrow to 1 where y is greater than x.
genUType hs_usubBorrow(genUType x, genUType y, out genUType borrow) {
    genUType difference = x - y;
    borrow = (~x & y | (~x | y) & difference) >> 31;
    return difference;
}
