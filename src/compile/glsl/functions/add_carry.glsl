// Returns x + y modulo 2^32, and sets carry to 1 where the sum overflows.
genUType hs_uaddCarry(genUType x, genUType y, out genUType carry) {
    genUType sum = x + y;
    carry = (x & y | (x | y) & ~sum) >> 31;
    return sum;
}
