// The fork's images 0 to 2 lie one after the other in a storage buffer, and 3 to 5 are those of the frame before.
uint bonzomatic_front[];
uint bonzomatic_back[];
ivec2 bonzomatic_imageSize(int image) { return ivec2(iResolution.xy); }
// It is negative outside the image.
int bonzomatic_index(int image, ivec2 pixel) {
    ivec2 size = bonzomatic_imageSize(image);
    bool isInside = all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, size));
    return isInside ? (image % 3 * size.y + pixel.y) * size.x + pixel.x : -1;
}
uvec4 bonzomatic_imageLoad(int image, ivec2 pixel) {
    int index = bonzomatic_index(image, pixel);
    if (index < 0) return uvec4(0);
    if (image < 3) return uvec4(bonzomatic_front[index], 0, 0, 1);
    return uvec4(bonzomatic_back[index], 0, 0, 1);
}
#define BONZOMATIC_ATOMIC(name, operation) \
    uint name(int image, ivec2 pixel, uint value) { \
        int index = bonzomatic_index(image, pixel); \
        if (index < 0) return 0u; \
        if (image < 3) return operation(bonzomatic_front[index], value); \
        return operation(bonzomatic_back[index], value); \
    }
BONZOMATIC_ATOMIC(bonzomatic_imageAtomicAdd, atomicAdd)
BONZOMATIC_ATOMIC(bonzomatic_imageAtomicMin, atomicMin)
BONZOMATIC_ATOMIC(bonzomatic_imageAtomicMax, atomicMax)
BONZOMATIC_ATOMIC(bonzomatic_imageAtomicAnd, atomicAnd)
BONZOMATIC_ATOMIC(bonzomatic_imageAtomicOr, atomicOr)
BONZOMATIC_ATOMIC(bonzomatic_imageAtomicXor, atomicXor)
BONZOMATIC_ATOMIC(bonzomatic_imageAtomicExchange, atomicExchange)
void bonzomatic_imageStore(int image, ivec2 pixel, uvec4 value) { bonzomatic_imageAtomicExchange(image, pixel, value.x); }
