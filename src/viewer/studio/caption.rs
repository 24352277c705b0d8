//! Says what an inspected picture shows.

use super::widgets::file_name;
use crate::project::inspection::View;
use crate::viewer::open_shader::OpenShader;

/// Returns what the picture shows, or None if it shows the shader's own colours.
pub fn caption(shader: &OpenShader) -> Option<String> {
    if !shader.is_inspected() {
        return None;
    }
    let inspected = shader.scene()?.project.inspected.as_ref()?;
    let subject = &inspected.shown_subject;
    Some(match &inspected.inspection.view {
        View::Plain => subject.clone(),
        View::Nan => format!("{subject}: faulty pixels"),
        View::Cost => format!("{subject}: loop iterations per pixel"),
        View::Work(None) => format!("{subject}: operations a pixel"),
        View::Work(Some(function)) => format!("{function}: operations a pixel"),
        View::Probe(line) => format!("probe of {}:{}", file_name(&line.file), line.number),
    })
}
