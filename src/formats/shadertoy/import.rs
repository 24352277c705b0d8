//! Turns Shadertoy JSON into plain files that draw the same picture.
//! File names come from the roles of the passes alone, never from text in the JSON.

use std::fmt::Write;
use std::path::Path;

use super::document::{self, Info};
use crate::diagnostic::Result;
use crate::formats::LoadContext;
use crate::formats::LoadOptions;
use crate::formats::credit;
use crate::formats::dialects::vscode;
use crate::formats::directives::{MAG_FILTERS, MIN_FILTERS, TEXTURE_TYPES, WRAP_MODES};
use crate::formats::parameters::write_back::{Edit, edits_for_shadertoy};
use crate::media::Shape;
use crate::project::Project;
use crate::project::{Channel, ImageInput, Input, Media, Pass, Role};
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;
use crate::syntax::preprocess::is_declaration_directive;
use crate::syntax::source::{FileId, Sources};

/// Returns each file's name and text. The entry, `image.glsl`, comes first.
pub fn unpack(path: &Path, options: &LoadOptions) -> Result<Vec<(String, String)>> {
    let mut loading = LoadContext::new(options, Vec::new());
    let passes = super::load(&mut loading, path, options);
    let shader = document::read(&mut loading.files, path, options.pick.as_deref())?;
    let Project {
        passes,
        sources,
        parameters,
        ..
    } = loading.finish(path, passes).into_result()?;
    let settings = edits_for_shadertoy(&parameters)?;
    let code = |file: FileId| without_dead_directives(&sources, file, &passes, &settings);

    let mut unpacked: Vec<(String, String)> = Vec::new();
    let mut order = String::new();
    let commons = &passes[0].roots[..passes[0].roots.len() - 1];
    for (index, pass) in passes.iter().enumerate() {
        let earlier = passes[..index]
            .iter()
            .filter(|other| other.target == pass.target)
            .count();
        let name = if earlier == 0 {
            file_name(&pass.target)
        } else {
            file_name(&format!("{} {}", pass.target, earlier + 1))
        };
        let mut text = String::new();
        if pass.role == Role::Image {
            text = credit(&shader.info) + &order;
        } else {
            let into = if earlier == 0 {
                String::new()
            } else {
                format!(" into \"{}\"", file_name(&pass.target))
            };
            let _ = writeln!(order, "#iPass \"{name}\"{into}");
        }
        for (index, channel) in pass.channels.iter().enumerate() {
            text.extend(channel.iter().map(|channel| declare(index, channel)));
        }
        // A file with directives sees the VS Code extension's macro, and the site has none.
        if pass
            .roots
            .iter()
            .any(|&file| sources[file].text.contains(vscode::MACRO))
        {
            let _ = writeln!(text, "#undef {}", vscode::MACRO);
        }
        if !commons.is_empty() {
            text.push_str("#include \"common.glsl\"\n");
        }
        let gap = if text.is_empty() { "" } else { "\n" };
        unpacked.push((name, format!("{text}{gap}{}", code(pass.file))));
    }
    unpacked.rotate_right(1);
    if !commons.is_empty() {
        unpacked.push(("common.glsl".into(), commons.iter().map(|&file| code(file)).collect()));
    }
    for input in passes
        .iter()
        .flat_map(|pass| pass.channels.iter().flatten())
        .map(|channel| &channel.input)
    {
        if let Some(name) = input
            .target()
            .map(file_name)
            .filter(|name| unpacked.iter().all(|file| file.0 != *name))
        {
            let role = if input.shape() == Shape::Cube {
                Role::Cube
            } else {
                Role::Buffer
            };
            let signature = role.signature(Language::Glsl);
            unpacked.push((
                name,
                format!("// Read but never drawn in the original.\n{signature} {{ fragColor = vec4(0); }}\n"),
            ));
        }
    }
    Ok(unpacked)
}

fn file_name(target: &str) -> String {
    format!("{}.glsl", target.to_lowercase().replace(' ', "-"))
}

fn credit(info: &Info) -> String {
    credit::as_comment(&format!("{}\n{}", info.credit().text, info.description.0)) + "\n"
}

fn declare(index: usize, channel: &Channel) -> String {
    fn name<T: PartialEq>(table: &[(&'static str, T)], value: T) -> Option<&'static str> {
        // The first row is the default, which goes without saying.
        table[1..].iter().find(|row| row.1 == value).map(|row| row.0)
    }
    let url = |media: &Media| match (media.stock(), media.files.first()) {
        (Some(stock), _) => format!("stock:{}", stock.name),
        (None, file) => {
            let name = file
                .and_then(|(path, _)| path.file_name())
                .unwrap_or_default()
                .to_string_lossy();
            format!(
                "https://www.shadertoy.com/media/a/{}",
                name.replace(['"', '\n', '\r'], "_")
            )
        }
    };
    let (source, flip) = match &channel.input {
        Input::Buffer(target) | Input::Cube(target) => (file_name(target), None),
        Input::Keyboard { .. } => return format!("#iChannel{index} \"keyboard\"\n"),
        Input::FilterInput { .. } | Input::Footage(_) | Input::Blank | Input::Spectra(_) => return String::new(),
        Input::Microphone => return format!("#iChannel{index} \"microphone\"\n"),
        Input::Audio(media) => return format!("#iChannel{index} \"{}\"\n", url(media)),
        Input::Webcam { flip } => ("webcam".into(), (!flip).then_some("false")),
        Input::Image(ImageInput {
            shape: Shape::Volume,
            media,
            ..
        }) => (url(media), None),
        Input::Image(ImageInput {
            shape: Shape::Cube,
            media,
            flip,
        }) => (url(media), flip.then_some("true")),
        Input::Image(ImageInput { media, flip, .. }) | Input::Video { media, flip } => {
            (url(media), (!flip).then_some("false"))
        }
    };
    let (sampling, shape) = (channel.sampling, channel.input.shape());
    let settings = [
        ("Type", name(&TEXTURE_TYPES, shape)),
        ("MinFilter", name(&MIN_FILTERS, (sampling.minify, sampling.mipmap))),
        ("MagFilter", name(&MAG_FILTERS, sampling.magnify)),
        (
            "WrapMode",
            name(&WRAP_MODES, sampling.wrap).filter(|_| shape != Shape::Cube),
        ),
        ("Flip", flip),
    ];
    let lines = settings
        .into_iter()
        .filter_map(|(setting, value)| Some(format!("#iChannel{index}::{setting} \"{}\"\n", value?)));
    format!("#iChannel{index} \"{source}\"\n") + &lines.collect::<String>()
}

/// A directive that names a file is an error where it is live in JSON. In a plain file it would be obeyed, and a
/// condition on `__LINE__` can bring it to life there, so the dead ones become pragmas, which are ignored.
fn without_dead_directives(sources: &Sources, file: FileId, passes: &[Pass], edits: &[Edit]) -> String {
    let mut text = sources[file].text.replace('\0', " ");
    let is_live = |start| {
        passes
            .iter()
            .flat_map(|pass| &pass.includes)
            .any(|one| (one.line.file, one.line.start) == (file, start))
    };
    let mut edits: Vec<_> = edits.iter().filter(|(place, _)| place.file == file).cloned().collect();
    for line in tokenize(&text, Language::Glsl, file).chunk_by(|_, next| !next.starts_line) {
        let [hash, name, rest @ ..] = line else { continue };
        if !hash.is("#") || is_live(hash.span.start) {
            continue;
        } else if name.is("include") || is_declaration_directive(name) {
            edits.push((name.span, format!("pragma unused {}", name.text)));
        } else if name.is("pragma") && rest.first().is_some_and(|word| word.is("include")) {
            edits.push((name.span, "pragma unused".into()));
        }
    }
    edits.sort_by_key(|(place, _)| place.start);
    edits
        .iter()
        .rev()
        .for_each(|(place, new)| text.replace_range(place.range(), new));
    text + "\n"
}
