//! GLSL that has a `main()`: what The Book of Shaders, glslViewer, glsl-canvas, GLSL Sandbox, the VS Code extension
//! and desktop OpenGL have in common.

use super::uniforms::ACROSS_THE_CANVAS;
use super::{Adapter, AlphaMode, Host, discard, sandbox};
use crate::project::Pass;
use crate::syntax::Code;
use crate::syntax::GlslProfile;
use crate::syntax::lexer::Token;
use crate::syntax::tree::{ExpressionId, ExpressionKind, NameRole};

/// The first of each of these arrays, and what it is here.
const OLD_ARRAYS: [(&str, &str); 2] = [("gl_FragData", "gl_FragColor"), ("gl_TexCoord", ACROSS_THE_CANVAS)];
const OVER_BLACK: &str =
    "if (gl_FragColor.a < 1.0) gl_FragColor.rgb = clamp(gl_FragColor.rgb, 0.0, 1.0) * max(gl_FragColor.a, 0.0);";

/// The `out` variable at location 0, in the place of `gl_FragColor`.
struct Output {
    name: Token,
    has_alpha: bool,
}

/// Ends the code with a `mainImage` that calls `main`.
pub(super) fn call_main(adapter: &mut Adapter) -> AlphaMode {
    let Some(place) = adapter.first_mention("main") else {
        return AlphaMode::Ignored;
    };
    replace_old_arrays(adapter);
    let output = output(&adapter.pass.code);
    let color = output.as_ref().map_or("gl_FragColor", |output| &output.name.text);
    let is_blended =
        matches!(adapter.dialect.host, Host::GlslViewer | Host::Sandbox) && sets_alpha(&adapter.pass.code, color);
    let clear = discard::turn_into_clearing(adapter, "gl_FragColor").unwrap_or_default();

    adapter.rename("mainImage", "hs_own_mainImage");
    adapter.rename("main", "hs_own_main");
    adapter.append(
        "void mainImage(out vec4 hs_result, vec2 hs_pixel) { hs_own_main();",
        place,
    );
    if let Some(Output { name, has_alpha }) = output {
        adapter.append("gl_FragColor = vec4(", place);
        adapter.append_tokens(&[name]);
        adapter.append(if has_alpha { ");" } else { ", 1);" }, place);
    }
    let pass = &adapter.pass;
    let reads_last_frame = pass
        .channels
        .iter()
        .flatten()
        .any(|channel| channel.input.target() == Some(&pass.target));
    let round = if reads_last_frame && adapter.dialect.host != Host::Prelude {
        sandbox::ROUND_TO_BYTES
    } else {
        ""
    };
    adapter.append(&format!("{clear} {round} }}"), place);
    // Without a version, glslViewer hands it to the desktop's driver, which takes an int where a float is needed.
    adapter.pass.version.get_or_insert(GlslProfile::Desktop);
    if is_blended {
        AlphaMode::OverBlack
    } else {
        AlphaMode::Ignored
    }
}

/// Carries out [`Alpha::OverBlack`] at the end of the `mainImage` that [`call_main`] wrote.
pub fn blend_over_black(pass: &mut Pass) {
    if let Some(closing_brace) = pass.code.len().checked_sub(1) {
        pass.code = pass.code.edited(|edits| _ = edits.insert(closing_brace, OVER_BLACK));
    }
}

fn replace_old_arrays(adapter: &mut Adapter) {
    let code = &adapter.pass.code;
    let (tree, mut edits) = (code.tree(), code.edits());
    for expression in &tree.expressions {
        let ExpressionKind::Index { base, index } = expression.kind else {
            continue;
        };
        let is =
            |part: ExpressionId, text: &str| tree[part].tokens.len() == 1 && code.text(tree[part].tokens.start) == text;
        if let Some((_, new)) = OLD_ARRAYS.iter().find(|(old, _)| is(base, old) && is(index, "0")) {
            edits
                .remove(expression.tokens.clone())
                .insert(expression.tokens.start, new);
        }
    }
    let edited = edits.apply();
    adapter.apply(edited);
}

fn output(tokens: &Code) -> Option<Output> {
    let outputs = tokens
        .tree()
        .globals
        .iter()
        .filter(|global| global.has_qualifier(tokens, "out"));
    let first = outputs.min_by_key(|output| {
        output
            .find_qualifier(tokens, "location")
            .is_some_and(|at| tokens.text(at + 2) != "0")
    })?;
    Some(Output {
        name: tokens[first.variables.first()?.name].clone(),
        has_alpha: !tokens[first.ty.start].is("vec3"),
    })
}

/// An alpha that the code never sets is undefined, and hides nothing here.
fn sets_alpha(code: &Code, color: &str) -> bool {
    let mut uses = code
        .global_names()
        .filter(|(at, mention)| mention.role == NameRole::Value && code[*at].is(color));
    uses.any(|(at, _)| code.text(at + 1) != "." || code.text(at + 2).contains(['a', 'w', 'q']))
}
