//! Shows the thumbnails of a shader's screenshots. A click on one goes back to its frame and its values.

use std::sync::Arc;

use egui::{ColorImage, Image, Role, Sense, TextureHandle, TextureOptions, Ui, vec2};

use crate::diagnostic::printable;
use crate::viewer::capture::Look;
use crate::viewer::command::Command;
use crate::viewer::studio::tool::PanelContext;
use crate::viewer::studio::widgets::{heading, named};

const LOOKS_PER_ROW: usize = 3;

#[derive(Default)]
pub struct Looks {
    /// The looks that the textures were made from.
    looks: Arc<[Look]>,
    /// The egui context that the textures belong to. A reopened window or a new GPU has another.
    egui_context: Option<egui::Context>,
    /// The texture of each look, in the same order.
    textures: Vec<TextureHandle>,
}

impl Looks {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        self.update_textures(ui.ctx(), context.data.looks());
        if self.looks.is_empty() {
            heading(
                ui,
                "Press F12 for a screenshot. It appears here, and a click brings its values back.",
            );
        } else {
            heading(ui, "Looks");
        }
        let texture_rows = self.textures.chunks(LOOKS_PER_ROW);
        for (looks, textures) in self.looks.chunks(LOOKS_PER_ROW).zip(texture_rows) {
            ui.columns(LOOKS_PER_ROW, |columns| {
                for (column, look) in looks.iter().enumerate() {
                    if show_look(&mut columns[column], look, &textures[column]) {
                        context.send(Command::OpenFile(look.path.clone()));
                    }
                }
            });
        }
    }

    /// Makes the textures again if the looks are new, or if the old textures belong to another egui context.
    fn update_textures(&mut self, egui_context: &egui::Context, looks: &Arc<[Look]>) {
        if Arc::ptr_eq(&self.looks, looks) && self.egui_context.as_ref() == Some(egui_context) {
            return;
        }
        self.looks = Arc::clone(looks);
        self.egui_context = Some(egui_context.clone());
        self.textures = looks.iter().map(|look| load_texture(egui_context, look)).collect();
    }
}

fn load_texture(egui_context: &egui::Context, look: &Look) -> TextureHandle {
    let size = [look.thumbnail.width() as usize, look.thumbnail.height() as usize];
    let image = ColorImage::from_rgb(size, look.thumbnail.as_raw());
    egui_context.load_texture("look", image, TextureOptions::LINEAR)
}

/// Shows a thumbnail that fills its column. Returns whether it was clicked.
fn show_look(ui: &mut Ui, look: &Look, texture: &TextureHandle) -> bool {
    let name = printable(&look.path.file_name().unwrap_or_default().to_string_lossy());
    let size = vec2(1.0, 9.0 / 16.0) * ui.available_width();
    let image = Image::new(texture).fit_to_exact_size(size).sense(Sense::click());
    let response = named(ui.add(image), Role::Button, &name);
    response
        .on_hover_text(format!("Go back to the time and the values of {name}"))
        .clicked()
}
