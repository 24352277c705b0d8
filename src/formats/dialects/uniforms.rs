//! Gives values to the uniforms and varyings that a viewer would set.

use std::collections::{BTreeMap, HashSet};

use super::declared::{Declared, Input};
use super::samplers::{self, Channels};
use super::{Adapter, Host, glsl_canvas, glsl_viewer, sandbox, vscode};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::SHADERTOY_UNIFORMS;
use crate::project::parameters::{Scalar, Value};
use crate::syntax::edits::Edits;
use crate::syntax::lexer::Token;
use crate::syntax::{GlslProfile, Language};

/// What a vertex shader would hand on, where the name says no more.
pub const ACROSS_THE_CANVAS: &str = "vec4(gl_FragCoord.xy / iResolution.xy, 0, 1)";
pub const IDENTITY: Supply = Supply::Matrix("mat4(1)");

/// What a viewer puts into a uniform.
pub enum Supply {
    /// Code for a scalar or a `vec4`, of which the declared type takes what it has room for.
    Live(String),
    /// Numbers that stay until the user changes them. One stands for all components.
    Fixed(Vec<f64>),
    /// Code for a `mat4`.
    Matrix(&'static str),
    /// Something that halfshade does not have, for this reason.
    Missing(&'static str),
}

/// Code for the pointer's position in pixels. `start` is where it is while it is `Frame::NO_POINTER`, which only the
/// sign of its zero tells from the corner.
pub fn pointer(start: &str) -> String {
    format!("(floatBitsToUint(hs_pointer.x) == 0x80000000u ? vec2({start}) : hs_pointer)")
}

/// What a declared variable is turned into.
enum Outcome {
    Unchanged,
    /// A plain variable, with this code as its value.
    Variable(String),
    /// A parameter, with this code as its default.
    Parameter(String),
}

pub(super) fn supply(adapter: &mut Adapter) -> Result<()> {
    let has_main = adapter.dialect.has_main;
    let tokens = adapter.pass.code.clone();
    if !has_main
        && !tokens
            .tree()
            .globals
            .iter()
            .any(|global| global.has_qualifier(&tokens, "uniform"))
    {
        return Ok(());
    }
    let declared = Declared::of(&tokens, has_main);
    // On the site, every sampler of the user's own is the first channel.
    let is_for_the_site = !has_main && adapter.dialect.host == Host::None;
    let channels = if is_for_the_site {
        Channels::new()
    } else {
        samplers::connect(adapter, &declared)?
    };

    let renames = channels
        .iter()
        .map(|(name, index)| (name.clone(), format!("iChannel{index}")));
    let renames = renames.filter(|(old, new)| old != new).collect();
    let in_directives = adapter
        .directives
        .uniforms
        .iter()
        .flatten()
        .map(|token| token.text.to_string())
        .collect();
    let mut supplier = Supplier {
        adapter,
        declared: &declared,
        channels,
        renames,
        in_directives,
    };
    let mut edits = Edits::new(&tokens, Language::Glsl);
    for inputs in declared
        .inputs
        .chunk_by(|one, next| one.declaration.end == next.declaration.end)
    {
        let outcomes = inputs
            .iter()
            .map(|input| supplier.outcome(input, &tokens))
            .collect::<Result<Vec<_>>>()?;
        if outcomes.iter().any(|outcome| !matches!(outcome, Outcome::Unchanged)) {
            redeclare(inputs, outcomes, &declared, &mut edits);
        }
    }
    let renames = supplier.renames;
    adapter.apply(edits.apply());
    adapter.rename_variables(&renames);
    Ok(())
}

struct Supplier<'a, 'b> {
    adapter: &'a mut Adapter<'b>,
    declared: &'a Declared<'a>,
    channels: Channels,
    renames: BTreeMap<String, String>,
    /// The words of the `#iUniform` lines.
    in_directives: HashSet<String>,
}

impl Supplier<'_, '_> {
    fn outcome(&mut self, input: &Input, tokens: &[Token]) -> Result<Outcome> {
        let name = input.name.text.as_str();
        if input.is_sampler() || self.in_directives.contains(name) {
            return Ok(Outcome::Unchanged);
        } else if input.is_varying {
            return Ok(self.varying(input));
        } else if self.adapter.dialect.has_main && SHADERTOY_UNIFORMS.contains(&name) && !input.is_array() {
            // It may have another type than the site's, such as `vec2 iResolution`.
            self.renames.insert(name.into(), format!("hs_own_{name}"));
            return Ok(Outcome::Variable(converted(input, name)));
        } else if name == glsl_canvas::TRAILS && self.adapter.dialect.is_like_glsl_viewer() {
            return Ok(trails(input, tokens).unwrap_or_else(|| self.missing(input, "it is `vec2 u_trails[10]`")));
        }
        let Some(supply) = self.find(input)? else {
            self.warn_if_misspelt(input.name);
            return Ok(Outcome::Unchanged);
        };
        let is_set = self.adapter.parameters.setting(name).is_some();
        let has_default = input.variable.initializer.is_some();
        let zero = Value::zero_of_type(input.ty).filter(|_| !input.is_array());
        let unfit = "the viewer that sets it gives it another type";
        Ok(match (supply, zero) {
            // As any other uniform, it becomes a parameter, and takes the setting.
            (Supply::Live(_) | Supply::Missing(_), Some(_)) if is_set => Outcome::Unchanged,
            (Supply::Live(code), Some(_)) => Outcome::Variable(converted(input, &code)),
            _ if has_default => Outcome::Unchanged,
            (Supply::Fixed(numbers), Some(zero)) => match zero.with_numbers(&numbers) {
                Some(value) => Outcome::Parameter(value.to_code(Language::Glsl)),
                None => self.missing(input, unfit),
            },
            (Supply::Matrix(code), _) if matrix_side(input).is_some() => Outcome::Variable(self.matrix(input, code)?),
            (Supply::Missing(cause), _) => self.missing(input, cause),
            _ => self.missing(input, unfit),
        })
    }

    fn find(&mut self, input: &Input) -> Result<Option<Supply>> {
        let (name, dialect) = (input.name.text.as_str(), self.adapter.dialect);
        if let Some(supply) = glsl_viewer::supply(name).filter(|_| dialect.is_like_glsl_viewer()) {
            return Ok(Some(supply));
        } else if let Some((channel, suffix)) = self.described_channel(name).filter(|_| self.declared.is_read(name)) {
            return glsl_viewer::describe_channel(self.adapter, channel, suffix).map(Some);
        }
        // Beside `mainImage`, a value or a range makes `uniform float time` the user's own parameter.
        let has_range = || {
            input
                .comment(&self.adapter.files.sources)
                .is_some_and(|text| text.starts_with('['))
        };
        let is_own =
            !dialect.has_main && (input.variable.initializer.is_some() || has_range() || !self.declared.is_read(name));
        Ok(sandbox::supply(name, dialect)
            .or_else(|| vscode::supply(name, dialect))
            .filter(|_| !is_own))
    }

    /// For a name such as `u_photoResolution`, the channel of `u_photo` and the rest of the name.
    fn described_channel(&self, name: &str) -> Option<(usize, &'static str)> {
        let is_like_glsl_viewer = self.adapter.dialect.is_like_glsl_viewer();
        glsl_viewer::SAMPLER_SUFFIXES.into_iter().find_map(|suffix| {
            let sampler = name
                .strip_suffix(suffix)
                .filter(|_| is_like_glsl_viewer || suffix == "Resolution")?;
            let numbered = || samplers::number(sampler).filter(|_| is_like_glsl_viewer);
            Some((self.channels.get(sampler).copied().or_else(numbered)?, suffix))
        })
    }

    fn varying(&self, input: &Input) -> Outcome {
        let (name, dialect) = (input.name.text.as_str(), self.adapter.dialect);
        let is_desktop = dialect.host == Host::None && self.adapter.pass.version == Some(GlslProfile::Desktop);
        let code = match sandbox::supply(name, dialect) {
            Some(Supply::Live(code)) => code,
            _ => glsl_viewer::varying(name)
                .filter(|_| !is_desktop)
                .unwrap_or(ACROSS_THE_CANVAS)
                .into(),
        };
        Outcome::Variable(converted(input, &code))
    }

    /// A matrix is no parameter, but `--set` may give its numbers, column by column.
    fn matrix(&mut self, input: &Input, default: &str) -> Result<String> {
        let name = &input.name.text;
        let Some(text) = self.adapter.parameters.claim_setting(name) else {
            return Ok(converted(input, default));
        };
        let count = matrix_side(input).unwrap_or_default().pow(2);
        let like = Value {
            scalar: Scalar::Float,
            numbers: vec![0.0; count],
        };
        let value = like.parse_same_type(&text).filter(|_| text.contains(','));
        let value = value.ok_or_else(|| Error::new(format!("{name} takes {}, not `{text}`", like.describe_type())))?;
        Ok(converted(input, &value.literals().join(", ")))
    }

    fn missing(&mut self, input: &Input, cause: &str) -> Outcome {
        let name = input.name;
        if self.declared.is_read(&name.text) && self.adapter.parameters.setting(&name.text).is_none() {
            let warning = Diagnostic::warning(format!("nothing sets `{}`, so it is zero: {cause}", name.text));
            self.adapter.files.warn(warning, name.span);
        }
        Outcome::Unchanged
    }

    fn warn_if_misspelt(&mut self, name: &Token) {
        if let Some(meant) = glsl_viewer::misspelt(&name.text) {
            let warning = Diagnostic::warning(format!("nothing sets `{}`", name.text));
            self.adapter
                .files
                .warn(warning.hint(format!("did you mean `{meant}`?")), name.span);
        }
    }
}

fn converted(input: &Input, code: &str) -> String {
    format!("{}({code})", input.ty[0].text)
}

fn matrix_side(input: &Input) -> Option<usize> {
    super::number_after("mat", &input.ty[0].text).filter(|side| (2..=4).contains(side) && !input.is_array())
}

/// A trail that has caught up with the pointer.
fn trails(input: &Input, tokens: &[Token]) -> Option<Outcome> {
    let ([ty], [_, length, _]) = (input.ty, &tokens[input.variable.brackets.clone()]) else {
        return None;
    };
    let length = length
        .text
        .parse()
        .ok()
        .filter(|length| (1..=10).contains(length) && ty.is("vec2"))?;
    Some(Outcome::Variable(format!(
        "vec2[]({})",
        vec![pointer("0"); length].join(", ")
    )))
}

/// Writes one declaration again, as one for each of its variables.
fn redeclare(inputs: &[Input], outcomes: Vec<Outcome>, declared: &Declared, edits: &mut Edits) {
    let declaration = inputs[0].declaration;
    let (start, ty) = (declaration.qualifiers.start, declaration.ty.clone());
    edits.remove(start..declaration.end + 1);
    for (input, outcome) in inputs.iter().zip(outcomes) {
        let variable = input.variable;
        let name = variable.name..variable.brackets.end;
        match outcome {
            // Templates declare the time whether or not it is used, and a still picture should be drawn only once.
            Outcome::Variable(_) if !declared.is_read(&input.name.text) => continue,
            Outcome::Variable(code) => edits
                .insert_copy(start, ty.clone())
                .insert_copy(start, name)
                .insert(start, &format!("= {code}")),
            Outcome::Parameter(code) => edits
                .insert_copy(start, start..ty.end)
                .insert_copy(start, name)
                .insert(start, &format!("= {code}")),
            Outcome::Unchanged => {
                let end = variable.initializer.as_ref().map_or(name.end, |value| value.end);
                edits
                    .insert_copy(start, start..ty.end)
                    .insert_copy(start, name.start..end)
            }
        };
        // The user's own semicolon, since a range may follow it.
        edits.insert_copy(start, declaration.end..declaration.end + 1);
    }
}
