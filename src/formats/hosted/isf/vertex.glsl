// The canvas is two triangles, whose corners are bottom left, bottom right, top left and top right.
vec4 isf_Position;
vec2 isf_place = isf_FragNormCoord;
int isf_corner;

// Sets the position and the coordinates of the current corner to their defaults, so that the quad fills the canvas.
void isf_vertShaderInit() {
    isf_FragNormCoord = vec2(isf_corner & 1, isf_corner >> 1);
    isf_Position = vec4(2.0 * isf_FragNormCoord - 1.0, 0.0, 1.0);
}

// Returns the interpolation weight of each of the four corners at this pixel, for a quad that fills the canvas.
vec4 isf_evenWeights() {
    float sum = isf_place.x + isf_place.y;
    return sum < 1.0 ? vec4(1.0 - sum, isf_place, 0.0) : vec4(0.0, 1.0 - isf_place.yx, sum - 1.0);
}

// Returns the perspective-correct barycentric weights of this pixel in the clip-space triangle a, b, c. The weights are
// zero outside the triangle, and where it is clipped by the near or far plane.
vec3 isf_triangleWeights(vec4 a, vec4 b, vec4 c) {
    mat3 edges = mat3(cross(b.xyw, c.xyw), cross(c.xyw, a.xyw), cross(a.xyw, b.xyw));
    vec3 weights = vec3(2.0 * isf_place - 1.0, 1.0) * edges / dot(a.xyw, edges[0]);
    bool isInside = all(greaterThanEqual(weights, vec3(-1e-6))) && abs(dot(weights, vec3(a.z, b.z, c.z))) <= 1.0;
    return isInside ? weights / dot(weights, vec3(1.0)) : vec3(0.0);
}

// Returns the interpolation weight of each corner at this pixel, for a quad whose clip-space corners are the matrix's
// columns.
vec4 isf_movedWeights(mat4 corners) {
    vec3 upper = isf_triangleWeights(corners[1], corners[2], corners[3]);
    return upper != vec3(0.0) ? vec4(0.0, upper) : vec4(isf_triangleWeights(corners[0], corners[1], corners[2]), 0.0);
}
