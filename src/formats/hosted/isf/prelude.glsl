#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
#define gl_Position isf_Position

// The size of this pass, in pixels.
vec2 RENDERSIZE = iResolution.xy;
// In seconds.
float TIME = iTime;
// Since the frame before, and 0 in the first.
float TIMEDELTA = iFrame == 0 ? 0.0 : iTimeDelta;
// From 0.
int FRAMEINDEX = iFrame;
// The year, the month, the day, and seconds since midnight.
vec4 DATE = iDate + vec4(0.0, 1.0, 0.0, 0.0);
// The pixel's place, from 0 to 1 and from the bottom left.
vec2 isf_FragNormCoord = gl_FragCoord.xy / RENDERSIZE;

// An image's size, in pixels.
vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
// An image's colour at a place from 0 to 1.
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 place) { return textureLod(image, place, 0.0); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 place, float bias) { return IMG_NORM_PIXEL(image, place); }
// An image's colour at a place in its own pixels.
vec4 IMG_PIXEL(sampler2D image, vec2 pixel) { return IMG_NORM_PIXEL(image, pixel / IMG_SIZE(image)); }
vec4 IMG_PIXEL(sampler2D image, vec2 pixel, float bias) { return IMG_PIXEL(image, pixel); }
// An image's colour at this pixel's place.
vec4 IMG_THIS_NORM_PIXEL(sampler2D image) { return IMG_NORM_PIXEL(image, isf_FragNormCoord); }
vec4 IMG_THIS_PIXEL(sampler2D image) { return IMG_NORM_PIXEL(image, isf_FragNormCoord); }
