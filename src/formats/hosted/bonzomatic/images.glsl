// Emulates the integer images of Bonzomatic's fork. Images 0 to 2 are stored one after another in the front buffer.
// Images 3 to 5 are their contents from the previous frame, in the back buffer.
uint bonzomatic_front[];
uint bonzomatic_back[];
ivec2 bonzomatic_imageSize(int image) { return ivec2(iResolution.xy); }
// Returns the index of an image's pixel in its storage buffer, or -1 if the pixel is outside the image.
int bonzomatic_index(int image, ivec2 pixel) {
    ivec2 size = bonzomatic_imageSize(image);
    bool isInside = all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, size));
    return isInside ? (image % 3 * size.y + pixel.y) * size.x + pixel.x : -1;
}
// Emulates imageLoad on one of the six images. A pixel outside the image reads as zero.
uvec4 bonzomatic_imageLoad(int image, ivec2 pixel) {
    int index = bonzomatic_index(image, pixel);
    if (index < 0) return uvec4(0);
    if (image < 3) return uvec4(bonzomatic_front[index], 0, 0, 1);
    return uvec4(bonzomatic_back[index], 0, 0, 1);
}
// Defines a function that emulates one of the imageAtomic functions with the same atomic operation on a buffer.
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
