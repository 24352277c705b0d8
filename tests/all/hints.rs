//! Tests the hints for the errors that beginners make most often.

use halfshade::Project;

use crate::support::{glsl, wgsl};

#[test]
fn each_common_error_gets_a_hint() {
    let unity =
        "Shader \"Fog\" { SubShader { Pass {\nCGPROGRAM\n#pragma vertex vert\n#include \"UnityCG.cginc\"\nENDCG } } }";
    let one_line = "float f() { return 1.; } // the colour void mainImage(out vec4 O, vec2 P) { O += f(); }";
    for (file, text, hint) in [
        ("a.glsl", glsl("O.xy = P * 2;"), "write `2.0`"),
        ("a.glsl", glsl("O.x = pow(P.x, 2);"), "write `2.0`"),
        (
            "a.wgsl",
            wgsl("let x: f32 = iFrame; return vec4f(x);"),
            "write `f32(iFrame)`",
        ),
        (
            "a.glsl",
            glsl("O = texture(iChannel5, P);"),
            "as in #iChannel5 \"image.png\"",
        ),
        (
            "a.wgsl",
            wgsl("return textureLoad(iChannel4, vec2i(P), 0);"),
            "as in #iChannel4",
        ),
        ("a.glsl", glsl("O.xy = iResoluton.xy;"), "did you mean `iResolution`?"),
        (
            "a.glsl",
            "float fog() { return 1.; }".to_owned() + &glsl("O += fogg();"),
            "did you mean `fog`?",
        ),
        ("a.wgsl", wgsl("return vec4f(itime);"), "did you mean `iTime`?"),
        (
            "a.frag",
            "void main() { gl_FragColor.r = u_time; }".into(),
            "`uniform float u_time;`",
        ),
        (
            "a.glsl",
            glsl("O.x = lerp(0., 1., .5);"),
            "`lerp` is HLSL; in GLSL, write `mix`",
        ),
        ("a.wgsl", glsl("O = vec4(1);"), "this is GLSL, but"),
        ("a.glsl", wgsl("return vec4f();"), "this is WGSL, but"),
        (
            "a.glsl",
            "@fragment fn main() -> @location(0) vec4f { return vec4f(); }".into(),
            "save it as a .wgsl file",
        ),
        (
            "a.glsl",
            "float f() { return 1.; }".into(),
            "write a function `void mainImage(out vec4 fragColor",
        ),
        (
            "a.glsl",
            one_line.into(),
            "a.glsl:1:26: error: this `//` turns the code after it into a comment",
        ),
        ("a.glsl", glsl("O.r = 1.; // red O.g = 1.;"), "lost its line ends"),
        (
            "a.txt",
            unity.into(),
            "Unity's ShaderLab or HLSL, which halfshade does not read",
        ),
        (
            "a.txt",
            "float4 main(float2 uv : TEXCOORD) : SV_Target { return 1; }".into(),
            "`halfshade gallery`",
        ),
    ] {
        let error = Project::from_source(file, &text)
            .and_then(|project| project.check())
            .unwrap_err()
            .to_string();
        assert!(error.contains(hint), "{text}\n{error}");
    }
}

#[test]
fn an_unbound_channel_gets_a_warning_at_its_first_use() {
    let project = Project::from_source("a.glsl", &glsl("\nO = texture(iChannel1, P);")).unwrap();
    let warnings: Vec<_> = project.warnings().iter().map(ToString::to_string).collect();
    assert!(
        warnings.len() == 1 && warnings[0].starts_with("a.glsl:2:13: warning: nothing is on iChannel1"),
        "{warnings:?}"
    );
}
