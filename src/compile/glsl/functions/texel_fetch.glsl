// texelFetch that returns zero outside the texture, as in a browser.
vec4 hs_texelFetch(sampler2D image, ivec2 at, int level) {
    vec4 texel = texelFetch(image, at, level);
    return mix(vec4(0), texel, bvec4(all(lessThan(uvec2(at), uvec2(textureSize(image, level))))));
}
vec4 hs_texelFetch(sampler3D image, ivec3 at, int level) {
    vec4 texel = texelFetch(image, at, level);
    return mix(vec4(0), texel, bvec4(all(lessThan(uvec3(at), uvec3(textureSize(image, level))))));
}
