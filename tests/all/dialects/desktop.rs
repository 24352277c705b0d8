//! Tests of features that desktop GLSL or WebGL 1 has, and that Shadertoy's GLSL lacks.

use super::{assert_green, main_green_if};
use crate::support::{Folder, GREEN, assert_flat, glsl};

/// Integer operands that cause carries between their 16-bit halves, and that include both signs.
const OPERANDS: [u32; 8] = [0, 1, 0x15, 0xffff, 0x7fff_ffff, 0x8000_0000, 0xdead_beef, u32::MAX];

/// Returns a shader that renders green if `statements` leave `ok` true. They can add the variable `zero` to an operand
/// to prevent constant folding, since no compiler can prove that it is 0.
fn self_checking_shader(statements: &str) -> String {
    format!(
        "#version 420 core\nout vec4 color;
        void main() {{
            uint zero = uint(gl_FragCoord.x < 0.); bool ok = true;
            {statements}
            color = vec4(!ok, ok, 0, 1);
        }}"
    )
}

/// Repeats `statements` four times, one line each, with `UINT`, `INT` and `FLOAT` replaced by the scalar types and then
/// by the vector types of each width.
fn at_each_width(statements: &str) -> String {
    let mut text = String::new();
    for [uint, int, float] in [
        ["uint", "int", "float"],
        ["uvec2", "ivec2", "vec2"],
        ["uvec3", "ivec3", "vec3"],
        ["uvec4", "ivec4", "vec4"],
    ] {
        let typed = statements
            .replace("UINT", uint)
            .replace("INT", int)
            .replace("FLOAT", float);
        text += &format!("{{ {typed} }}\n");
    }
    text
}

/// Asserts that `statements` leave `ok` true when rendered, and that they compile for every back end and for the web.
#[track_caller]
fn assert_passes_on_every_back_end(statements: &str) {
    let folder = Folder::new();
    folder.write("a.frag", self_checking_shader(statements));
    assert_flat(&folder.render("a.frag"), GREEN, statements);
    folder.run("check a.frag --target all").succeeded();
    folder.run("bundle a.frag -o a.html").succeeded();
}

#[test]
fn bit_functions_take_signed_and_unsigned_numbers_of_each_width() {
    let highest = |bits: u32| 31 - bits.leading_zeros() as i32;
    let mut statements = String::new();
    for bits in OPERANDS {
        let signed = bits as i32;
        let count = bits.count_ones();
        let lowest = if bits == 0 { -1 } else { bits.trailing_zeros() as i32 };
        let top = highest(bits);
        let signed_top = highest(if signed < 0 { !bits } else { bits });
        let reversed = bits.reverse_bits();
        let field = bits << 4 >> 24;
        let signed_field = signed << 4 >> 24;
        let inserted = bits & !0xff0 | 0xa50;
        statements += &at_each_width(&format!(
            "UINT u = UINT({bits}u + zero); INT i = INT(u);
            INT count = bitCount(u), lowest = findLSB(u), top = findMSB(u);
            ok = ok && count == INT({count}) && lowest == INT({lowest}) && top == INT({top});
            ok = ok && bitCount(i) == count && findLSB(i) == lowest && findMSB(i) == INT({signed_top});
            ok = ok && bitfieldReverse(u) == UINT({reversed}u) && bitfieldReverse(i) == INT({reversed}u);
            ok = ok && bitfieldExtract(u, 20, 8) == UINT({field}) && bitfieldExtract(i, 20, 8) == INT({signed_field});
            ok = ok && bitfieldInsert(u, UINT(0xa5), 4, 8) == UINT({inserted}u);
            ok = ok && bitfieldInsert(i, INT(0xa5), 4, 8) == INT({inserted}u);"
        ));
    }
    assert_passes_on_every_back_end(&statements);
}

#[test]
fn integer_functions_with_two_results_agree_with_64_bit_arithmetic() {
    let mut statements = String::new();
    for (index, x) in OPERANDS.into_iter().enumerate() {
        for y in OPERANDS {
            let (sum, carry) = x.overflowing_add(y);
            let (difference, borrow) = x.overflowing_sub(y);
            let high = (u64::from(x) * u64::from(y)) >> 32;
            let signed_high = ((i64::from(x as i32) * i64::from(y as i32)) >> 32) as u32;
            let low = x.wrapping_mul(y);
            let checks = at_each_width(&format!(
                "UINT x = UINT({x}u + zero), y = UINT({y}u), a, b; INT c, d; \
                a = uaddCarry(x, y, b); ok = ok && a == UINT({sum}u) && b == UINT({carry}); \
                a = usubBorrow(x, y, b); ok = ok && a == UINT({difference}u) && b == UINT({borrow}); \
                umulExtended(x, y, a, b); ok = ok && a == UINT({high}u) && b == UINT({low}u); \
                imulExtended(INT(x), INT(y), c, d); ok = ok && c == INT({signed_high}u) && d == INT({low}u);"
            ));
            // One width for each first operand keeps the shader small.
            statements += checks.lines().nth(index % 4).unwrap();
        }
    }
    assert_passes_on_every_back_end(&statements);
}

#[test]
fn floats_are_split_joined_and_packed() {
    let mut statements = at_each_width(
        "FLOAT x = FLOAT(-12. + float(zero)), whole; INT power;
        FLOAT fraction = frexp(x, power);
        ok = ok && fraction == FLOAT(-.75) && power == INT(4) && ldexp(fraction, power) == x;
        fraction = frexp(x / -96., power);
        ok = ok && fraction == FLOAT(.5) && power == INT(-2);
        fraction = frexp(x + 12., power);
        ok = ok && fraction == FLOAT(0) && power == INT(0);
        fraction = modf(x / 8., whole);
        ok = ok && fraction == FLOAT(-.5) && whole == FLOAT(-1) && fma(x, x, x) == FLOAT(132);",
    );
    statements += "vec4 v = vec4(1, 0, -1, 1) + float(zero);
        ok = ok && packUnorm4x8(v) == 0xff0000ffu && unpackUnorm4x8(0xff0000ffu + zero) == max(v, 0.);
        ok = ok && packSnorm4x8(v) == 0x7f81007fu && unpackSnorm4x8(0x7f81007fu + zero) == v;
        ok = ok && packUnorm2x16(v.xy) == 0xffffu && unpackSnorm2x16(packSnorm2x16(v.zw)) == v.zw;
        ok = ok && unpackHalf2x16(packHalf2x16(v.zw)) == v.zw;
        ok = ok && mix(uvec2(1, 2), uvec2(3, 4), bvec2(zero, 1)) == uvec2(1, 4) && mix(5, 6, zero == 0u) == 6;";
    assert_passes_on_every_back_end(&statements);
}

#[test]
fn desktop_functions_work_in_constant_expressions() {
    let constants = "#version 420\nconst int LIT = bitCount(7u) + findMSB(8u); const uint TOP = bitfieldReverse(1u);
        const uint RED = packUnorm4x8(vec4(1, 0, 0, 0));";
    assert_green(
        &(constants.to_owned() + &main_green_if("LIT == 6 && TOP == 0x80000000u && RED == 255u")),
        "",
    );
}

#[test]
fn a_shadertoy_shader_has_no_desktop_functions() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(bitCount(7u));"));
    folder.run("check a.glsl").failed(1, "there is no function `bitCount`");
}

#[test]
fn an_extra_semicolon_is_allowed_except_in_shadertoy_shaders() {
    let functions = "vec3 leaf() { return vec3(0, 1, 0); };\nconst float ONE = 1.;;\n";
    let main = main_green_if("leaf().g == ONE") + ";";
    for header in ["#version 410 core\n", "", "/*{ \"INPUTS\": [] }*/\n"] {
        assert_green(&format!("{header}{functions}{main}"), "");
    }
    // Overloading a built-in function makes halfshade compile a Shadertoy shader as desktop GLSL.
    for overload in ["", "float round(int x) { return 1.; }"] {
        let folder = Folder::new();
        folder.write("a.glsl", format!("{overload}\n{functions}{}", glsl("O = vec4(1);")));
        folder.run("check a.glsl").failed(1, "a.glsl:2:38: error");
    }
}

#[test]
fn a_webgl_1_file_may_define_a_later_built_in_function_in_any_way() {
    let functions = "precision mediump float;
        mat3 transpose(const mat3 m);
        float trunc(const in float x) { return 7.; }
        vec2 trunc(const vec2 v) { return vec2(trunc(v.x), 8.); }
        int round(float x) { return 3; }
        float modf(float x, float y) { return y; }
        void inverse(inout mat2 m) { m = mat2(5.); }
        bool inverts() { mat2 m = mat2(1.); inverse(m); return m[0][0] == 5.; }
        mat3 transpose(const mat3 m) { return mat3(2.); }";
    let condition = "transpose(mat3(1.))[0][0] == 2. && trunc(gl_FragCoord.xy) == vec2(7, 8) && round(.1) == 3
        && modf(1., 4.) == 4. && inverts() && trunc(vec3(1.5)).x == 1.";
    assert_green(&(functions.to_owned() + &main_green_if(condition)), "");
}

#[test]
fn doubles_are_rejected_at_their_source_line() {
    for statement in [
        "double d = 1;",
        "ok = unpackDouble2x32(packDouble2x32(uvec2(zero))).x == 0u;",
    ] {
        let folder = Folder::new();
        folder.write("a.frag", self_checking_shader(statement));
        folder
            .run("check a.frag")
            .failed(1, "a.frag:5:")
            .failed(1, "no 64-bit floats");
    }
}
