//! Builds a web page: one HTML file that contains the player, the render plan and the media.

use std::path::PathBuf;

use super::manifest::Manifest;
use super::media::EmbeddedMedia;
use super::player;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::credit;
use crate::limits;
use crate::prepare::web::WebScene;
use crate::project::{Project, Transition};

/// The page's HTML, with placeholders of the form `$name$`.
const TEMPLATE: &str = include_str!("../../player/page.html");
const STYLE: &str = include_str!("../../player/page.css");

/// The contents of a bundled file, and what to tell the user about it.
pub struct Bundled {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// The media files whose contents are embedded in the bundle.
    pub media_files: Vec<PathBuf>,
}

/// Compiles `project` for WebGL2, encodes its media, and returns a self-contained HTML page that plays it.
pub fn build_page(project: &Project) -> Result<Bundled> {
    let scene = WebScene::build(project)?;
    let mut media = EmbeddedMedia::encode(&scene)?;
    let media_files = std::mem::take(&mut media.files);
    let media_warnings = std::mem::take(&mut media.warnings);

    let manifest_json =
        serde_json::to_string(&Manifest::new(project, &scene, media)).map_err(|cause| Error::new(cause.to_string()))?;
    check_page_size(manifest_json.len())?;
    let html = fill_template(project, &manifest_json);

    let mut warnings = Vec::new();
    warnings.extend(project.warnings());
    warnings.extend(scene.warnings());
    warnings.extend(media_warnings);
    warnings.extend(constant_parameters_warning(project, &scene));
    Ok(Bundled {
        bytes: html.into_bytes(),
        warnings,
        media_files,
    })
}

/// Fails if a page of this many bytes is over the size limit.
fn check_page_size(bytes: usize) -> Result<()> {
    const MIB: usize = 1 << 20;
    if bytes <= limits::PAGE_BYTES {
        return Ok(());
    }
    let size = bytes / MIB;
    let limit = limits::PAGE_BYTES / MIB;
    let error = Diagnostic::error(format!("this page would be {size} MiB, past the limit of {limit} MiB"));
    Err(error.hint("use smaller images, or shorter audio and video").into())
}

/// Returns the page's HTML, with each `$name$` placeholder of the template replaced.
///
/// The template is processed in one pass, so a placeholder's name in the user's own text is not replaced.
fn fill_template(project: &Project, manifest_json: &str) -> String {
    let credit = credit::collect(project);
    let mut html = String::new();
    for (index, part) in TEMPLATE.split('$').enumerate() {
        let is_placeholder = index % 2 == 1;
        if !is_placeholder {
            html += part;
            continue;
        }
        html += &match part {
            "title" => escape_html(&credit.title),
            "credit" => escape_html(credit.text_or_title()),
            "style" => STYLE.to_owned(),
            // In JSON, `<` can occur only inside a string. Once it is escaped, no text can close the script element or
            // open an HTML comment.
            "script" => manifest_json.replace('<', "\\u003c"),
            "player" => player::minified_script(),
            other => unreachable!("the template has an unknown placeholder, {other}"),
        };
    }
    html
}

/// Escapes text for use in an HTML element or a double-quoted attribute.
fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Returns a warning that lists the parameters that get no slider because they are compiled in, if there are any.
///
/// A transition's progress parameter is not listed, because it follows the time.
fn constant_parameters_warning(project: &Project, scene: &WebScene) -> Option<Diagnostic> {
    let mut names = Vec::new();
    for parameter in &scene.plan.parameters {
        let is_progress = project.filter_state.transition.is_some() && parameter.name == Transition::PARAMETER;
        if !parameter.is_live && !is_progress {
            names.push(parameter.name.as_str());
        }
    }
    if names.is_empty() {
        return None;
    }
    let message = format!(
        "the page has no slider for parameters that must be compile-time constants: {}",
        names.join(", ")
    );
    Some(Diagnostic::warning(message).hint("use --set to choose their values"))
}
