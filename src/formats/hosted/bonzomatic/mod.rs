//! Bonzomatic: a whole desktop shader with spectra, the previous frame and textures, and its fork's integer images.

use std::collections::HashMap;

use super::{beside_the_users, read, settle, stand_ins, textures, with_last_frame};
use crate::diagnostic::Result;
use crate::formats::compute::entry_points;
use crate::formats::filtering::ChainStage;
use crate::formats::{LoadContext, LoadOptions, dialects, site_media};
use crate::media::stock::MediaKind;
use crate::plan::{Extent, Formula, Operation, Storage, TargetFormat};
use crate::project::parameters::Control;
use crate::project::{Filter, Input, Pass, Role, Sampling, Size, Wrap};
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, Origin, SourceSpan};
use crate::syntax::{Code, Language};

/// What each uniform is here. Spectra and images are numbers, by which the prelude's functions find them.
const VALUES: [(&str, &str, &str); 9] = [
    ("fGlobalTime", "float", "iTime"),
    ("fFrameTime", "float", "iTimeDelta"),
    ("v2Resolution", "vec2", "iResolution.xy"),
    ("out_texcoord", "vec2", "gl_FragCoord.xy / iResolution.xy"),
    ("texFFT", "const int", "0"),
    ("texFFTSmoothed", "const int", "1"),
    ("texFFTIntegrated", "const int", "2"),
    ("computeTex", "const int[3]", "int[3](0, 1, 2)"),
    ("computeTexBack", "const int[3]", "int[3](3, 4, 5)"),
];
const NUMBERED_TYPES: [&str; 2] = ["sampler1D", "uimage2D"];
const SPECTRA: &str = "bonzomatic_spectra";
const PREVIOUS_FRAME: &str = "texPreviousFrame";
const STOCK: [(&str, &str); 4] = [
    ("texTex1", "rock-tiles"),
    ("texTex2", "organic-2"),
    ("texTex3", "wood"),
    ("texTex4", "lichen"),
];

pub fn is_its_file(text: &str, file: FileId) -> bool {
    let may_be = ["fGlobalTime", "v2Resolution"].iter().any(|name| text.contains(name));
    let tokens = if may_be {
        tokenize(text, Language::Glsl, file)
    } else {
        Vec::new()
    };
    tokens
        .windows(3)
        .any(|run| run[0].is("uniform") && (run[2].is("fGlobalTime") || run[2].is("v2Resolution")))
        && tokens.windows(2).any(|run| run[0].is("void") && run[1].is("main"))
}

pub fn load(loading: &mut LoadContext, file: FileId, options: &LoadOptions) -> Result<ChainStage> {
    let mut pass = read(
        loading,
        &[include_str!("spectra.glsl"), include_str!("images.glsl")].concat(),
        file,
        options,
    );
    let code = supply(&pass.code);
    let (needed, sources) = (
        entry_points::reachable_functions(&code, &["main"]),
        &loading.files.sources,
    );
    pass.code = entry_points::without_functions(&code, |name| {
        name.starts_with("bonzomatic_") && !needed.contains(name) && !is_called_by_user(&code, name)
    });
    let is_users = |token: &&Token| sources[token.span.file].origin != Origin::Generated;
    let start = pass
        .code
        .iter()
        .find(is_users)
        .map_or(SourceSpan::start_of(file), |token| token.span);
    let images = Extent::Elements(Formula::Apply(
        Operation::Multiply,
        vec![Formula::Number(3.0), Formula::canvas_area()],
    ));
    let [front, back] = ["bonzomatic_front", "bonzomatic_back"]
        .map(|name| Storage::new(name, images.clone(), Some(sources.locate(start))));
    if pass.code.iter().any(|token| token.is("bonzomatic_index")) {
        pass.storages = vec![
            Storage {
                is_cleared: true,
                ..front.clone()
            },
            Storage {
                mirror_source: Some(front.name),
                ..back
            },
        ];
    }

    let mut passes = Vec::new();
    let (inputs, first_own) = (
        samplers(loading, &pass, options, &mut passes),
        loading.parameters.found.len(),
    );
    settle(loading, &mut pass, &HashMap::new(), |name| inputs.get(name).cloned())?;
    for channel in pass
        .channels
        .iter_mut()
        .flatten()
        .filter(|channel| !matches!(channel.input, Input::FilterInput { .. }))
    {
        let filter = if matches!(channel.input, Input::Spectra(_)) {
            Filter::Nearest
        } else {
            Filter::Linear
        };
        channel.sampling = Sampling::without_mipmaps(filter, Wrap::Repeat);
    }
    // Any other uniform is a MIDI controller's.
    for parameter in loading
        .parameters
        .found
        .iter_mut()
        .skip(first_own)
        .filter(|one| one.control == Control::default())
    {
        parameter.control = Control::from_range(&parameter.default, &[0.0], &[1.0], None).unwrap_or_default();
    }
    dialects::adapt_main(loading, &mut pass);
    // Its frames have no alpha.
    pass.code = pass
        .code
        .edited(|edits| _ = edits.insert(pass.code.len().saturating_sub(1), "gl_FragColor.a = 1.0;"));
    passes.extend(with_last_frame(loading, pass, TargetFormat::Byte));
    Ok(ChainStage::from_passes(passes))
}

fn is_called_by_user(code: &Code, name: &str) -> bool {
    let users = code
        .tree()
        .functions
        .iter()
        .map(|function| code.text(function.name))
        .filter(|name| !name.starts_with("bonzomatic_"));
    entry_points::reachable_functions(code, &users.collect::<Vec<_>>()).contains(name)
}

/// Gives the uniforms their values, and turns to the prelude's functions for spectra and images.
fn supply(code: &Code) -> Code {
    let tree = code.tree();
    code.edited(|edits| {
        let inputs = tree
            .globals
            .iter()
            .filter(|global| global.has_qualifier(code, "uniform") || global.has_qualifier(code, "in"));
        for global in inputs {
            let value_of = |name: usize| VALUES.iter().find(|(known, ..)| code[name].is(known));
            let Some(values) = global
                .variables
                .iter()
                .map(|one| Some((one.name, value_of(one.name)?)))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            edits.remove(global.qualifiers.start..global.end + 1);
            // One that nothing reads would make a still picture look as if it moved.
            for (at, (name, ty, value)) in values.into_iter().filter(|(at, _)| code.uses_of(*at).next().is_some()) {
                edits.insert_tokens(
                    global.end,
                    beside_the_users(&format!("{ty} {name} = {value};"), code[at].span),
                );
            }
        }
        let parameters = tree.functions.iter().flat_map(|function| &function.parameters);
        for parameter in parameters.filter(|parameter| NUMBERED_TYPES.contains(&code.text(parameter.ty.start))) {
            edits
                .remove(parameter.qualifiers.clone())
                .replace(parameter.ty.start, "int");
        }
        for at in code.free_names().filter(|&at| code.text(at + 1) == "(") {
            let written_type = code.symbol_at(at + 2).and_then(|argument| argument.declared_type);
            let is_for_them = ["texture", "texel", "image"]
                .iter()
                .any(|start| code.text(at).starts_with(start));
            if is_for_them && written_type.is_some_and(|ty| NUMBERED_TYPES.contains(&code.text(tree[ty].tokens.start)))
            {
                let call = beside_the_users(&format!("bonzomatic_{}", code.text(at)), code[at].span);
                edits.remove(at..at + 1).insert_tokens(at, call);
            }
        }
    })
}

/// What is on each sampler that the code reads. `passes` gets those that draw a stand-in.
fn samplers(
    loading: &mut LoadContext,
    pass: &Pass,
    options: &LoadOptions,
    passes: &mut Vec<Pass>,
) -> HashMap<String, Input> {
    let code = &pass.code;
    let sound = textures(loading, options)
        .0
        .into_iter()
        .next()
        .unwrap_or(Input::Microphone);
    let mut inputs = HashMap::from([
        (SPECTRA.into(), Input::Spectra(Box::new(sound))),
        (PREVIOUS_FRAME.into(), pass.output()),
    ]);
    let (mut given, mut pictures) = (
        0..loading.input_count,
        options
            .textures
            .iter()
            .filter(|path| site_media::media_kind(path) != MediaKind::Audio),
    );
    let declared = code
        .tree()
        .globals
        .iter()
        .filter(|global| code.text(global.ty.start) == "sampler2D");
    for variable in declared.flat_map(|global| &global.variables) {
        let name = code.text(variable.name);
        let Some(used) = code
            .uses_of(variable.name)
            .next()
            .filter(|_| !inputs.contains_key(name))
        else {
            continue;
        };
        let stem = name.strip_prefix("tex").unwrap_or(name).to_lowercase();
        let own = given
            .next()
            .map(Input::filter_input)
            .or_else(|| pictures.next().map(|path| stand_ins::from_file(loading, path.clone())));
        let input = own
            .or_else(|| stand_ins::find(loading, options, &[name, &stem]))
            .unwrap_or_else(|| {
                stand_ins::warn(loading, &stem, code[used].span);
                stand_in(loading, name, passes)
            });
        inputs.insert(name.to_owned(), input);
    }
    inputs
}

fn stand_in(loading: &mut LoadContext, name: &str, passes: &mut Vec<Pass>) -> Input {
    let picture = match (name, STOCK.iter().find(|(known, _)| *known == name)) {
        (_, Some((_, stock))) => return stand_ins::from_stock(stock),
        ("texNoise", _) => "clouds",
        ("texChecker", _) => "checker",
        _ => "logo",
    };
    let entry = format!("fn mainImage(at: vec2f) -> vec4f {{ return {picture}(at / iResolution.xy); }}");
    let drawn = Pass::generated(
        picture,
        Role::Buffer,
        &[include_str!("textures.wgsl"), &entry].concat(),
        &[],
        &mut loading.files.sources,
    );
    let output = drawn.output();
    if passes.iter().all(|other| other.target != drawn.target) {
        passes.push(Pass {
            size: Size::Fixed([256; 2]),
            format: Some(TargetFormat::Half),
            ..drawn
        });
    }
    output
}
