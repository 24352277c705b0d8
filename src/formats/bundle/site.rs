//! Packs a project for shadertoy.com, where directives become the JSON's own fields.

use super::text::{Reader, Text, is_ours, lines};
use super::{is_generated, require_own_form, unused, with_stock_inputs};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::shadertoy::BUFFERS;
use crate::formats::shadertoy::document::{Info, PassInput, PassOutput, RenderPass, Sampler, Shader};
use crate::media::Shape;
use crate::project::{Channel, Filter, ImageInput, Input, Pass, Project, Role, Sampling, Wrap};
use crate::syntax::lexer::tokenize;
use crate::syntax::source::{FileId, Origin, SourceSpan};
use crate::syntax::{Language, encoding};

const SHOW_BUFFER: &str =
    "void mainImage(out vec4 color, vec2 pixel) { color = texelFetch(iChannel0, ivec2(pixel), 0); }\n";
const CUBE_ID: &str = "4dX3Rr";
/// The site does not declare them in the Sound tab.
const PICTURE_UNIFORMS: [&str; 6] = ["iResolution", "iTime", "iTimeDelta", "iFrame", "iFrameRate", "iMouse"];

/// The code of a one-pass shader, to paste into the site's Image tab, and what is left to do there by hand.
pub fn glsl(project: &Project) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &with_stock_inputs(project);
    require_site_form(project)?;
    let image = &project.passes[project.passes.len() - 1];
    if project.passes.iter().any(|pass| pass.file != image.file) {
        return Err(Error::new(
            "this shader needs several tabs on the site; bundle it to a .json file",
        ));
    }
    let channels = image
        .channels
        .iter()
        .enumerate()
        .filter_map(|(index, channel)| Some((index, channel.as_ref()?)));
    let choices = channels.map(|(index, channel)| {
        Diagnostic::warning(format!("choose iChannel{index} on the site by hand")).at(channel.location.clone())
    });
    let sound = project.passes.iter().filter(|pass| pass.role == Role::Sound).map(|_| {
        Diagnostic::warning("the site plays mainSound only from a Sound tab").hint("bundle it to a .json file for that")
    });
    let unused = unused::in_one_file(project, &project.passes.iter().collect::<Vec<_>>());
    Ok((
        Text::new(project, image, &unused, Reader::Other).of_roots()?,
        choices.chain(sound).collect(),
    ))
}

/// The whole shader in the form that the site exports, and a warning for each file whose comments JSON cannot hold.
pub fn json(project: &Project) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &with_stock_inputs(project);
    require_site_form(project)?;
    let slots = Slots::of(project)?;
    let common = Common::find(project);
    let unused = common
        .as_ref()
        .map_or_else(|| unused::in_each_pass(project, &[]), |common| common.unused.clone());
    let mut passes: Vec<_> = project.passes.iter().zip(&unused).collect();
    // The image comes first.
    passes.rotate_right(1);
    let mut renderpass = Vec::new();
    for (pass, unused) in passes {
        let (kind, name, id) = match pass.role {
            Role::Image => ("image", "Image", Some("4dfGRr")),
            Role::Sound => ("sound", "Sound", None),
            Role::Cube => ("cubemap", "Cube A", Some(CUBE_ID)),
            Role::Buffer | Role::Compute => {
                let (name, _, id) = BUFFERS[slots.buffer(&pass.target)];
                ("buffer", name, Some(id))
            }
        };
        let channels = pass
            .channels
            .iter()
            .enumerate()
            .filter_map(|(index, channel)| Some((index, channel.as_ref()?)));
        let inputs = channels.map(|(index, channel)| {
            slots
                .input(index, channel)
                .map_err(|error| error.with_default_location(channel.location.clone()))
        });
        let text = Text::new(project, pass, unused, Reader::Other).without(common.as_ref().map(|common| common.file));
        let code = if is_generated(project, pass) {
            SHOW_BUFFER.into()
        } else {
            text.of_roots()?
        };
        renderpass.push(RenderPass {
            inputs: inputs.collect::<Result<_>>()?,
            outputs: id
                .map(|id| PassOutput {
                    id: id.into(),
                    channel: 0,
                })
                .into_iter()
                .collect(),
            ..tab(kind, name, code)
        });
    }
    renderpass.extend(common.map(|common| tab("common", "Common", common.code)));
    let info = Info {
        id: "-1".into(),
        name: project.name().into(),
        ..Info::default()
    };
    let shader = Shader {
        ver: Some("0.1".into()),
        info,
        renderpass,
    };
    let text = serde_json::to_string_pretty(&shader).map_err(|cause| Error::new(cause.to_string()))? + "\n";
    let garbled = project
        .sources
        .iter()
        .filter_map(|(file, _)| project.sources.first_invalid_utf8(file))
        .map(|place| {
            Diagnostic::warning("this file's comments are not UTF-8, so JSON cannot hold them")
                .hint("save the file as UTF-8, and bundle it again")
                .at(project.sources.locate(place))
        });
    Ok((text.into_bytes(), garbled.collect()))
}

fn tab(kind: &str, name: &str, code: Vec<u8>) -> RenderPass {
    let (code, _) = encoding::decode(&code);
    let (inputs, outputs) = (Vec::new(), Vec::new());
    RenderPass {
        kind: kind.into(),
        name: name.into(),
        description: "".into(),
        code,
        inputs,
        outputs,
    }
}

fn require_site_form(project: &Project) -> Result<()> {
    let dispatches = project
        .passes
        .iter()
        .filter_map(|pass| Some(&pass.dispatch.as_ref()?.location));
    let storages = project
        .passes
        .iter()
        .flat_map(|pass| &pass.storages)
        .map(|storage| &storage.location);
    if let Some(location) = storages.chain(dispatches).next() {
        return Err(
            Error::new("the site has no storage buffers and no compute passes").with_default_location(location.clone())
        );
    } else if let Some(pass) = project
        .passes
        .iter()
        .find(|pass| pass.size != crate::plan::Size::Canvas && !pass.is_adapted)
    {
        let message = "on the site every buffer has the canvas's size; remove #iSize";
        return Err(Error::new(message).with_default_location(project.sources.file_location(pass.file)));
    }
    require_own_form(project, "shadertoy.com would not run it")?;
    match project
        .passes
        .iter()
        .find(|pass| pass.language() != Language::Glsl && !is_generated(project, pass))
    {
        Some(pass) => {
            let refusal = Diagnostic::error(format!("{} is WGSL, and shadertoy.com runs only GLSL", pass.target));
            Err(refusal
                .hint("a .wgsl file, a .html page and --standalone take it")
                .into())
        }
        None => Ok(()),
    }
}

/// The Common tab.
struct Common {
    file: FileId,
    code: Vec<u8>,
    /// What each pass can do without, once all of them start with that code.
    unused: Vec<Vec<SourceSpan>>,
}

impl Common {
    /// It is a file that every pass includes before any code or macro of its own, and that all read alike.
    fn find(project: &Project) -> Option<Self> {
        let file = opening_file(project, &project.passes[0]).filter(|_| project.passes.len() > 1)?;
        project
            .passes
            .iter()
            .all(|pass| opening_file(project, pass) == Some(file))
            .then_some(())?;
        let mut shared = vec![file];
        while let Some(more) = project.passes[0]
            .includes
            .iter()
            .filter(|include| shared.contains(&include.line.file))
            .find_map(|include| include.file.filter(|included| !shared.contains(included)))
        {
            shared.push(more);
        }
        let unused = unused::in_each_pass(project, &shared);
        let mut texts = project
            .passes
            .iter()
            .zip(&unused)
            .map(|(pass, unused)| Text::new(project, pass, unused, Reader::Other).of_file(file).ok());
        let code = texts.next()??;
        let is_same_for_all = texts.all(|text| text.as_ref() == Some(&code));

        let words = tokenize(&String::from_utf8_lossy(&code), Language::Glsl, file);
        let silences_sound = project.passes.iter().any(|pass| pass.role == Role::Sound)
            && words.iter().any(|word| PICTURE_UNIFORMS.contains(&word.text.as_str()));
        (is_same_for_all && !silences_sound).then_some(Self { file, code, unused })
    }
}

fn opening_file(project: &Project, pass: &Pass) -> Option<FileId> {
    if let [common, _] = pass.roots[..] {
        return Some(common);
    }
    let include = pass.includes.first().filter(|_| !pass.needs_vscode_macro)?;
    let before = &project.sources[pass.file].text[..include.line.start as usize];
    let before = tokenize(before, Language::Glsl, pass.file);
    let user_file = include
        .file
        .filter(|&file| matches!(project.sources[file].origin, Origin::Disk(_)));
    user_file.filter(|_| lines(&before).all(is_ours))
}

/// Which of the site's four buffers each target becomes.
struct Slots<'a>(Vec<&'a str>);

impl<'a> Slots<'a> {
    fn of(project: &'a Project) -> Result<Self> {
        let distinct = |role: Role, shape: Shape| {
            let drawn = project
                .passes
                .iter()
                .filter(|pass| pass.role == role)
                .map(|pass| pass.target.as_str());
            let read = project
                .channels()
                .filter(|one| one.input.shape() == shape)
                .filter_map(|one| one.input.target());
            drawn.chain(read).fold(Vec::new(), |mut names, name| {
                if !names.contains(&name) {
                    names.push(name);
                }
                names
            })
        };
        let buffers = distinct(Role::Buffer, Shape::Flat);
        if buffers.len() > BUFFERS.len() || distinct(Role::Cube, Shape::Cube).len() > 1 {
            return Err(Error::new(
                "this shader has more passes than the site's four buffers and one cubemap",
            ));
        }
        for name in &buffers {
            let mut readers = project
                .channels()
                .filter(|channel| channel.input.target() == Some(name));
            let wrap = readers.next().map(|first| first.sampling.wrap);
            if let Some(other) = readers.find(|channel| Some(channel.sampling.wrap) != wrap) {
                let message = "on the site all readers of a buffer share one wrap mode; give them the same here";
                return Err(Error::new(message).with_default_location(other.location.clone()));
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
            Some(stock) => Ok((
                kind,
                stock.shadertoy_id,
                format!("/media/a/{}.{}", stock.stem, stock.extension),
                flip,
            )),
            None => Err(Error::new(
                "the site takes only its own media; use a \"stock:NAME\" channel in place of this file",
            )),
        };
        let (kind, id, path, flip) = match &channel.input {
            Input::Buffer(target) => {
                let slot = self.buffer(target);
                (
                    "buffer",
                    BUFFERS[slot].2,
                    format!("/media/previz/buffer0{slot}.png"),
                    true,
                )
            }
            Input::Cube(_) => ("cubemap", CUBE_ID, "/media/previz/cubemap00.png".into(), true),
            Input::Keyboard { .. } => ("keyboard", "4dXGRr", "/presets/tex00.jpg".into(), true),
            Input::FilterInput { .. } | Input::Footage(_) | Input::Blank | Input::Spectra(_) => {
                return Err(Error::new(
                    "the site takes only its own media; bundle the shader with no input",
                ));
            }
            Input::Microphone => ("mic", "4sXGRr", "/presets/mic.png".into(), true),
            Input::Webcam { flip } => ("webcam", "4sf3zr", "/presets/webcam.png".into(), *flip),
            Input::Audio(media) => stock("music", media, true)?,
            Input::Video { media, flip } => stock("video", media, *flip)?,
            Input::Image(ImageInput {
                shape: Shape::Flat,
                media,
                flip,
            }) => stock("texture", media, *flip)?,
            Input::Image(ImageInput {
                shape: Shape::Cube,
                media,
                flip,
            }) => stock("cubemap", media, *flip)?,
            Input::Image(ImageInput {
                shape: Shape::Volume,
                media,
                flip,
            }) => stock("volume", media, *flip)?,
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
