
// What GLSL ES 3.10 has built in.
int bitCount(uint v) {
    v -= v >> 1 & 0x55555555u;
    v = (v & 0x33333333u) + (v >> 2 & 0x33333333u);
    return int((v + (v >> 4) & 0x0f0f0f0fu) * 0x01010101u >> 24);
}
uint bitfieldReverse(uint v) {
    v = v >> 1 & 0x55555555u | (v & 0x55555555u) << 1;
    v = v >> 2 & 0x33333333u | (v & 0x33333333u) << 2;
    v = v >> 4 & 0x0f0f0f0fu | (v & 0x0f0f0f0fu) << 4;
    v = v >> 8 & 0x00ff00ffu | (v & 0x00ff00ffu) << 8;
    return v >> 16 | v << 16;
}
int findLSB(uint v) { return v == 0u ? -1 : bitCount(~v & v - 1u); }
int findMSB(uint v) { return v == 0u ? -1 : 31 - findLSB(bitfieldReverse(v)); }
uint bitfieldExtract(uint v, int at, int bits) { return bits == 0 ? 0u : v << 32 - at - bits >> 32 - bits; }
uint bitfieldInsert(uint v, uint part, int at, int bits) {
    uint mask = bits == 0 ? 0u : ~0u >> 32 - bits << at;
    return v & ~mask | part << at & mask;
}
float ldexp(float v, int power) { return v * exp2(float(power)); }

int bitCount(int v) { return bitCount(uint(v)); }
int bitfieldReverse(int v) { return int(bitfieldReverse(uint(v))); }
int findLSB(int v) { return findLSB(uint(v)); }
int findMSB(int v) { return findMSB(uint(v < 0 ? ~v : v)); }
int bitfieldExtract(int v, int at, int bits) { return bits == 0 ? 0 : v << 32 - at - bits >> 32 - bits; }
int bitfieldInsert(int v, int part, int at, int bits) { return int(bitfieldInsert(uint(v), uint(part), at, bits)); }

#define HS_EACH(R, N, value) { R r; for (int i = 0; i < N; i++) r[i] = value; return r; }
#define HS_VECTOR_BITS(T, I, N) \
    I bitCount(T v) HS_EACH(I, N, bitCount(v[i])) \
    T bitfieldReverse(T v) HS_EACH(T, N, bitfieldReverse(v[i])) \
    I findLSB(T v) HS_EACH(I, N, findLSB(v[i])) \
    I findMSB(T v) HS_EACH(I, N, findMSB(v[i])) \
    T bitfieldExtract(T v, int at, int bits) HS_EACH(T, N, bitfieldExtract(v[i], at, bits)) \
    T bitfieldInsert(T v, T part, int at, int bits) HS_EACH(T, N, bitfieldInsert(v[i], part[i], at, bits))
#define HS_VECTORS(F, I, U, N) \
    HS_VECTOR_BITS(I, I, N) HS_VECTOR_BITS(U, I, N) F ldexp(F v, I power) { return v * exp2(F(power)); }
HS_VECTORS(vec2, ivec2, uvec2, 2)
HS_VECTORS(vec3, ivec3, uvec3, 3)
HS_VECTORS(vec4, ivec4, uvec4, 4)
