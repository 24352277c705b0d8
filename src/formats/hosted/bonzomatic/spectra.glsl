// Emulates Bonzomatic's 1D spectrum textures. Each spectrum is one colour component of a float texture with 1024 bins
// in one row.
uniform sampler2D bonzomatic_spectra;
vec4 bonzomatic_texelFetch(int spectrum, int bin, int level) {
    return vec4(texelFetch(bonzomatic_spectra, ivec2(bin, 0), 0)[spectrum], 0.0, 0.0, 1.0);
}
// Samples a spectrum with linear filtering and a repeating coordinate. It filters by hand, since not every GPU can
// filter floats.
vec4 bonzomatic_texture(int spectrum, float coord) {
    float at = fract(coord) * 1024.0 - 0.5;
    int bin = int(floor(at));
    return mix(bonzomatic_texelFetch(spectrum, bin & 1023, 0), bonzomatic_texelFetch(spectrum, (bin + 1) & 1023, 0), fract(at));
}
vec4 bonzomatic_texture(int spectrum, float coord, float bias) { return bonzomatic_texture(spectrum, coord); }
vec4 bonzomatic_textureLod(int spectrum, float coord, float level) { return bonzomatic_texture(spectrum, coord); }
int bonzomatic_textureSize(int spectrum, int level) { return 1024; }
