//! The built-in editor, driven with real keys and a real mouse.

mod editing;
mod first_shader;
mod safety;

use super::harness::Viewer;
use super::widgets::open_logged;
use crate::support::Folder;

/// A blue shader. Its second line has the colour.
const BLUE_SHADER: &str = "void mainImage(out vec4 O, vec2 P) {\n    O = vec4(0.0, 0.0, 1.0, 1);\n}\n";

/// Opens `a.glsl` with the editor focused, and waits until it shows the code.
fn edit(folder: &Folder) -> Viewer<'_> {
    let viewer = open_logged(folder, "a.glsl --edit --paused");
    viewer.find("Code");
    viewer
}

impl Viewer<'_> {
    /// Waits until the editor shows this line, which is given as "NUMBER: CODE" without its indentation.
    #[track_caller]
    fn wait_for_line(&self, line: &str) {
        self.find(line);
    }

    #[track_caller]
    fn wait_for_file(&self, name: &str, expected: &str) {
        let has_text = || std::fs::read(self.folder.path(name)).is_ok_and(|bytes| bytes == expected.as_bytes());
        self.wait_until(&format!("{expected:?} in {name}"), has_text);
    }
}
