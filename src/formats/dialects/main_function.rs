//! Wraps a GLSL `main()` in a `mainImage`.
//!
//! This step is common to The Book of Shaders, glslViewer, glsl-canvas, GLSL Sandbox, the VS Code extension and desktop
//! OpenGL.

use super::adapter::Adapter;
use super::dialect::{AlphaMode, Host};
use super::uniform_value::CANVAS_UV;
use super::{discard, sandbox};
use crate::project::Pass;
use crate::syntax::lexer::Token;
use crate::syntax::tree::{ExpressionId, ExpressionKind, NameRole};
use crate::syntax::{Code, GlslProfile};

const BLEND_OVER_BLACK: &str =
    "if (gl_FragColor.a < 1.0) gl_FragColor.rgb = clamp(gl_FragColor.rgb, 0.0, 1.0) * max(gl_FragColor.a, 0.0);";

/// The `out` variable that a shader writes its colour to, instead of `gl_FragColor`.
struct ColorOutput {
    name: Token,
    has_alpha: bool,
}

/// Appends a `mainImage` that calls the shader's `main()` and leaves its colour in `gl_FragColor`.
///
/// Returns how the viewer that the shader was written for would display its alpha.
pub(super) fn wrap_main(adapter: &mut Adapter) -> AlphaMode {
    let Some(span) = adapter.first_occurrence("main") else {
        return AlphaMode::Ignored;
    };
    replace_legacy_arrays(adapter);
    let output = find_color_output(&adapter.pass.code);
    let color_name = output.as_ref().map_or("gl_FragColor", |output| &output.name.text);
    let viewer_blends = matches!(adapter.dialect.host, Host::GlslViewer | Host::Sandbox);
    let is_blended = viewer_blends && may_set_alpha(&adapter.pass.code, color_name);
    let clear_if_discarded = discard::replace_with_flag(adapter, "gl_FragColor").unwrap_or_default();

    adapter.rename("mainImage", "hs_own_mainImage");
    adapter.rename("main", "hs_own_main");
    adapter.append(
        "void mainImage(out vec4 hs_result, vec2 hs_pixel) { hs_own_main();",
        span,
    );
    if let Some(ColorOutput { name, has_alpha }) = output {
        adapter.append("gl_FragColor = vec4(", span);
        adapter.append_tokens(&[name]);
        adapter.append(if has_alpha { ");" } else { ", 1);" }, span);
    }
    let rounding = if reads_own_output(adapter.pass) && adapter.dialect.host != Host::Prelude {
        sandbox::ROUND_TO_8_BITS
    } else {
        ""
    };
    adapter.append(&format!("{clear_if_discarded} {rounding} }}"), span);

    // glslViewer passes a file without `#version` to the desktop driver, which accepts an int where a float is needed.
    adapter.pass.version.get_or_insert(GlslProfile::Desktop);
    if is_blended {
        AlphaMode::OverBlack
    } else {
        AlphaMode::Ignored
    }
}

/// Whether one of the channels of `pass` reads the pass's own previous frame.
fn reads_own_output(pass: &Pass) -> bool {
    let mut channels = pass.channels.iter().flatten();
    channels.any(|channel| channel.input.target() == Some(&pass.target))
}

/// Makes `pass` multiply its colour by its alpha. The statement is inserted at the end of the `mainImage` that
/// [`wrap_main`] appended, which is the last function of the code.
pub fn blend_over_black(pass: &mut Pass) {
    if let Some(closing_brace) = pass.code.len().checked_sub(1) {
        pass.code = pass.code.edited(|edits| {
            edits.insert(closing_brace, BLEND_OVER_BLACK);
        });
    }
}

/// Replaces `gl_FragData[0]` with `gl_FragColor`, and `gl_TexCoord[0]` with the pixel's position from 0 to 1.
fn replace_legacy_arrays(adapter: &mut Adapter) {
    let code = &adapter.pass.code;
    let tree = code.tree();
    let single_token = |expression: ExpressionId| {
        let tokens = &tree[expression].tokens;
        (tokens.len() == 1).then(|| code.text(tokens.start))
    };

    let mut edits = code.edits();
    for expression in &tree.expressions {
        let ExpressionKind::Index { base, index } = expression.kind else {
            continue;
        };
        let replacement = match (single_token(base), single_token(index)) {
            (Some("gl_FragData"), Some("0")) => "gl_FragColor",
            (Some("gl_TexCoord"), Some("0")) => CANVAS_UV,
            _ => continue,
        };
        edits.remove(expression.tokens.clone());
        edits.insert(expression.tokens.start, replacement);
    }
    let edited = edits.apply();
    adapter.set_code_if_edited(edited);
}

/// Returns the `out` variable that receives the colour: the first one at location 0 or without a location, or else the
/// first one of all.
fn find_color_output(code: &Code) -> Option<ColorOutput> {
    let globals = code.tree().globals.iter();
    let outputs = globals.filter(|global| global.has_qualifier(code, "out"));
    let output = outputs.min_by_key(|output| {
        // In `location = N`, the number is two tokens after the keyword.
        let location = output.find_qualifier(code, "location").map(|at| code.text(at + 2));
        location.is_some_and(|number| number != "0")
    })?;
    Some(ColorOutput {
        name: code[output.variables.first()?.name].clone(),
        has_alpha: !code[output.ty.start].is("vec3"),
    })
}

/// Whether the code uses the variable `color` as a whole, or with a swizzle that includes alpha.
///
/// If it does neither, the alpha is undefined, and blending with it would wrongly hide the image.
fn may_set_alpha(code: &Code, color: &str) -> bool {
    code.global_names()
        .filter(|(at, identifier)| identifier.role == NameRole::Value && code[*at].is(color))
        .any(|(at, _)| code.text(at + 1) != "." || code.text(at + 2).contains(['a', 'w', 'q']))
}
