//! Names that mean nothing where they stand.

use std::collections::HashMap;

use super::grammar::swallowed_by_comment;
use super::{Checker, Finding, MOST_ERRORS};
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::{NameResolution, NameRole, Symbol, SymbolKind};
use crate::syntax::types::{BaseType, SWIZZLE_SETS, Type, parse_swizzle};
use crate::syntax::{GlslProfile, Language, library, predeclared};

/// How many further uses of one missing name are noted. It bounds the work of taking their statements out.
const MOST_REPEATS: usize = 1000;

/// Each with its name in GLSL, in WGSL and in HLSL. An empty one is the same as GLSL's, or lacking.
const TWINS: [[&str; 3]; 26] = [
    ["float", "f32", "half"],
    ["int", "i32", ""],
    ["uint", "u32", ""],
    ["vec2", "vec2f", "float2"],
    ["vec3", "vec3f", "float3"],
    ["vec4", "vec4f", "float4"],
    ["vec2", "vec2f", "half2"],
    ["vec3", "vec3f", "half3"],
    ["vec4", "vec4f", "half4"],
    ["vec4", "vec4f", "fixed4"],
    ["ivec2", "vec2i", "int2"],
    ["ivec3", "vec3i", "int3"],
    ["uvec2", "vec2u", "uint2"],
    ["uvec3", "vec3u", "uint3"],
    ["mat2", "mat2x2f", "float2x2"],
    ["mat3", "mat3x3f", "float3x3"],
    ["mat4", "mat4x4f", "float4x4"],
    ["mix", "mix", "lerp"],
    ["fract", "fract", "frac"],
    ["inversesqrt", "inverseSqrt", "rsqrt"],
    ["dFdx", "dpdx", "ddx"],
    ["dFdy", "dpdy", "ddy"],
    ["atan", "atan2", ""],
    ["faceforward", "faceForward", ""],
    ["texelFetch", "textureLoad", ""],
    ["texture", "textureSample", "tex2D"],
];

/// Functions of other languages that take more than a new name.
fn recipe(name: &str, language: Language) -> Option<&'static str> {
    Some(match (name, language) {
        ("mod", Language::Wgsl) => "WGSL has no `mod`; write `x - y * floor(x / y)`, or `x % y` if x is never negative",
        ("fmod", Language::Glsl) => "`fmod` is HLSL; here it is `mod`, which differs for negative numbers",
        ("fmod", Language::Wgsl) => "`fmod` is HLSL; here it is `x % y`",
        ("saturate", Language::Glsl) => "`saturate` is HLSL; here it is `clamp(x, 0.0, 1.0)`",
        ("double" | "dvec2" | "dvec3" | "dvec4" | "packDouble2x32" | "unpackDouble2x32", Language::Glsl) => {
            "halfshade has no 64-bit floats; use `float` and its vectors"
        }
        ("mul", _) => "`mul` is HLSL; here it is `a * b`",
        ("texture" | "texture2D" | "tex2D", Language::Wgsl) => {
            "here it is `textureSample(iChannel0, iChannel0Sampler, uv)`"
        }
        ("inverse", Language::Wgsl) => "WGSL has no `inverse`; that of a rotation is its `transpose`",
        _ => return None,
    })
}

/// The candidate that is a slip of a key or two away, if one is nearer than all others.
fn slip_for<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (lower, most) = (
        typed.to_lowercase(),
        [0, 0, 0, 1, 1, 1, 2].get(typed.len()).copied().unwrap_or(2),
    );
    let near = candidates
        .into_iter()
        .filter(|name| *name != typed && name.len().abs_diff(typed.len()) <= most);
    let scored = near.map(|name| {
        (
            strsim::osa_distance(&lower, &name.to_lowercase()),
            typed.len().abs_diff(name.len()),
            name,
        )
    });
    scored
        .filter(|(distance, ..)| *distance <= most)
        .min()
        .map(|(.., name)| name)
}

impl Checker<'_> {
    pub(super) fn check_names(&mut self) {
        let code = self.code;
        // For each missing name, the index of its first finding.
        let mut first_findings = HashMap::new();
        for (at, mention) in code
            .identifiers()
            .filter(|(at, mention)| mention.role != NameRole::Field && !code[*at].generated)
        {
            let name = code.text(at);
            let channel = name
                .strip_prefix("iChannel")
                .and_then(|rest| rest.trim_end_matches("Sampler").parse::<usize>().ok());
            let is_missing = match mention.resolves_to {
                NameResolution::Unknown => {
                    name != self.pass.role.entry_point() && !matches!(name, "iCh0" | "iCh1" | "iCh2" | "iCh3")
                }
                NameResolution::Predeclared => {
                    channel.is_some_and(|channel| self.pass.channel_shapes().all(|(known, _)| known != channel))
                }
                NameResolution::Symbol(_) => false,
            };
            if !is_missing {
                continue;
            }
            let first = first_findings.get(name).copied();
            // One declaration fixes every use of a name, but a typo has to be fixed at each.
            let needs_finding = first.is_none_or(|first| self.is_fixed_in_place(&self.findings[first]));
            if needs_finding && self.findings.len() < MOST_ERRORS {
                first_findings.entry(name).or_insert(self.findings.len());
                self.findings.push(self.undeclared(at, mention.role, channel));
            } else if let Some(first) = first
                && self.findings[first].repeats.len() < MOST_REPEATS
            {
                self.findings[first].repeats.push(at);
            }
        }
    }

    /// Whether the fix of `finding` replaces the token that it is about.
    fn is_fixed_in_place(&self, finding: &Finding) -> bool {
        let place = self.code[finding.tokens.start].span;
        let mut edits = finding.fix.iter().flat_map(|(_, edits)| edits);
        edits.any(|(edited, _)| *edited == place)
    }

    fn undeclared(&self, at: usize, role: NameRole, channel: Option<usize>) -> Finding {
        let (code, language) = (self.code, self.code.language());
        let (name, token) = (code.text(at), at..at + 1);
        let what = match role {
            NameRole::Call => "function",
            NameRole::Type => "type",
            _ => "variable",
        };
        let mut finding = Finding::new("undeclared", token.clone(), format!("there is no {what} `{name}`"));
        let is_foreign = name.starts_with("gl_") || name.contains("sampler") || name.starts_with("texture_");
        finding.needs_confirmation =
            is_foreign || role != NameRole::Value && self.pass.version == Some(GlslProfile::Desktop);

        let is_callable = |symbol: &Symbol| {
            matches!(
                symbol.kind,
                SymbolKind::Function(_) | SymbolKind::Struct(_) | SymbolKind::Alias
            )
        };
        let symbols = self
            .tree
            .symbols
            .iter()
            .filter(|one| one.kind != SymbolKind::Field && is_callable(one) == (role != NameRole::Value));
        let own = self
            .tree
            .enclosing_function(at)
            .map_or(0..0, |function| function.tokens.clone());
        let namesake = symbols
            .clone()
            .find(|symbol| code[symbol.name].is(name) && (symbol.is_global || own.contains(&symbol.name)));
        let column = usize::from(language == Language::Wgsl);
        let twin = TWINS.iter().find_map(|names| {
            Some((
                ["GLSL", "WGSL", "HLSL"][names.iter().position(|one| *one == name)?],
                names[column],
            ))
        });

        if let Some(channel) = channel {
            finding.hint(match channel {
                ..=9 => format!("declare the channel first, as in #iChannel{channel} \"picture.png\""),
                _ => "channels are iChannel0 to iChannel9".into(),
            })
        } else if let Some(symbol) = namesake {
            self.out_of_view(finding, symbol)
        } else if let Some(comment) = swallowed_by_comment(code, self.sources, 0..at, name) {
            Finding {
                tokens: token,
                ..comment
            }
        } else if self.sources.is_library(code[at].span.file) {
            // The library's comments say what it expects of the user.
            let texts = self
                .sources
                .iter()
                .filter(|(file, _)| self.sources.is_library(*file))
                .flat_map(|(_, source)| source.text.lines());
            let wanted = texts
                .map(|line| line.trim_start_matches(['/', ' ']))
                .find(|line| line.starts_with(&format!("fn {name}(")));
            wanted.into_iter().fold(finding, |finding, signature| {
                finding.hint(format!("write a function `{signature}`"))
            })
        } else if let Some(recipe) = recipe(name, language) {
            finding.hint(recipe)
        } else if let Some((theirs, ours)) = twin {
            self.replacing(
                finding.hint(format!("`{name}` is {theirs}; here it is `{ours}`")),
                token,
                ours,
            )
        } else if let Some(entry) = name
            .to_lowercase()
            .starts_with("hs")
            .then(|| library::items(language).iter().find(|one| one.name == name))
            .flatten()
        {
            let line = format!("#include <halfshade/{}>", entry.module);
            finding.fix = Some((
                format!("Add `{line}`"),
                vec![(self.place_for_include(at), format!("{line}\n"))],
            ));
            finding.hint(format!("it is in the library; add `{line}`"))
        } else if name.starts_with("u_")
            && self.is_glsl()
            && !self
                .tree
                .globals
                .iter()
                .any(|global| global.has_qualifier(code, "uniform"))
            && role == NameRole::Value
        {
            finding.hint(format!(
                "a file for glslViewer declares its uniforms, as in `uniform float u_time;`; add one for {name}"
            ))
        } else {
            let visible = symbols
                .filter(|symbol| symbol.scope.contains(&at))
                .map(|symbol| code.text(symbol.name));
            let table = predeclared::table(language);
            let supplied: Vec<&str> = match role {
                NameRole::Value => table
                    .variables
                    .keys()
                    .copied()
                    .chain(self.pass.survey.macro_definitions.iter().map(|one| one.text.as_str()))
                    .collect(),
                NameRole::Call => table
                    .functions
                    .keys()
                    .copied()
                    .chain(TWINS[..17].iter().map(|names| names[column]))
                    .collect(),
                _ => TWINS[..17]
                    .iter()
                    .map(|names| names[column])
                    .chain(["bool", "void"])
                    .collect(),
            };
            match slip_for(name, visible.chain(supplied)) {
                Some(meant) => self.replacing(finding.hint(format!("did you mean `{meant}`?")), token, meant),
                None => finding,
            }
        }
    }

    fn out_of_view(&self, mut finding: Finding, symbol: &Symbol) -> Finding {
        let (name, place) = (self.code.text(symbol.name), self.code[symbol.name].span);
        finding.notes.push((format!("`{name}` is declared"), place));
        if symbol.scope.end <= finding.tokens.start {
            finding.message = format!("`{name}` is declared in a block that has ended");
            return finding.hint("declare it before that block");
        }
        finding.code = "declared-later";
        finding.message = format!(
            "`{name}` is defined further down, on line {}",
            self.sources.locate(place).line
        );
        match symbol.kind {
            SymbolKind::Function(index) => {
                let function = &self.tree.functions[index];
                let head = self.code.spaced_text(
                    function.tokens.start..function.body.as_ref().map_or(function.tokens.end, |body| body.start) - 1,
                );
                let caller = self
                    .tree
                    .enclosing_function(finding.tokens.start)
                    .and_then(|caller| self.place_of(caller.tokens.start..caller.tokens.start + 1));
                let is_plain = self
                    .code
                    .signature(function)
                    .types()
                    .chain([symbol.ty])
                    .all(|ty| !matches!(ty.base, BaseType::Struct(_)));
                finding.fix = caller.filter(|_| is_plain).map(|at| {
                    (
                        "Declare it first".into(),
                        vec![(SourceSpan { end: at.start, ..at }, format!("{head};\n"))],
                    )
                });
                finding.hint(format!("move it above its first use, or declare it there: `{head};`"))
            }
            _ => finding.hint("move it above its first use"),
        }
    }

    /// Before the file's first code, which leaves the library's settings above it.
    fn place_for_include(&self, at: usize) -> SourceSpan {
        let file = self.code[at].expanded_at.unwrap_or(self.code[at].span).file;
        let places = self
            .code
            .iter()
            .filter(|token| !token.generated && token.parameter.is_none())
            .map(|token| token.expanded_at.unwrap_or(token.span));
        let first = places
            .filter(|place| place.file == file)
            .min_by_key(|place| place.start)
            .unwrap_or(SourceSpan::start_of(file));
        let line = self.sources.line_containing(first);
        SourceSpan {
            end: line.start,
            ..line
        }
    }

    pub(super) fn check_field(&self, base: Type, at: usize) -> Option<Finding> {
        let (name, token) = (self.code.text(at), at..at + 1);
        if self.tree.identifiers[at]?.resolves_to != NameResolution::Unknown || !base.is_known() {
            return None;
        }
        let finding = Finding::new(
            "no-such-field",
            token.clone(),
            format!("{} has no field `{name}`", self.a(base)),
        );
        let fields: Vec<&str> = match (base.base, base.as_vector()) {
            (_, Some((_, width))) => {
                let [positions, colors, _] = SWIZZLE_SETS.map(|set| &set[..width.into()]);
                let is_mixed = parse_swizzle(name).is_none()
                    && name.len() <= 4
                    && name.chars().all(|letter| "xyzwrgba".contains(letter));
                return Some(finding.hint(match width {
                    1 => "it is one number; use it as it is".into(),
                    _ if is_mixed => {
                        format!("a swizzle takes its letters from `{positions}` or from `{colors}`, and not from both")
                    }
                    _ => format!("its {width} components are `{positions}`, or `{colors}`"),
                }));
            }
            _ if base.array_depth > 0 => return Some(finding.hint("take an element first, as in `[0]`")),
            (BaseType::Struct(index), _) => self.tree.structs[index]
                .fields
                .iter()
                .flat_map(|one| &one.variables)
                .map(|field| self.code.text(field.name))
                .collect(),
            _ => return Some(finding),
        };
        Some(match slip_for(name, fields.iter().copied()) {
            Some(meant) => self.replacing(finding.hint(format!("did you mean `{meant}`?")), token, meant),
            None => finding.hint(format!("its fields are `{}`", fields.join("`, `"))),
        })
    }
}
