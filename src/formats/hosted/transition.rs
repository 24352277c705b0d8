//! gl-transitions: a function `transition` from one picture to another, and uniforms whose defaults are comments.

use std::collections::HashMap;

use super::{beside_the_users, read, settle, textures};
use crate::diagnostic::Result;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions, dialects};
use crate::project::parameters::{Control, Scalar, Value};
use crate::project::{Input, Transition};
use crate::syntax::lexer::{Token, tokenize, tokenize_generated};
use crate::syntax::source::{FileId, SourceSpan, Sources};
use crate::syntax::{Code, Language};

const PRELUDE: &str = "
uniform sampler2D transition_from;
uniform sampler2D transition_to;
// The colour of the picture that goes.
vec4 getFromColor(vec2 uv) { return textureLod(transition_from, uv, 0.0); }
// The colour of the picture that comes.
vec4 getToColor(vec2 uv) { return textureLod(transition_to, uv, 0.0); }
vec2 transition_uv = gl_FragCoord.xy / iResolution.xy;
// From 0 to 1.
float progress;
// The canvas's width over its height.
float ratio = iResolution.x / iResolution.y;";
const MAIN: &str = "void main() { gl_FragColor = transition(transition_uv); }";
/// In tokens, as in `vec4(-1, -1, -1, -1)`.
const LONGEST_VALUE: usize = 14;

pub fn is_transition(text: &str, file: FileId) -> bool {
    let tokens = if text.contains("transition") {
        tokenize(text, Language::Glsl, file)
    } else {
        Vec::new()
    };
    tokens
        .windows(3)
        .any(|three| three[0].is("vec4") && three[1].is("transition") && three[2].is("("))
        && !tokens
            .windows(2)
            .any(|two| two[0].is("void") && (two[1].is("main") || two[1].is("mainImage")))
}

pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let start = SourceSpan::start_of(file);
    let zero = Value {
        scalar: Scalar::Float,
        numbers: vec![0.0],
    };
    let control = Control::from_range(&zero, &[0.0], &[1.0], None).unwrap_or_default();
    let progress = loading.parameters.declare(
        &tokenize_generated(Transition::PARAMETER, Language::Glsl, start)[0],
        zero,
        control,
        Vec::new(),
    );
    let first_own = loading.parameters.found.len();

    let mut pass = read(loading, PRELUDE, file, options);
    let code = with_defaults(&pass.code, &loading.files.sources);
    let entry = code
        .definitions("transition")
        .next()
        .map_or(start, |function| code[function.name].span);
    pass.code = Code::new([&code[..], &beside_the_users(MAIN, entry)].concat(), Language::Glsl);
    let samplers = code
        .tree()
        .globals
        .iter()
        .filter(|global| code.text(global.ty.start) == "sampler2D");
    let samplers: Vec<_> = samplers
        .flat_map(|global| &global.variables)
        .map(|variable| code.text(variable.name))
        .collect();
    let values = HashMap::from([(Transition::PARAMETER.to_owned(), progress)]);
    settle(loading, &mut pass, &values, |name| {
        samplers
            .iter()
            .position(|sampler| *sampler == name)
            .map(Input::filter_input)
    })?;
    dialects::adapt_main(loading, &mut pass);

    for parameter in loading
        .parameters
        .found
        .iter_mut()
        .skip(first_own)
        .filter(|one| one.control == Control::default())
    {
        parameter.control = Control::guess(&parameter.name, &parameter.default, "");
    }
    let (_, textures) = textures(loading, options);
    Ok(ChainStage {
        passes: vec![pass],
        input_count: samplers.len(),
        is_transition: true,
        textures,
        placeholder: None,
    })
}

/// Moves the value of `uniform float size; // = 0.2` or `uniform float size /* = 0.2 */;` into the code.
fn with_defaults(code: &Code, sources: &Sources) -> Code {
    code.edited(|edits| {
        for uniform in code
            .tree()
            .globals
            .iter()
            .filter(|global| global.has_qualifier(code, "uniform"))
        {
            let Some(semicolon) = code.get(uniform.end) else {
                continue;
            };
            let shared =
                default_after(code[uniform.end - 1].span, sources).or_else(|| default_after(semicolon.span, sources));
            for variable in uniform
                .variables
                .iter()
                .filter(|variable| variable.initializer.is_none() && variable.brackets.is_empty())
            {
                if let Some(value) = default_after(code[variable.name].span, sources).or_else(|| shared.clone()) {
                    edits
                        .insert(variable.name + 1, "=")
                        .insert_tokens(variable.name + 1, value);
                }
            }
        }
    })
}

/// The value in a comment that follows `before` and starts with `=`. A remark may follow the value.
fn default_after(before: SourceSpan, sources: &Sources) -> Option<Vec<Token>> {
    let text = &sources[before.file].text;
    let comment = text[before.end as usize..].trim_start_matches([' ', '\t', '\u{a0}']);
    let rest = comment
        .strip_prefix("//")
        .or_else(|| comment.strip_prefix("/*"))?
        .trim_start_matches([' ', '\t', '\u{a0}'])
        .strip_prefix('=')?;
    let offset = (text.len() - rest.len()) as u32;
    let mut tokens = tokenize(rest.split(['\n', '\r']).next()?, Language::Glsl, before.file);
    for token in &mut tokens {
        (token.span.start, token.span.end, token.starts_line) =
            (token.span.start + offset, token.span.end + offset, false);
    }
    let length =
        (1..=tokens.len().min(LONGEST_VALUE)).find(|&length| Value::from_tokens(&tokens[..length]).is_some())?;
    tokens.truncate(length);
    Some(tokens)
}
