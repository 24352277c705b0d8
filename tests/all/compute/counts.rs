//! A count in a directive has the value that the same expression has in the shader's code.

use super::{MOMENT, glsl_holds, wgsl_holds, with_file};

/// Checks that a pass with each expression as its count runs as often as expected, and as often as the code says.
fn assert_counts(file_name: &str, constants: &str, cases: &[(&str, u32)]) {
    let is_glsl = file_name.ends_with(".glsl");
    let element = if is_glsl { "uint" } else { "atomic<u32>" };
    let mut declarations = format!("{constants}\n#iStorage {element} runs[{}] cleared\n", cases.len());
    let mut condition = String::from("false");
    for (index, (expression, expected)) in cases.iter().enumerate() {
        declarations += &format!("#iCompute count{index} {expression}\n");
        let runs;
        let in_code;
        if is_glsl {
            declarations += &format!("void count{index}() {{ atomicAdd(runs[{index}], 1u); }}\n");
            runs = format!("runs[{index}]");
            in_code = format!("uint({expression})");
        } else {
            declarations += &format!("fn count{index}() {{ atomicAdd(&runs[{index}], 1u); }}\n");
            runs = format!("atomicLoad(&runs[{index}])");
            in_code = format!("u32({expression})");
        }
        // Each case has a column of the image.
        condition += &format!(" || (P.x == {index}.5 && {runs} == {in_code} && {runs} == {expected}u)");
    }
    let holds = if is_glsl { glsl_holds } else { wgsl_holds };
    let image = with_file(file_name, &holds(&declarations, &condition)).render(&format!("{file_name} {MOMENT}"));
    let wrong: Vec<_> = (0..).zip(cases).filter(|(x, _)| image[(*x, 0)][1] != 255).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn counts_follow_the_rules_of_glsl() {
    let constants = "const int XOR = 2 ^ 5, OCTAL = 010;
        #define SUM 2 + 3
        const float SEVEN = 7.;
        const ivec2 GRID = ivec2(3, 4) * 2;
        const int SIZES[3] = int[](4, 5, 6);
        struct Cloth { int columns; float rows; };
        const Cloth CLOTH = Cloth(9, 2.5);";
    let cases = [
        ("XOR", 7),
        ("OCTAL", 8),
        ("0X1F & ~3 | 1", 29),
        ("64 >> 2", 16),
        ("1 << 2 + 1", 8),
        ("SUM * 2", 8),
        ("7 / 2 * 2 + 7 % 4", 9),
        ("10 + -7 / 2", 7),
        ("10 + (-7 >> 1)", 6),
        ("SEVEN / 2. * 2. + 2e+1", 27),
        ("0.7 * 90.", 62),
        ("(0u - 1u) >> 28", 15),
        ("0x7fffffffu * 0x7ffffffdu & 255u", 3),
        ("XOR > OCTAL || GRID == ivec2(6, 9) ? 1 : 2", 2),
        ("GRID.x * GRID.yx[0]", 48),
        ("SIZES[1] + SIZES.length()", 8),
        ("CLOTH.columns + int(CLOTH.rows)", 11),
        ("clamp(XOR, 1, 5) + int(exp2(ceil(log2(5.))))", 13),
        ("mod(-1., 4.) + roundEven(2.5)", 5),
        ("(int(iResolution.x) + 15) / 16", 3),
        ("ivec2(iResolution.xy).y >> 1 ^ 5", 9),
        ("iResolution.x > iResolution.y ? 3 : 4", 3),
        ("(iResolution.x + 50.) * 0.7", 63),
    ];
    assert_counts("a.glsl", constants, &cases);
}

#[test]
fn counts_follow_the_rules_of_wgsl() {
    let constants = "const XOR = 2 ^ LATER;
        const LATER = 5;
        const SEVEN: f32 = 7;
        alias Pair = vec2u;
        const GRID = Pair(3, 4) * 2;
        const SIZES = array(4, 5, 6);";
    let cases = [
        ("XOR", 7),
        ("64u >> 2u", 16),
        ("(1 << 40) >> 38", 4),
        ("7 / 2 * 2", 6),
        ("SEVEN / 2 * 2", 7),
        ("0.7f * 90", 63),
        ("0x1.8p3 + f32(0x1f)", 43),
        ("round(2.5)", 2),
        ("select(1, 2, XOR == 7 && !false)", 2),
        ("GRID.x * vec2(GRID.y, 1).x", 48),
        ("SIZES[2] + vec2<i32>(3).y", 9),
        ("(u32(iResolution.x) + 15) / 16", 3),
    ];
    assert_counts("a.wgsl", constants, &cases);
}

#[test]
fn constants_that_expand_exponentially_are_rejected() {
    let mut constants = String::from("const int N0 = 1;\n");
    for level in 1..40 {
        constants += &format!("const int N{level} = N{0} * N{0};\n", level - 1);
    }
    let source = glsl_holds(&format!("{constants}#iStorage int cells[N39]"), "true");
    with_file("a.glsl", &source)
        .run("check a.glsl")
        .failed(1, "too many parts");
}
