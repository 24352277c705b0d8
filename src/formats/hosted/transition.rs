//! Imports gl-transitions shaders. Such a shader defines a function `transition` that blends from one image to another,
//! and gives the default values of its uniforms in comments.

use std::collections::HashMap;

use super::prelude::{bind_globals, preprocess_with_prelude, tokenize_as_user_code};
use super::textures::load_texture_options;
use super::token_search::contains_sequence;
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
// The colour of the outgoing image.
vec4 getFromColor(vec2 uv) { return textureLod(transition_from, uv, 0.0); }
// The colour of the incoming image.
vec4 getToColor(vec2 uv) { return textureLod(transition_to, uv, 0.0); }
vec2 transition_uv = gl_FragCoord.xy / iResolution.xy;
// The progress of the transition, from 0 to 1.
float progress;
// The canvas's width divided by its height.
float ratio = iResolution.x / iResolution.y;";
const MAIN_FUNCTION: &str = "void main() { gl_FragColor = transition(transition_uv); }";
/// The number of tokens in the longest default value, such as `vec4(-1, -1, -1, -1)`.
const MAX_VALUE_TOKENS: usize = 14;
const SPACES: [char; 3] = [' ', '\t', '\u{a0}'];

/// Whether `text` is a gl-transitions shader: it has a function `vec4 transition(...)`, and neither `main` nor
/// `mainImage`.
pub fn is_transition_shader(text: &str, file: FileId) -> bool {
    if !text.contains("transition") {
        return false;
    }
    let tokens = tokenize(text, Language::Glsl, file);
    contains_sequence(&tokens, &["vec4", "transition", "("])
        && !contains_sequence(&tokens, &["void", "main"])
        && !contains_sequence(&tokens, &["void", "mainImage"])
}

/// Loads the gl-transitions shader in `file` as a single pass. Its samplers read the filter's inputs in the order of
/// their declarations, starting with the outgoing and the incoming image.
pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let file_start = SourceSpan::start_of(file);
    let progress = declare_progress(loading, file_start);
    let first_shader_parameter = loading.parameters.found.len();

    let mut pass = preprocess_with_prelude(loading, PRELUDE, file, options);
    let code = insert_commented_defaults(&pass.code, &loading.files.sources);
    let transition = code.definitions("transition").next();
    let main_span = transition.map_or(file_start, |function| code[function.name].span);
    let main = tokenize_as_user_code(MAIN_FUNCTION, main_span);
    pass.code = Code::new([&code[..], &main].concat(), Language::Glsl);

    let globals = code.tree().globals.iter();
    let samplers: Vec<_> = globals
        .filter(|global| code.text(global.ty.start) == "sampler2D")
        .flat_map(|global| &global.variables)
        .map(|variable| code.text(variable.name))
        .collect();
    let values = HashMap::from([(Transition::PARAMETER.to_owned(), progress)]);
    bind_globals(loading, &mut pass, &values, |name| {
        let number = samplers.iter().position(|sampler| *sampler == name)?;
        Some(Input::filter_input(number))
    })?;
    dialects::adapt_main(loading, &mut pass);

    // gl-transitions has no syntax for ranges, so each slider's range is guessed.
    for parameter in loading.parameters.found.iter_mut().skip(first_shader_parameter) {
        if parameter.control == Control::default() {
            parameter.control = Control::guess(&parameter.name, &parameter.default, "");
        }
    }
    Ok(ChainStage {
        passes: vec![pass],
        input_count: samplers.len(),
        is_transition: true,
        textures: load_texture_options(loading, options).images,
        placeholder: None,
    })
}

/// Declares the parameter `progress`, with a range from 0 to 1, and returns the tokens of its value.
fn declare_progress(loading: &mut LoadContext, span: SourceSpan) -> Vec<Token> {
    let zero = Value {
        scalar: Scalar::Float,
        numbers: vec![0.0],
    };
    let control = Control::from_range(&zero, &[0.0], &[1.0], None).unwrap_or_default();
    let name = &tokenize_generated(Transition::PARAMETER, Language::Glsl, span)[0];
    loading.parameters.declare(name, zero, control, Vec::new())
}

/// Returns `code` with an initialiser for each uniform whose default value is in a comment, as in
/// `uniform float size; // = 0.2` or `uniform float size /* = 0.2 */;`.
///
/// A comment at the end of a declaration applies to each of its variables that has no comment of its own.
fn insert_commented_defaults(code: &Code, sources: &Sources) -> Code {
    code.edited(|edits| {
        let globals = code.tree().globals.iter();
        for uniform in globals.filter(|global| global.has_qualifier(code, "uniform")) {
            let Some(semicolon) = code.get(uniform.end) else {
                continue;
            };
            let shared_default = parse_default_comment(code[uniform.end - 1].span, sources)
                .or_else(|| parse_default_comment(semicolon.span, sources));
            for variable in &uniform.variables {
                if variable.initializer.is_some() || !variable.brackets.is_empty() {
                    continue;
                }
                let own_default = parse_default_comment(code[variable.name].span, sources);
                if let Some(value) = own_default.or_else(|| shared_default.clone()) {
                    edits.insert(variable.name + 1, "=");
                    edits.insert_tokens(variable.name + 1, value);
                }
            }
        }
    })
}

/// Returns the tokens of the value in a comment such as `// = 0.2`, if one directly follows the token at `previous`.
/// Any text after the value is ignored.
fn parse_default_comment(previous: SourceSpan, sources: &Sources) -> Option<Vec<Token>> {
    let text = &sources[previous.file].text;
    let rest = text[previous.end as usize..].trim_start_matches(SPACES);
    let comment = rest.strip_prefix("//").or_else(|| rest.strip_prefix("/*"))?;
    let after_equals = comment.trim_start_matches(SPACES).strip_prefix('=')?;

    let mut tokens = tokenize(after_equals.split(['\n', '\r']).next()?, Language::Glsl, previous.file);
    // Give the tokens their real positions in the file, so that a slider's value can be written back into the comment.
    let offset = (text.len() - after_equals.len()) as u32;
    for token in &mut tokens {
        token.span.start += offset;
        token.span.end += offset;
        token.starts_line = false;
    }
    let max_length = tokens.len().min(MAX_VALUE_TOKENS);
    let length = (1..=max_length).find(|&length| Value::from_tokens(&tokens[..length]).is_some())?;
    tokens.truncate(length);
    Some(tokens)
}
