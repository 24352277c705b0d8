//! Checks that the generated HLSL has none of the constructs that FXC is known to reject. scripts/windows/fxc.py tests
//! against the real compiler.

use super::translation;
use crate::support::{Folder, GREEN, assert_flat, glsl, wgsl};

const MIPMAPPED: &str = "#iChannel0 \"stock:gray-noise-small\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"\n";

/// Returns the HLSL that is generated for a GLSL shader.
fn hlsl(source: &str) -> String {
    translation(source, "dx12", "hlsl")
}

#[test]
fn no_loop_ends_in_continue_and_the_guard_needs_no_atomic() {
    let code = hlsl(&glsl("while (O.x < iTime) O.x += sin(P.x);"));
    assert!(
        code.contains("guard_status.Load(") && !code.contains("Interlocked") && !code.contains("continue;"),
        "{code}"
    );
}

#[test]
fn derivatives_are_removed_from_a_divergent_loop_but_kept_after_it() {
    let look = "vec4 look(vec2 at) { return texture(iChannel0, at) + textureOffset(iChannel0, at, ivec2(1, -2)); }\n";
    let march = "while (O.x < iTime) O += look(O.xy) + dFdx(O.x) + texelFetch(iChannel0, ivec2(O), 0);";
    let tested_last = "do O += look(O.zw); while (O.y < iTime);";
    let code = hlsl(&format!("{MIPMAPPED}{look}{}", glsl(&format!("{march} {tested_last}"))));
    for forbidden in [".Sample(", "ddx", "LevelZero", "GetDimensions"] {
        assert!(!code.contains(forbidden), "{forbidden} in {code}");
    }
    let code = hlsl(&format!(
        "{MIPMAPPED}{look}{}",
        glsl(&format!("{march} O = look(O.xy);"))
    ));
    assert_eq!(
        [".Sample(", ".SampleLevel(", "guard_status.Load("].map(|call| code.matches(call).count()),
        [2, 2, 0],
        "{code}"
    );
}

#[test]
fn the_fxc_rewrites_preserve_a_lookup_with_an_offset() {
    let folder = Folder::new();
    let channel =
        "#iChannel0 \"stock:gray-noise-small\"\n#iChannel0::MinFilter \"Nearest\"\n#iChannel0::MagFilter \"Nearest\"\n";
    let is_same = "textureOffset(iChannel0, P / 64., ivec2(1, 2)) == texelFetch(iChannel0, ivec2(P) + ivec2(1, 2), 0)";
    folder.write(
        "a.glsl",
        format!("{channel}{}", glsl(&format!("O = vec4(0, {is_same}, 0, 1);"))),
    );
    folder
        .run_with_faults("fxc", "render a.glsl --size 16x16 -o a.png")
        .succeeded();
    assert_flat(&folder.image("a.png"), GREEN, "the lookup");
}

#[test]
fn no_component_is_written_through_a_variable_index() {
    let code = hlsl(&glsl("for (int i = 0; i < iFrame; i++) O[i & 3] = P.x;"));
    assert!(!code.contains("] = ") && code.contains(".w = "), "{code}");
}

#[test]
fn check_rejects_features_that_fxc_lacks() {
    let folder = Folder::new();
    folder.write(
        "half.wgsl",
        format!("enable f16;\n{}", wgsl("return vec4f(f32(f16(P.x) * 2.0h));")),
    );
    folder.write("quads.glsl", glsl("O = dFdx(P).xyxy;"));
    for (arguments, cause) in [
        ("half.wgsl", "nor f16"),
        ("quads.glsl --path compute", "no quad operations"),
    ] {
        folder.run(&format!("check {arguments} --target metal")).succeeded();
        folder.run(&format!("check {arguments} --target dx12")).failed(1, cause);
    }
}
