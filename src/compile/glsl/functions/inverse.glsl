mat2 hs_inverse(mat2 m) {
    return mat2(m[1][1], -m[0][1], -m[1][0], m[0][0]) / determinant(m);
}
mat3 hs_inverse(mat3 m) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(cofactors) / dot(m[0], cofactors[0]);
}
// Returns a 4D vector that is perpendicular to three others, as the cross product is to two 3D vectors.
vec4 hs_cross4(vec4 a, vec4 b, vec4 c) {
    return vec4(dot(a.yzw, cross(b.yzw, c.yzw)), -dot(a.xzw, cross(b.xzw, c.xzw)),
                dot(a.xyw, cross(b.xyw, c.xyw)), -dot(a.xyz, cross(b.xyz, c.xyz)));
}
mat4 hs_inverse(mat4 m) {
    mat4 cofactors = mat4(hs_cross4(m[1], m[2], m[3]), -hs_cross4(m[0], m[2], m[3]),
                          hs_cross4(m[0], m[1], m[3]), -hs_cross4(m[0], m[1], m[2]));
    return transpose(cofactors) / dot(m[0], cofactors[0]);
}
