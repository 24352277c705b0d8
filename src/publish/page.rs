//! One HTML file with the player, the plan and the media in it.

use super::media::EmbeddedMedia;
use super::script::Script;
use super::{Bundled, player};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::credit;
use crate::limits;
use crate::prepare::web::WebScene;
use crate::project::{Project, Transition};

const TEMPLATE: &str = include_str!("../../player/page.html");
const STYLE: &str = include_str!("../../player/page.css");

/// Returns a page that plays `project`.
pub fn build_page(project: &Project) -> Result<Bundled> {
    let scene = WebScene::build(project)?;
    let mut media = EmbeddedMedia::of(&scene)?;
    let media_files = std::mem::take(&mut media.files);
    let media_warnings = std::mem::take(&mut media.warnings);
    let script =
        serde_json::to_string(&Script::of(project, &scene, media)).map_err(|cause| Error::new(cause.to_string()))?;
    if script.len() > limits::PAGE_BYTES {
        let (size, limit) = (script.len() >> 20, limits::PAGE_BYTES >> 20);
        let refusal = Diagnostic::error(format!(
            "this page would have {size} MiB, past the limit of {limit} MiB"
        ));
        return Err(refusal.hint("use smaller pictures, or shorter sound and video").into());
    }
    let credit = credit::collect(project);
    let fill = |name: &str| match name {
        "title" => as_text(&credit.title),
        "credit" => as_text(credit.text_or_title()),
        "style" => STYLE.to_owned(),
        // In JSON it can only stand in a string, and without it no text can end the element or open a comment.
        "script" => script.replace('<', "\\u003c"),
        "player" => player::minified(),
        other => unreachable!("the template has a gap for {other}"),
    };
    // One pass over the template, so that a gap's name in the user's text is not filled too.
    let parts = TEMPLATE.split('$').enumerate();
    let html: String = parts
        .map(|(index, part)| if index % 2 == 1 { fill(part) } else { part.to_owned() })
        .collect();
    let warnings = project
        .warnings()
        .into_iter()
        .chain(scene.warnings())
        .chain(media_warnings)
        .chain(fixed_parameters(project, &scene));
    Ok(Bundled {
        bytes: html.into_bytes(),
        warnings: warnings.collect(),
        media_files,
    })
}

fn as_text(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn fixed_parameters(project: &Project, scene: &WebScene) -> Option<Diagnostic> {
    let follows_clock = |name: &str| project.filter_state.transition.is_some() && name == Transition::PARAMETER;
    let fixed = scene
        .plan
        .parameters
        .iter()
        .filter(|parameter| !parameter.is_live && !follows_clock(&parameter.name));
    let names: Vec<_> = fixed.map(|parameter| parameter.name.as_str()).collect();
    let warning = Diagnostic::warning(format!(
        "the page has no slider for what has to be compiled in: {}",
        names.join(", ")
    ));
    (!names.is_empty()).then(|| warning.hint("--set chooses such a value"))
}
