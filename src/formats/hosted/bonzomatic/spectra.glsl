// A spectrum is one component of a row of floats, which not every GPU can filter.
uniform sampler2D bonzomatic_spectra;
vec4 bonzomatic_texelFetch(int spectrum, int bin, int level) {
    return vec4(texelFetch(bonzomatic_spectra, ivec2(bin, 0), 0)[spectrum], 0.0, 0.0, 1.0);
}
vec4 bonzomatic_texture(int spectrum, float place) {
    float at = fract(place) * 1024.0 - 0.5;
    int bin = int(floor(at));
    return mix(bonzomatic_texelFetch(spectrum, bin & 1023, 0), bonzomatic_texelFetch(spectrum, (bin + 1) & 1023, 0), fract(at));
}
vec4 bonzomatic_texture(int spectrum, float place, float bias) { return bonzomatic_texture(spectrum, place); }
vec4 bonzomatic_textureLod(int spectrum, float place, float level) { return bonzomatic_texture(spectrum, place); }
int bonzomatic_textureSize(int spectrum, int level) { return 1024; }
