genUType hs_usubBorrow(genUType x, genUType y, out genUType borrow) {
    genUType difference = x - y;
    borrow = (~x & y | (~x | y) & difference) >> 31;
    return difference;
}
