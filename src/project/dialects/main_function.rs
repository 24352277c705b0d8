//! GLSL that has a `main()`: what The Book of Shaders, glslViewer, glsl-canvas, GLSL Sandbox, the VS Code extension
//! and desktop OpenGL have in common.

use super::uniforms::ACROSS_THE_CANVAS;
use super::{Adapter, Alpha, Host, discard, sandbox};
use crate::diagnostic::Result;
use crate::project::edits::Edits;
use crate::project::lexer::{Token, generate};
use crate::project::outline::Outline;
use crate::project::{Language, Pass, Version};

/// The first of each of these arrays, and what it is here.
const OLD_ARRAYS: [(&str, &str); 2] = [("gl_FragData", "gl_FragColor"), ("gl_TexCoord", ACROSS_THE_CANVAS)];
const OVER_BLACK: &str =
    "if (gl_FragColor.a < 1.0) gl_FragColor.rgb = clamp(gl_FragColor.rgb, 0.0, 1.0) * max(gl_FragColor.a, 0.0);";

/// The `out` variable at location 0, in the place of `gl_FragColor`.
struct Output {
    name: Token,
    has_alpha: bool,
}

pub(super) fn refuse_blocks(adapter: &Adapter) -> Result<()> {
    let opens_block = |three: &&[Token]| {
        ["uniform", "in", "out", "buffer"].contains(&&*three[0].text) && three[1].is_word() && three[2].is("{")
    };
    let block = adapter.pass.tokens.windows(3).find(opens_block);
    let message = "halfshade has no program to fill this block; declare its members one by one";
    block.map_or(Ok(()), |block| Err(adapter.files.sources.error(block[1].place, message)))
}

/// Ends the code with a `mainImage` that calls `main`.
pub(super) fn call_main(adapter: &mut Adapter) -> Alpha {
    let Some(place) = adapter.first_mention("main") else { return Alpha::Ignored };
    replace_old_arrays(adapter);
    let output = output(&adapter.pass.tokens);
    let color = output.as_ref().map_or("gl_FragColor", |output| &output.name.text);
    let is_blended =
        matches!(adapter.dialect.host, Host::GlslViewer | Host::Sandbox) && sets_alpha(&adapter.pass.tokens, color);
    let clear = discard::turn_into_clearing(adapter, "gl_FragColor").unwrap_or_default();

    adapter.rename("mainImage", "hs_own_mainImage");
    adapter.rename("main", "hs_own_main");
    adapter.append("void mainImage(out vec4 hs_result, vec2 hs_pixel) { hs_own_main();", place);
    if let Some(Output { name, has_alpha }) = output {
        adapter.append("gl_FragColor = vec4(", place);
        adapter.pass.tokens.push(name);
        adapter.append(if has_alpha { ");" } else { ", 1);" }, place);
    }
    let pass = &adapter.pass;
    let reads_last_frame = pass.channels.iter().flatten().any(|channel| channel.input.target() == Some(&pass.target));
    let round = if reads_last_frame { sandbox::ROUND_TO_BYTES } else { "" };
    adapter.append(&format!("{clear} {round} }}"), place);
    // Without a version, glslViewer hands it to the desktop's driver, which takes an int where a float is needed.
    adapter.pass.version.get_or_insert(Version::Desktop);
    if is_blended { Alpha::OverBlack } else { Alpha::Ignored }
}

/// Carries out [`Alpha::OverBlack`] at the end of the `mainImage` that [`call_main`] wrote.
pub fn blend_over_black(pass: &mut Pass) {
    if let Some(closing_brace) = pass.tokens.pop() {
        pass.tokens.extend(generate(OVER_BLACK, Language::Glsl, closing_brace.place));
        pass.tokens.push(closing_brace);
    }
}

fn replace_old_arrays(adapter: &mut Adapter) {
    let tokens = &adapter.pass.tokens;
    let mut edits = Edits::new(tokens, Language::Glsl);
    for (at, four) in tokens.windows(4).enumerate().filter(|(_, four)| four[1].is("[") && four[2].is("0")) {
        if let Some((_, new)) = OLD_ARRAYS.iter().find(|(old, _)| four[0].is(old)) {
            edits.remove(at..at + 4).insert(at, new);
        }
    }
    let edited = edits.apply();
    adapter.apply(edited);
}

fn output(tokens: &[Token]) -> Option<Output> {
    let outputs = Outline::of(tokens).globals.into_iter().filter(|global| global.qualifier(tokens, "out").is_some());
    let first =
        outputs.min_by_key(|output| output.qualifier(tokens, "location").is_some_and(|at| !tokens[at + 2].is("0")))?;
    Some(Output { name: tokens[first.variables[0].name].clone(), has_alpha: !tokens[first.ty.start].is("vec3") })
}

/// An alpha that the code never sets is undefined, and hides nothing here.
fn sets_alpha(tokens: &[Token], color: &str) -> bool {
    let mut uses = tokens.windows(3).filter(|three| three[0].is(color) && !three[1].is(";"));
    uses.any(|three| !three[1].is(".") || three[2].text.contains(['a', 'w', 'q']))
}
