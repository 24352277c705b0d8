//! Gives values to the uniforms and varyings that a shader's viewer would set.
//!
//! For example, `uniform float u_time;` becomes `float u_time = float(iTime);`.

use std::collections::{BTreeMap, HashSet};

use super::adapter::Adapter;
use super::declarations::{Declarations, InputVariable};
use super::dialect::{Host, number_after};
use super::samplers::{self, SamplerChannels};
use super::uniform_value::{CANVAS_UV, UniformValue, pointer_position};
use super::{glsl_canvas, glsl_viewer, sandbox, vscode};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::SHADERTOY_UNIFORMS;
use crate::project::parameters::{Scalar, Value};
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;
use crate::syntax::{GlslProfile, Language};

const WRONG_TYPE: &str = "the viewer that sets it gives it another type";

/// What replaces the declaration of a uniform or a varying.
enum Replacement {
    /// The declaration stays as it is, so that a uniform later becomes an ordinary parameter.
    Unchanged,
    /// A global variable that is initialised with this expression.
    Variable(String),
    /// A uniform with this default value, which later becomes a parameter.
    Parameter(String),
}

/// Rewrites the declarations of the uniforms and varyings in a GLSL pass, so that they get the values that the shader's
/// viewer would give them. Each sampler is assigned to a channel and renamed to `iChannelN`.
pub(super) fn assign_values(adapter: &mut Adapter) -> Result<()> {
    let has_main = adapter.dialect.has_main;
    let code = adapter.pass.code.clone();
    let mut globals = code.tree().globals.iter();
    if !has_main && !globals.any(|global| global.has_qualifier(&code, "uniform")) {
        return Ok(());
    }

    let declarations = Declarations::collect(&code, has_main);
    // On Shadertoy, every sampler that a shader declares itself reads channel 0, so there is nothing to assign.
    let is_for_shadertoy = !has_main && adapter.dialect.host == Host::None;
    let channels = if is_for_shadertoy {
        SamplerChannels::new()
    } else {
        samplers::assign_channels(adapter, &declarations)?
    };

    let mut resolver = Resolver::new(adapter, &declarations, channels);
    let mut edits = Edits::new(&code, Language::Glsl);
    let by_declaration = declarations
        .inputs
        .chunk_by(|input, next| input.declaration.end == next.declaration.end);
    for inputs in by_declaration {
        let replacements = inputs
            .iter()
            .map(|input| resolver.replacement(input, &code))
            .collect::<Result<Vec<_>>>()?;
        if replacements.iter().any(|new| !matches!(new, Replacement::Unchanged)) {
            rewrite_declaration(inputs, replacements, &declarations, &mut edits);
        }
    }

    let renames = resolver.renames;
    adapter.set_code_if_edited(edits.apply());
    adapter.rename_variables(&renames);
    Ok(())
}

/// Decides what replaces each uniform and varying of a pass.
struct Resolver<'a, 'b> {
    adapter: &'a mut Adapter<'b>,
    declarations: &'a Declarations<'a>,
    channels: SamplerChannels,
    /// The variables to rename afterwards, as a map from old names to new ones.
    renames: BTreeMap<String, String>,
    /// All the tokens of the `#iUniform` lines. A uniform that is named there gets its value from that directive.
    directive_words: HashSet<String>,
}

impl<'a, 'b> Resolver<'a, 'b> {
    /// Creates a resolver that will rename each sampler in `channels` to the `iChannelN` of its channel.
    fn new(adapter: &'a mut Adapter<'b>, declarations: &'a Declarations<'a>, channels: SamplerChannels) -> Self {
        let renames = channels
            .iter()
            .map(|(name, index)| (name.clone(), format!("iChannel{index}")))
            .filter(|(old, new)| old != new)
            .collect();
        let directive_tokens = adapter.directives.uniforms.iter().flatten();
        let directive_words = directive_tokens.map(|token| token.text.to_string()).collect();
        Self {
            adapter,
            declarations,
            channels,
            renames,
            directive_words,
        }
    }

    /// Decides what replaces the declaration of the uniform or varying `input`. `code` is the code that declares it.
    fn replacement(&mut self, input: &InputVariable, code: &[Token]) -> Result<Replacement> {
        let name = input.name.text.as_str();
        let dialect = self.adapter.dialect;
        if input.is_sampler() || self.directive_words.contains(name) {
            return Ok(Replacement::Unchanged);
        }
        if input.is_varying {
            return Ok(Replacement::Variable(self.varying_initializer(input)));
        }
        if dialect.has_main && SHADERTOY_UNIFORMS.contains(&name) && !input.is_array() {
            // The shader may declare another type than Shadertoy does, such as `vec2 iResolution`, so it gets a copy.
            self.renames.insert(name.into(), format!("hs_own_{name}"));
            return Ok(Replacement::Variable(cast_to_declared_type(input, name)));
        }
        if name == glsl_canvas::TRAILS && dialect.is_like_glsl_viewer() {
            return Ok(match trails_initializer(input, code) {
                Some(initializer) => Replacement::Variable(initializer),
                None => self.leave_unset(input, "it must be declared as `vec2 u_trails[10]`"),
            });
        }

        match self.viewer_value(input)? {
            Some(value) => self.replacement_with_value(input, value),
            None => {
                self.warn_if_misspelt(input.name);
                Ok(Replacement::Unchanged)
            }
        }
    }

    /// Decides what replaces the uniform `input`, to which its viewer would give `value`. The result depends on whether
    /// the declared type can take the value, and on whether the user has given a default or a `--set` value.
    fn replacement_with_value(&mut self, input: &InputVariable, value: UniformValue) -> Result<Replacement> {
        let is_set_by_user = self.adapter.parameters.setting(&input.name.text).is_some();
        let has_default = input.variable.initializer.is_some();
        // This is None unless the declared type is a scalar or a vector.
        let zero = if input.is_array() {
            None
        } else {
            Value::zero_of_type(input.ty)
        };

        Ok(match (value, zero) {
            // Like any other uniform, it becomes a parameter, and so takes the user's setting.
            (UniformValue::Expression(_) | UniformValue::Unsupported(_), Some(_)) if is_set_by_user => {
                Replacement::Unchanged
            }
            (UniformValue::Expression(expression), Some(_)) => {
                Replacement::Variable(cast_to_declared_type(input, &expression))
            }
            _ if has_default => Replacement::Unchanged,
            (UniformValue::Constant(numbers), Some(zero)) => match zero.with_numbers(&numbers) {
                Some(default) => Replacement::Parameter(default.to_code(Language::Glsl)),
                None => self.leave_unset(input, WRONG_TYPE),
            },
            (UniformValue::Matrix(expression), _) if matrix_size(input).is_some() => {
                Replacement::Variable(self.matrix_initializer(input, expression)?)
            }
            (UniformValue::Unsupported(reason), _) => self.leave_unset(input, reason),
            _ => self.leave_unset(input, WRONG_TYPE),
        })
    }

    /// Returns the value that the shader's viewer would give to the uniform `input`, or None if it would not set it.
    fn viewer_value(&mut self, input: &InputVariable) -> Result<Option<UniformValue>> {
        let name = input.name.text.as_str();
        let dialect = self.adapter.dialect;
        if dialect.is_like_glsl_viewer()
            && let Some(value) = glsl_viewer::uniform_value(name)
        {
            return Ok(Some(value));
        }
        if self.declarations.is_used(name)
            && let Some((channel, suffix)) = self.parse_sampler_property(name)
        {
            return glsl_viewer::sampler_property_value(self.adapter, channel, suffix).map(Some);
        }
        if !dialect.has_main && self.is_ordinary_parameter(input) {
            return Ok(None);
        }
        Ok(sandbox::uniform_value(name, dialect).or_else(|| vscode::uniform_value(name, dialect)))
    }

    /// Whether the uniform `input` has a default value or a slider range, or is unused. In a `mainImage` shader, such a
    /// uniform stays the user's own parameter even if it has a name that a viewer sets, such as `time`.
    fn is_ordinary_parameter(&self, input: &InputVariable) -> bool {
        let comment = input.trailing_comment(&self.adapter.files.sources);
        let has_range = comment.is_some_and(|text| text.starts_with('['));
        input.variable.initializer.is_some() || has_range || !self.declarations.is_used(&input.name.text)
    }

    /// Splits a name such as `u_photoResolution` into the channel of the sampler `u_photo` and the suffix `Resolution`.
    ///
    /// Only shaders in glslViewer's style have other suffixes than `Resolution`, and only they can refer to a numbered
    /// sampler that they do not declare.
    fn parse_sampler_property(&self, name: &str) -> Option<(usize, &'static str)> {
        let is_like_glsl_viewer = self.adapter.dialect.is_like_glsl_viewer();
        for suffix in glsl_viewer::SAMPLER_SUFFIXES {
            if !is_like_glsl_viewer && suffix != "Resolution" {
                continue;
            }
            let Some(sampler) = name.strip_suffix(suffix) else {
                continue;
            };
            if let Some(&channel) = self.channels.get(sampler) {
                return Some((channel, suffix));
            }
            if is_like_glsl_viewer && let Some(channel) = samplers::channel_number(sampler) {
                return Some((channel, suffix));
            }
        }
        None
    }

    /// Returns the GLSL expression for the varying `input`: the value that GLSL Sandbox or glslViewer gives to a
    /// varying of that name, or else the pixel's position from 0 to 1. Desktop OpenGL shaders do not get glslViewer's
    /// values.
    fn varying_initializer(&self, input: &InputVariable) -> String {
        let name = input.name.text.as_str();
        let dialect = self.adapter.dialect;
        if let Some(UniformValue::Expression(expression)) = sandbox::uniform_value(name, dialect) {
            return cast_to_declared_type(input, &expression);
        }
        let is_desktop = dialect.host == Host::None && self.adapter.pass.version == Some(GlslProfile::Desktop);
        let expression = if is_desktop {
            CANVAS_UV
        } else {
            glsl_viewer::varying_value(name).unwrap_or(CANVAS_UV)
        };
        cast_to_declared_type(input, expression)
    }

    /// Returns the GLSL expression for the matrix uniform `input`. A matrix cannot be a parameter, but `--set` can list
    /// its numbers column by column. Without such a setting, the value is `default`.
    fn matrix_initializer(&mut self, input: &InputVariable, default: &str) -> Result<String> {
        let name = &input.name.text;
        let Some(setting) = self.adapter.parameters.claim_setting(name) else {
            return Ok(cast_to_declared_type(input, default));
        };
        let element_count = matrix_size(input).unwrap_or_default().pow(2);
        let zero = Value {
            scalar: Scalar::Float,
            numbers: vec![0.0; element_count],
        };
        match zero.parse_same_type(&setting) {
            // A single number would be repeated in every element, which is not what `mat4(x)` means.
            Some(value) if setting.contains(',') => Ok(cast_to_declared_type(input, &value.literals().join(", "))),
            _ => Err(Error::new(format!(
                "{name} takes {}, not `{setting}`",
                zero.describe_type()
            ))),
        }
    }

    /// Leaves the uniform `input` without a value. If the code uses it and the user has not set it, warns that it is
    /// zero because of `reason`.
    fn leave_unset(&mut self, input: &InputVariable, reason: &str) -> Replacement {
        let name = input.name;
        if self.declarations.is_used(&name.text) && self.adapter.parameters.setting(&name.text).is_none() {
            let warning = Diagnostic::warning(format!("nothing sets `{}`, so it is zero: {reason}", name.text));
            self.adapter.files.warn(warning, name.span);
        }
        Replacement::Unchanged
    }

    /// Warns if the uniform `name` looks like a misspelling of one of glslViewer's common uniforms.
    fn warn_if_misspelt(&mut self, name: &Token) {
        if let Some(suggestion) = glsl_viewer::suggest_uniform_name(&name.text) {
            let warning = Diagnostic::warning(format!("nothing sets `{}`", name.text))
                .hint(format!("did you mean `{suggestion}`?"));
            self.adapter.files.warn(warning, name.span);
        }
    }
}

/// Wraps the GLSL `expression` in a constructor of the type that `input` is declared with, as in `vec2(expression)`.
fn cast_to_declared_type(input: &InputVariable, expression: &str) -> String {
    format!("{}({expression})", input.ty[0].text)
}

/// Returns 2, 3 or 4 if `input` is a `mat2`, `mat3` or `mat4`, and None for any other type, including an array.
fn matrix_size(input: &InputVariable) -> Option<usize> {
    number_after("mat", &input.ty[0].text).filter(|size| (2..=4).contains(size) && !input.is_array())
}

/// Returns the GLSL expression for glsl-canvas's `u_trails` array, with every element at the pointer's current
/// position. Returns None unless `input` is declared in `code` as an array of 1 to 10 `vec2`s.
fn trails_initializer(input: &InputVariable, code: &[Token]) -> Option<String> {
    let [ty] = input.ty else { return None };
    let [_open, length, _close] = &code[input.variable.brackets.clone()] else {
        return None;
    };
    let length: usize = length.text.parse().ok()?;
    if !ty.is("vec2") || !(1..=glsl_canvas::TRAIL_LENGTH).contains(&length) {
        return None;
    }
    let elements = vec![pointer_position("0"); length];
    Some(format!("vec2[]({})", elements.join(", ")))
}

/// Replaces the one declaration that all of `inputs` share with a separate declaration for each variable, in the form
/// that the corresponding element of `replacements` gives.
fn rewrite_declaration(
    inputs: &[InputVariable],
    replacements: Vec<Replacement>,
    declarations: &Declarations,
    edits: &mut Edits,
) {
    let declaration = inputs[0].declaration;
    let start = declaration.qualifiers.start;
    let qualifiers_and_type = start..declaration.ty.end;
    edits.remove(start..declaration.end + 1);

    for (input, replacement) in inputs.iter().zip(replacements) {
        let variable = input.variable;
        let name = variable.name..variable.brackets.end;
        match replacement {
            // Templates declare the time even if it is unused. Dropping it lets a static image be rendered only once.
            Replacement::Variable(_) if !declarations.is_used(&input.name.text) => continue,
            Replacement::Variable(initializer) => {
                edits.insert_copy(start, declaration.ty.clone());
                edits.insert_copy(start, name);
                edits.insert(start, &format!("= {initializer}"));
            }
            Replacement::Parameter(default) => {
                edits.insert_copy(start, qualifiers_and_type.clone());
                edits.insert_copy(start, name);
                edits.insert(start, &format!("= {default}"));
            }
            Replacement::Unchanged => {
                let end = variable.initializer.as_ref().map_or(name.end, |tokens| tokens.end);
                edits.insert_copy(start, qualifiers_and_type.clone());
                edits.insert_copy(start, name.start..end);
            }
        }
        // Copy the user's own semicolon, since a slider range is looked for in the comment that follows it.
        edits.insert_copy(start, declaration.end..declaration.end + 1);
    }
}
