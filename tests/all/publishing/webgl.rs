//! Bundled GLSL in a browser's plain WebGL2, without halfshade's player script.

use serde_json::{Value, json};

use super::assert_alike;
use super::browser::{Browser, Engine};
use super::standalone::{FRAME_OPTIONS, SIZE, uniform_block, write_shaders};
use crate::support::Folder;

/// Draws a fragment shader on a new canvas, with only what docs/publishing.md says.
const DRAW: &str = "(code, block, [width, height]) => {
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    document.body.replaceChildren(canvas);
    const gl = canvas.getContext('webgl2', { preserveDrawingBuffer: true, antialias: false });
    const program = gl.createProgram();
    const cover = `#version 300 es
        void main() { gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID >> 1) * 4 - 1, 0, 1); }`;
    for (const [stage, text] of [[gl.VERTEX_SHADER, cover], [gl.FRAGMENT_SHADER, code]]) {
        const shader = gl.createShader(stage);
        gl.shaderSource(shader, text);
        gl.compileShader(shader);
        if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
        gl.attachShader(program, shader);
    }
    if (!block) return;
    gl.linkProgram(program);
    gl.useProgram(program);
    const index = gl.getUniformBlockIndex(program, 'ShaderUniforms');
    if (index != gl.INVALID_INDEX) gl.uniformBlockBinding(program, index, 1);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 1, gl.createBuffer());
    gl.bufferData(gl.UNIFORM_BUFFER, new Uint8Array(block), gl.STATIC_DRAW);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    const texels = new Uint8Array([9, 0, 0, 255, 200, 0, 0, 255]);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 2, 0, gl.RGBA, gl.UNSIGNED_BYTE, texels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
}";

#[test]
fn standalone_glsl_matches_render() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    for shader in write_shaders(&folder) {
        folder
            .run(&format!("bundle {shader} --standalone -o whole.glsl"))
            .succeeded();
        browser.eval(&format!(
            "({DRAW})(...{})",
            json!([folder.read("whole.glsl"), uniform_block(), SIZE])
        ));
        assert_alike(
            &browser.picture(),
            &folder.render(&format!("{shader} {FRAME_OPTIONS}")),
            shader,
        );
    }
}

/// Wraps the code of a tab of this `kind` in the declarations and the `main` that Shadertoy adds.
fn wrap_as_shadertoy(kind: &str, code: &str) -> String {
    let (uniforms, main) = match kind {
        "sound" => ("", "color = mainSound(0, 0.).xyxy;"),
        _ => (
            "uniform vec3 iResolution; uniform vec4 iMouse; uniform int iFrame; uniform float iTime, iTimeDelta;",
            "mainImage(color, gl_FragCoord.xy);",
        ),
    };
    format!(
        "#version 300 es\nprecision highp float; uniform float iSampleRate; uniform vec3 iChannelResolution[4];
        uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3; {uniforms}\n{code}
        out vec4 color; void main() {{ {main} }}"
    )
}

#[test]
fn each_tab_of_a_bundle_compiles_in_shadertoys_wrapper() {
    let mut browser = Browser::start(Engine::Chromium);
    let folder = Folder::new();
    folder.write(
        "both.glsl",
        "float pulse() { return sin(iTime); }\nfloat tone(float time) { return sin(999. * time); }\n",
    );
    folder.write(
        "tune.glsl",
        "#include \"both.glsl\"\nvec2 mainSound(int samp, float time) { return vec2(tone(time)); }
        void mainImage(out vec4 O, vec2 P) {\n#if 1\nO = vec4(pulse(), P / iResolution.xy, 1);\n#endif\n}",
    );
    for (shader, tabs) in [
        ("gallery:music", 2),
        ("tune.glsl", 2),
        ("gallery:path-tracer", 2),
        ("gallery:showcase", 1),
    ] {
        folder.run(&format!("bundle {shader} -o site.json")).succeeded();
        let document: Value = serde_json::from_str(&folder.read("site.json")).unwrap();
        let passes = document["renderpass"].as_array().unwrap();
        let (common, passes): (Vec<_>, Vec<_>) = passes.iter().partition(|pass| pass["type"] == "common");
        assert_eq!(passes.len(), tabs, "{shader}");
        for pass in passes {
            let code: String = common
                .iter()
                .chain([&pass])
                .map(|tab| tab["code"].as_str().unwrap())
                .collect();
            browser.eval(&format!(
                "({DRAW})(...{})",
                json!([wrap_as_shadertoy(pass["type"].as_str().unwrap(), &code), null, SIZE])
            ));
        }
    }
}
