//! Unpacks Shadertoy JSON into ordinary shader files that render the same image, for `halfshade import`.
//!
//! The JSON is untrusted, so file names come only from the roles of the passes, and never from text in the JSON.

use std::path::Path;

use super::{convert, document};
use crate::diagnostic::Result;
use crate::formats::dialects::vscode;
use crate::formats::directives::{MAG_FILTERS, MIN_FILTERS, TEXTURE_TYPES, WRAP_MODES};
use crate::formats::parameters::write_back::{Edit, edits_for_shadertoy};
use crate::formats::{LoadContext, LoadOptions, credit};
use crate::media::Shape;
use crate::project::{Channel, ImageInput, Input, Media, Pass, Project, Role};
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;
use crate::syntax::preprocess::is_declaration_directive;
use crate::syntax::source::{FileId, Sources};

/// Converts the Shadertoy JSON or ZIP file at `path` into GLSL files, and returns the name and the text of each. The
/// file to open, `image.glsl`, comes first.
pub fn unpack(path: &Path, options: &LoadOptions) -> Result<Vec<(String, String)>> {
    let mut loading = LoadContext::new(options, Vec::new());
    let passes = convert::load(&mut loading, path, options);
    let info = document::read(&mut loading.files, path, options.pick.as_deref())?.info;
    let project = loading.finish(path, passes).into_result()?;
    let setting_edits = edits_for_shadertoy(&project.parameters)?;

    let mut files = Vec::new();
    // The image's file lists all the other passes, in rendering order.
    let mut pass_directives = String::new();
    for (index, pass) in project.passes.iter().enumerate() {
        let name = pass_file_name(pass, &project.passes[..index]);
        let mut header = String::new();
        if pass.role == Role::Image {
            header += &credit::as_comment(&format!("{}\n{}", info.credit().text, info.description.0));
            header += "\n";
            header += &pass_directives;
        } else {
            pass_directives += &pass_directive(&name, pass);
        }
        header += &input_directives(pass, &project.sources);
        if !header.is_empty() {
            header += "\n";
        }
        files.push((name, header + &tab_text(&project, pass.file, &setting_edits)));
    }
    // The image is the last pass.
    files.rotate_right(1);

    let common = common_tabs(&project.passes[0]);
    if !common.is_empty() {
        let texts = common.iter().map(|&tab| tab_text(&project, tab, &setting_edits));
        files.push(("common.glsl".into(), texts.collect()));
    }
    add_empty_buffers(&project.passes, &mut files);
    Ok(files)
}

/// Returns the source files of the Common tabs, which are preprocessed before the pass's own tab.
fn common_tabs(pass: &Pass) -> &[FileId] {
    &pass.roots[..pass.roots.len() - 1]
}

/// Returns the file name for a render target, such as `buffer-a.glsl` for "Buffer A".
fn target_file_name(target: &str) -> String {
    format!("{}.glsl", target.to_lowercase().replace(' ', "-"))
}

/// Returns the file name for `pass`. If `earlier_passes` render to the same target, the name gets a number, as in
/// `buffer-a-2.glsl`.
fn pass_file_name(pass: &Pass, earlier_passes: &[Pass]) -> String {
    match earlier_passes
        .iter()
        .filter(|other| other.target == pass.target)
        .count()
    {
        0 => target_file_name(&pass.target),
        earlier => target_file_name(&format!("{} {}", pass.target, earlier + 1)),
    }
}

/// Returns the `#iPass` line that runs `pass` from the file `file_name`. If another pass's file has the target's name,
/// the line says that this pass renders into that file's buffer.
fn pass_directive(file_name: &str, pass: &Pass) -> String {
    let target = target_file_name(&pass.target);
    if file_name == target {
        format!("#iPass \"{file_name}\"\n")
    } else {
        format!("#iPass \"{file_name}\" into \"{target}\"\n")
    }
}

/// Returns the directives at the top of a pass's file, which declare its channels and include the Common tab.
fn input_directives(pass: &Pass, sources: &Sources) -> String {
    let mut text = String::new();
    for (index, channel) in pass.channels.iter().enumerate() {
        if let Some(channel) = channel {
            text += &channel_directives(index, channel);
        }
    }
    // A file with directives sees the VS Code extension's macro, which Shadertoy does not define.
    if pass.roots.iter().any(|&tab| sources[tab].text.contains(vscode::MACRO)) {
        text += &format!("#undef {}\n", vscode::MACRO);
    }
    if !common_tabs(pass).is_empty() {
        text += "#include \"common.glsl\"\n";
    }
    text
}

/// Adds a file that renders zeros for each buffer that one of `passes` reads, but that has no file among `files`
/// because no pass renders it. Each element of `files` is a name and a text.
fn add_empty_buffers(passes: &[Pass], files: &mut Vec<(String, String)>) {
    for channel in passes.iter().flat_map(|pass| pass.channels.iter().flatten()) {
        let Some(target) = channel.input.target() else { continue };
        let name = target_file_name(target);
        if files.iter().any(|(existing, _)| *existing == name) {
            continue;
        }
        let role = match channel.input.shape() {
            Shape::Cube => Role::Cube,
            _ => Role::Buffer,
        };
        let signature = role.signature(Language::Glsl);
        let text = format!("// Read but never drawn in the original.\n{signature} {{ fragColor = vec4(0); }}\n");
        files.push((name, text));
    }
}

/// Returns the `#iChannel` lines that declare `channel` as channel number `index`: one line for its source, and one for
/// each setting that differs from the default.
fn channel_directives(index: usize, channel: &Channel) -> String {
    let source_line = |source: &str| format!("#iChannel{index} \"{source}\"\n");
    let source = match &channel.input {
        // Shadertoy JSON cannot contain these inputs.
        Input::FilterInput { .. } | Input::Footage(_) | Input::Blank | Input::Spectra(_) => return String::new(),
        // These inputs have no settings.
        Input::Keyboard { .. } => return source_line("keyboard"),
        Input::Microphone => return source_line("microphone"),
        Input::Audio(media) => return source_line(&media_url(media)),
        Input::Buffer(target) | Input::Cube(target) => target_file_name(target),
        Input::Webcam { .. } => "webcam".into(),
        Input::Image(ImageInput { media, .. }) | Input::Video { media, .. } => media_url(media),
    };

    let sampling = channel.sampling;
    let shape = channel.input.shape();
    let wrap_mode = match shape {
        Shape::Cube => None,
        _ => non_default_name(&WRAP_MODES, sampling.wrap),
    };
    let settings = [
        ("Type", non_default_name(&TEXTURE_TYPES, shape)),
        (
            "MinFilter",
            non_default_name(&MIN_FILTERS, (sampling.minify, sampling.mipmap)),
        ),
        ("MagFilter", non_default_name(&MAG_FILTERS, sampling.magnify)),
        ("WrapMode", wrap_mode),
        ("Flip", non_default_flip(&channel.input)),
    ];
    let mut text = source_line(&source);
    for (setting, value) in settings {
        if let Some(value) = value {
            text += &format!("#iChannel{index}::{setting} \"{value}\"\n");
        }
    }
    text
}

/// Returns the name that a table of channel settings gives to `value`. Returns None for the default, which is in the
/// table's first row and need not be written.
fn non_default_name<T: PartialEq>(table: &[(&'static str, T)], value: T) -> Option<&'static str> {
    let (name, _) = table[1..].iter().find(|(_, candidate)| *candidate == value)?;
    Some(name)
}

/// Returns the value of the `Flip` setting for `input`, or None if the default applies. By default, 2D images and
/// videos are flipped and cubemaps are not. Volumes and buffers have no such setting.
fn non_default_flip(input: &Input) -> Option<&'static str> {
    match input {
        Input::Image(image) if image.shape == Shape::Volume => None,
        Input::Image(image) if image.shape == Shape::Cube => image.flip.then_some("true"),
        Input::Image(ImageInput { flip, .. }) | Input::Video { flip, .. } | Input::Webcam { flip } => {
            (!flip).then_some("false")
        }
        _ => None,
    }
}

/// Returns the name by which an `#iChannel` line refers to `media`: `stock:NAME` for one of Shadertoy's stock files,
/// and a shadertoy.com URL otherwise. Characters that could end the quoted string are replaced.
fn media_url(media: &Media) -> String {
    if let Some(stock) = media.stock() {
        return format!("stock:{}", stock.name);
    }
    let file_name = media.files.first().and_then(|(path, _)| path.file_name());
    let file_name = file_name.unwrap_or_default().to_string_lossy();
    format!(
        "https://www.shadertoy.com/media/a/{}",
        file_name.replace(['"', '\n', '\r'], "_")
    )
}

/// Returns the code of the Shadertoy `tab`, ready to be saved as a file. `setting_edits` write the user's `--set`
/// values into it, and the directives that could read files are disabled.
fn tab_text(project: &Project, tab: FileId, setting_edits: &[Edit]) -> String {
    let mut text = project.sources[tab].text.replace('\0', " ");
    let mut edits: Vec<_> = setting_edits
        .iter()
        .filter(|(span, _)| span.file == tab)
        .cloned()
        .collect();
    edits.extend(disable_inactive_directives(&text, tab, &project.passes));

    // Edit from the end, so that the earlier offsets stay valid.
    edits.sort_by_key(|(span, _)| span.start);
    for (span, replacement) in edits.iter().rev() {
        text.replace_range(span.range(), replacement);
    }
    text + "\n"
}

/// Returns edits that turn the inactive `#include` lines and halfshade directives in `text`, which is the code of
/// `tab`, into pragmas that are ignored.
///
/// In JSON, a directive that names a file is an error if it is active. In an ordinary file it would be obeyed, and a
/// condition on `__LINE__` could activate it there although it was inactive in the JSON. A hostile shader could read
/// files in that way.
fn disable_inactive_directives(text: &str, tab: FileId, passes: &[Pass]) -> Vec<Edit> {
    let is_active_include = |offset| {
        let mut includes = passes.iter().flat_map(|pass| &pass.includes);
        includes.any(|include| include.line.file == tab && include.line.start == offset)
    };

    let mut edits = Vec::new();
    for line in tokenize(text, Language::Glsl, tab).chunk_by(|_, next| !next.starts_line) {
        let [hash, name, arguments @ ..] = line else { continue };
        if !hash.is("#") || is_active_include(hash.span.start) {
            continue;
        }
        if name.is("include") || is_declaration_directive(name) {
            edits.push((name.span, format!("pragma unused {}", name.text)));
        } else if name.is("pragma") && arguments.first().is_some_and(|word| word.is("include")) {
            edits.push((name.span, "pragma unused".into()));
        }
    }
    edits
}
