#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
#define gl_Position isf_Position

// The size of this pass, in pixels.
vec2 RENDERSIZE = iResolution.xy;
// The time since the start, in seconds.
float TIME = iTime;
// The seconds since the previous frame, which is 0 in the first frame.
float TIMEDELTA = iFrame == 0 ? 0.0 : iTimeDelta;
// The frame's number, counted from 0.
int FRAMEINDEX = iFrame;
// The year, the month, the day, and seconds since midnight.
vec4 DATE = iDate + vec4(0.0, 1.0, 0.0, 0.0);
// The pixel's position, from 0 to 1 and from the bottom left.
vec2 isf_FragNormCoord = gl_FragCoord.xy / RENDERSIZE;

// An image's size, in pixels.
vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
// An image's colour at coordinates from 0 to 1.
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 coord) { return textureLod(image, coord, 0.0); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 coord, float bias) { return IMG_NORM_PIXEL(image, coord); }
// An image's colour at a position in its own pixels.
vec4 IMG_PIXEL(sampler2D image, vec2 pixel) { return IMG_NORM_PIXEL(image, pixel / IMG_SIZE(image)); }
vec4 IMG_PIXEL(sampler2D image, vec2 pixel, float bias) { return IMG_PIXEL(image, pixel); }
// An image's colour at the current pixel's position.
vec4 IMG_THIS_NORM_PIXEL(sampler2D image) { return IMG_NORM_PIXEL(image, isf_FragNormCoord); }
vec4 IMG_THIS_PIXEL(sampler2D image) { return IMG_NORM_PIXEL(image, isf_FragNormCoord); }
