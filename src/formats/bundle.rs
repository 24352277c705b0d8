//! Packs a project for shadertoy.com: includes are inlined, and directives become the JSON's own fields.

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::dialects::vscode;
use crate::formats::parameters::write_back::edits_for_the_site;
use crate::formats::shadertoy::BUFFERS;
use crate::formats::shadertoy::document::{Info, PassInput, PassOutput, RenderPass, Sampler, Shader};
use crate::media::Shape;
use crate::project::{Channel, Filter, Input, Pass, Project, Role, Sampling, Still, Wrap};
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::preprocess::is_declaration;
use crate::syntax::source::{FileId, Origin, Place};
use crate::syntax::{Language, encoding};

const SHOW_BUFFER: &str =
    "void mainImage(out vec4 color, vec2 pixel) { color = texelFetch(iChannel0, ivec2(pixel), 0); }\n";
const CUBE_ID: &str = "4dX3Rr";

/// The code of a one-pass shader, to paste into the site's Image tab, and what is left to do there by hand.
/// Comments keep their bytes, whatever their encoding.
pub fn glsl(project: &Project) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &super::filtering::with_stock_inputs(project);
    require_site_form(project)?;
    let image = &project.passes[project.passes.len() - 1];
    if project.passes.iter().any(|pass| pass.file != image.file) {
        return Err(Error::new("this shader needs several tabs on the site; bundle it to a .json file"));
    }
    let channels = image.channels.iter().enumerate().filter_map(|(index, channel)| Some((index, channel.as_ref()?)));
    let to_do = channels.map(|(index, channel)| {
        Diagnostic::warning(format!("choose iChannel{index} on the site by hand")).at(channel.location.clone())
    });
    Ok((image.roots.iter().flat_map(|&file| inline(project, image, file, None)).collect(), to_do.collect()))
}

/// The whole shader in the form that the site exports, and a warning for each file whose comments JSON cannot hold.
pub fn json(project: &Project) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &super::filtering::with_stock_inputs(project);
    require_site_form(project)?;
    let image = &project.passes[project.passes.len() - 1];
    let slots = Slots::of(project)?;
    let common = common_file(project);
    let mut renderpass = Vec::new();
    for pass in [image].into_iter().chain(&project.passes[..project.passes.len() - 1]) {
        let (kind, name, id) = match pass.role {
            Role::Image => ("image", "Image", Some("4dfGRr")),
            Role::Sound => ("sound", "Sound", None),
            Role::Cube => ("cubemap", "Cube A", Some(CUBE_ID)),
            Role::Buffer | Role::Compute => {
                let (name, _, id) = BUFFERS[slots.buffer(&pass.target)];
                ("buffer", name, Some(id))
            }
        };
        let channels = pass.channels.iter().enumerate().filter_map(|(index, channel)| Some((index, channel.as_ref()?)));
        let inputs = channels
            .map(|(index, channel)| slots.input(index, channel).map_err(|error| error.or_at(channel.location.clone())));
        let roots = pass.roots.iter().filter(|&&file| Some(file) != common);
        renderpass.push(RenderPass {
            inputs: inputs.collect::<Result<_>>()?,
            outputs: id.map(|id| PassOutput { id: id.into(), channel: 0 }).into_iter().collect(),
            ..tab(kind, name, roots.flat_map(|&file| inline(project, pass, file, common)).collect())
        });
    }
    renderpass.extend(common.map(|file| tab("common", "Common", inline(project, image, file, None))));
    let info = Info { id: "-1".into(), name: project.name().into(), ..Info::default() };
    let shader = Shader { ver: Some("0.1".into()), info, renderpass };
    let text = serde_json::to_string_pretty(&shader).map_err(|cause| Error::new(cause.to_string()))? + "\n";
    let garbled = project.sources.iter().filter_map(|(file, _)| project.sources.first_undecoded(file)).map(|place| {
        Diagnostic::warning("this file's comments are not UTF-8, so JSON cannot hold them")
            .hint("save the file as UTF-8, and bundle it again")
            .at(project.sources.locate(place))
    });
    Ok((text.into_bytes(), garbled.collect()))
}

fn tab(kind: &str, name: &str, code: Vec<u8>) -> RenderPass {
    let (code, _) = encoding::decode(&code);
    let (inputs, outputs) = (Vec::new(), Vec::new());
    RenderPass { kind: kind.into(), name: name.into(), description: "".into(), code, inputs, outputs }
}

fn require_site_form(project: &Project) -> Result<()> {
    let dispatches = project.passes.iter().filter_map(|pass| Some(&pass.dispatch.as_ref()?.location));
    let storages = project.passes.iter().flat_map(|pass| &pass.storages).map(|storage| &storage.location);
    if let Some(location) = storages.chain(dispatches).next() {
        return Err(Error::new("the site has no storage buffers and no compute passes").or_at(location.clone()));
    } else if let Some(pass) =
        project.passes.iter().find(|pass| pass.size != crate::plan::Size::Canvas && !pass.is_adapted)
    {
        let message = "on the site every buffer has the canvas's size; remove #iSize";
        return Err(Error::new(message).or_at(project.sources.start_of(pass.file)));
    }
    edits_for_the_site(&project.parameters)?;
    if let Some(pass) = project.passes.iter().find(|pass| pass.is_adapted) {
        return Err(Error::new(format!(
            "{} is written for another viewer, and shadertoy.com would not run it",
            pass.target
        )));
    }
    match project.passes.iter().find(|pass| pass.language() != Language::Glsl && !is_generated(project, pass)) {
        Some(pass) => Err(Error::new(format!("{} is WGSL, and shadertoy.com runs only GLSL", pass.target))),
        None => Ok(()),
    }
}

/// Whether it is the pass that shows an entry which reads itself.
fn is_generated(project: &Project, pass: &Pass) -> bool {
    project.sources[pass.file].origin == Origin::Generated
}

/// The file that can be the Common tab: one that every pass includes before any code or macro of its own.
fn common_file(project: &Project) -> Option<FileId> {
    let opening = |pass: &Pass| {
        if let [common, _] = pass.roots[..] {
            return Some(common);
        }
        let include = pass.includes.first().filter(|_| !pass.needs_vscode_macro)?;
        let before = &project.sources[pass.file].text[..include.line.start as usize];
        let before = tokenize(before, Language::Glsl, pass.file);
        let user_file = include.file.filter(|&file| matches!(project.sources[file].origin, Origin::Disk(_)));
        user_file.filter(|_| lines(&before).all(is_refused_by_the_site))
    };
    let first = opening(&project.passes[0]).filter(|_| project.passes.len() > 1)?;
    let text = |pass: &Pass| inline(project, pass, first, None);
    project
        .passes
        .iter()
        .all(|pass| opening(pass) == Some(first) && text(pass) == text(&project.passes[0]))
        .then_some(first)
}

/// A file's text with its live includes, other than `leave_out`, in place of their lines.
fn inline(project: &Project, pass: &Pass, file: FileId, leave_out: Option<FileId>) -> Vec<u8> {
    if is_generated(project, pass) {
        return SHOW_BUFFER.into();
    }
    let text = &project.sources[file].text;
    let values = edits_for_the_site(&project.parameters).unwrap_or_default();
    let mut edits: Vec<(Place, Vec<u8>)> =
        values.into_iter().filter(|(place, _)| place.file == file).map(|(place, new)| (place, new.into())).collect();
    edits.extend(pass.includes.iter().filter(|include| include.line.file == file).map(|include| {
        let included = include.file.filter(|&included| Some(included) != leave_out);
        (include.line, included.map(|included| inline(project, pass, included, leave_out)).unwrap_or_default())
    }));
    edits.extend(refused_lines(text, file).into_iter().map(|line| (line, Vec::new())));
    let views = pass.written.free_names().map(|at| &pass.written[at]).filter(|name| name.is(vscode::VIEW_MATRIX));
    edits.extend(views.filter(|name| name.place.file == file).map(|name| (name.place, "mat4(1)".into())));
    edits.sort_by_key(|(place, _)| place.start);

    let mut inlined = Vec::new();
    if pass.needs_vscode_macro && file == pass.file {
        inlined.extend(format!("#define {}\n", vscode::DEFINITION).bytes());
    }
    let mut copied = 0;
    for (place, new) in edits {
        // A live `#iUniform` line has been replaced by a constant already.
        if place.start >= copied {
            inlined.extend(project.sources.bytes(Place { file, start: copied, end: place.start }));
            inlined.extend(new);
            copied = place.end;
        }
    }
    inlined.extend(project.sources.bytes(Place { file, start: copied, end: text.len() as u32 }));
    [inlined.trim_ascii_end(), b"\n"].concat()
}

fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

fn is_refused_by_the_site(line: &[Token]) -> bool {
    matches!(line, [hash, name, ..] if hash.is("#") && (is_declaration(name) || name.is("version")))
}

/// The lines that the site would refuse, each with its line end unless a comment comes first.
fn refused_lines(text: &str, file: FileId) -> Vec<Place> {
    let whole = |line: &[Token]| {
        let end = line[line.len() - 1].place.end;
        let line_end = ["\r\n", "\n"].into_iter().find(|line_end| text[end as usize..].starts_with(line_end));
        Place { end: end + line_end.map_or(0, str::len) as u32, ..line[0].place }
    };
    lines(&tokenize(text, Language::Glsl, file)).filter(|line| is_refused_by_the_site(line)).map(whole).collect()
}

/// Which of the site's four buffers each target becomes.
struct Slots<'a>(Vec<&'a str>);

impl<'a> Slots<'a> {
    fn of(project: &'a Project) -> Result<Self> {
        let distinct = |role: Role, shape: Shape| {
            let drawn = project.passes.iter().filter(|pass| pass.role == role).map(|pass| pass.target.as_str());
            let read = project.channels().filter(|one| one.input.shape() == shape).filter_map(|one| one.input.target());
            drawn.chain(read).fold(Vec::new(), |mut names, name| {
                if !names.contains(&name) {
                    names.push(name);
                }
                names
            })
        };
        let buffers = distinct(Role::Buffer, Shape::Flat);
        if buffers.len() > BUFFERS.len() || distinct(Role::Cube, Shape::Cube).len() > 1 {
            return Err(Error::new("this shader has more passes than the site's four buffers and one cubemap"));
        }
        for name in &buffers {
            let mut readers = project.channels().filter(|channel| channel.input.target() == Some(name));
            let wrap = readers.next().map(|first| first.sampling.wrap);
            if let Some(other) = readers.find(|channel| Some(channel.sampling.wrap) != wrap) {
                let message = "on the site all readers of a buffer share one wrap mode; give them the same here";
                return Err(Error::new(message).or_at(other.location.clone()));
            }
        }
        Ok(Self(buffers))
    }

    fn buffer(&self, target: &str) -> usize {
        self.0.iter().position(|name| *name == target).unwrap_or_default()
    }

    fn input(&self, index: usize, channel: &Channel) -> Result<PassInput> {
        if index > 3 {
            return Err(Error::new("the site has only iChannel0 to iChannel3"));
        }
        let stock = |kind, media: &crate::project::Media, flip| match media.stock() {
            Some(stock) => Ok((kind, stock.site_id, format!("/media/a/{}.{}", stock.stem, stock.extension), flip)),
            None => {
                Err(Error::new("the site takes only its own media; use a \"stock:NAME\" channel in place of this file"))
            }
        };
        let (kind, id, path, flip) = match &channel.input {
            Input::Buffer(target) => {
                let slot = self.buffer(target);
                ("buffer", BUFFERS[slot].2, format!("/media/previz/buffer0{slot}.png"), true)
            }
            Input::Cube(_) => ("cubemap", CUBE_ID, "/media/previz/cubemap00.png".into(), true),
            Input::Keyboard { .. } => ("keyboard", "4dXGRr", "/presets/tex00.jpg".into(), true),
            Input::Given { .. } | Input::Footage(_) | Input::Blank | Input::Spectra(_) => {
                return Err(Error::new("the site takes only its own media; bundle the shader with no input"));
            }
            Input::Microphone => ("mic", "4sXGRr", "/presets/mic.png".into(), true),
            Input::Webcam { flip } => ("webcam", "4sf3zr", "/presets/webcam.png".into(), *flip),
            Input::Audio(media) => stock("music", media, true)?,
            Input::Video { media, flip } => stock("video", media, *flip)?,
            Input::Still(Still { shape: Shape::Flat, media, flip }) => stock("texture", media, *flip)?,
            Input::Still(Still { shape: Shape::Cube, media, flip }) => stock("cubemap", media, *flip)?,
            Input::Still(Still { shape: Shape::Volume, media, flip }) => stock("volume", media, *flip)?,
        };
        let sampler = sampler(channel.sampling, flip)?;
        Ok(PassInput {
            id: id.into(),
            channel: index,
            kind: Some(kind.into()),
            filepath: Some(path),
            sampler,
            ..PassInput::default()
        })
    }
}

fn sampler(sampling: Sampling, flip: bool) -> Result<Sampler> {
    let filter = match (sampling.magnify, sampling.minify, sampling.mipmap) {
        (Filter::Nearest, Filter::Nearest, None) => "nearest",
        (Filter::Linear, Filter::Linear, None) => "linear",
        (Filter::Linear, Filter::Linear, Some(Filter::Linear)) => "mipmap",
        _ => {
            return Err(Error::new(
                "the site's filters are Nearest both ways, Linear both ways, and LinearMipMapLinear",
            ));
        }
    };
    let wrap = match sampling.wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => return Err(Error::new("the site has no Mirror wrap mode")),
    };
    let vflip = if flip { "true" } else { "false" };
    Ok(Sampler {
        filter: filter.into(),
        wrap: wrap.into(),
        vflip: vflip.into(),
        srgb: "false".into(),
        internal: "byte".into(),
    })
}
