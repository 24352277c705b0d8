//! The strip itself: a row of thumbnails that scrolls sideways, each with the time at which its version was saved.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{
    Align2, Button, Color32, ColorImage, FontId, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, TextureHandle,
    TextureOptions, Ui, Vec2, pos2, vec2,
};
use image::RgbImage;
use jiff::Timestamp;

use crate::viewer::history::{HistoryCommand, ListedVersion, Listing, Strip};
use crate::viewer::open_shader::OpenShader;
use crate::viewer::studio::widgets::named;
use crate::viewer::theme::{ACCENT, INSET, LINE, SECONDARY_TEXT, TEXT};

const CAPTION_HEIGHT: f32 = 16.0;
/// The height in points that the scroll bar takes, with the space around it.
const SCROLL_BAR_HEIGHT: f32 = 16.0;
const ASPECT_RATIO: f32 = 16.0 / 9.0;

/// The textures of the thumbnails that are in view, by the times of their versions.
#[derive(Default)]
pub struct Thumbnails {
    textures: HashMap<Timestamp, TextureHandle>,
    /// The egui context that the textures belong to. A reopened window or a new GPU has another.
    egui_context: Option<egui::Context>,
}

/// How one version is drawn.
struct Card<'a> {
    listed: &'a ListedVersion,
    texture: Option<&'a TextureHandle>,
    is_selected: bool,
    /// Whether the version is the text that is playing.
    is_current: bool,
    is_hovered: bool,
}

impl Thumbnails {
    /// Returns the height in points that the strip needs for thumbnails of this height.
    pub fn strip_height(thumbnail_height: f32) -> f32 {
        thumbnail_height + CAPTION_HEIGHT + SCROLL_BAR_HEIGHT
    }

    /// Shows the versions of `listing`, and returns the command that a click stands for.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        listing: &Listing,
        strip: &Strip,
        shader: &OpenShader,
        thumbnail_height: f32,
    ) -> Option<HistoryCommand> {
        if self.egui_context.as_ref() != Some(ui.ctx()) {
            self.egui_context = Some(ui.ctx().clone());
            self.textures.clear();
        }
        let card_size = vec2(thumbnail_height * ASPECT_RATIO, thumbnail_height + CAPTION_HEIGHT);
        // A mouse wheel has only one direction.
        ui.style_mut().always_scroll_the_only_direction = true;
        let scroll_area = ScrollArea::horizontal().auto_shrink(false);
        let row = scroll_area.show(ui, |ui| {
            ui.horizontal_top(|ui| self.show_row(ui, listing, strip, shader, card_size))
        });
        row.inner.inner
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        listing: &Listing,
        strip: &Strip,
        shader: &OpenShader,
        card_size: Vec2,
    ) -> Option<HistoryCommand> {
        let digest = shader.loaded_text().and_then(|text| text.digest);
        let current_index = digest.and_then(|digest| {
            let mut versions = listing.versions.iter();
            versions.position(|listed| listed.version.has_digest(digest))
        });
        let selected_time = strip.selected.as_ref().map(|selected| selected.version.saved);
        let mut old_textures = std::mem::take(&mut self.textures);
        let mut command = None;
        for (index, listed) in listing.versions.iter().enumerate() {
            let (area, response) = ui.allocate_exact_size(card_size, Sense::click());
            if !ui.is_rect_visible(area) {
                continue;
            }
            let saved = listed.version.saved;
            if let Some(thumbnail) = &listed.thumbnail {
                let texture = old_textures
                    .remove(&saved)
                    .unwrap_or_else(|| load_texture(ui, thumbnail));
                self.textures.insert(saved, texture);
            }
            let card = Card {
                listed,
                texture: self.textures.get(&saved),
                is_selected: selected_time == Some(saved),
                is_current: current_index == Some(index),
                is_hovered: response.hovered(),
            };
            card.paint(ui, area);
            let name = format!("Version {}, saved {}", index + 1, listed.time);
            if named(response, Role::Button, &name)
                .on_hover_text(card.tooltip())
                .clicked()
            {
                command = Some(match card.is_selected {
                    true => HistoryCommand::ClosePreview,
                    false => HistoryCommand::Preview(Arc::clone(listed)),
                });
            }
        }
        if listing.has_older {
            let button = ui.add_sized(card_size - vec2(0.0, CAPTION_HEIGHT), Button::new("Older"));
            if button.on_hover_text("List older versions too").clicked() {
                command = Some(HistoryCommand::ListOlder);
            }
        }
        command
    }
}

impl Card<'_> {
    fn tooltip(&self) -> String {
        let action = if self.is_selected { "stop previewing" } else { "preview" };
        format!("Saved on {}. Click to {action} it", self.listed.full_time)
    }

    fn paint(&self, ui: &Ui, area: Rect) {
        let painter = ui.painter();
        let font = FontId::monospace(11.0);
        let frame = area.with_max_y(area.bottom() - CAPTION_HEIGHT);
        painter.rect_filled(frame, 3, INSET);
        if let Some(texture) = self.texture {
            let size = texture.resolution_vec2();
            let fitted = Rect::from_center_size(frame.center(), size * (frame.size() / size).min_elem());
            let whole_texture = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.image(texture.id(), fitted, whole_texture, Color32::WHITE);
        } else {
            painter.text(
                frame.center(),
                Align2::CENTER_CENTER,
                "no picture",
                font.clone(),
                SECONDARY_TEXT,
            );
        }
        if self.is_current {
            let text = painter.layout_no_wrap("current".into(), font.clone(), TEXT);
            let badge = Rect::from_min_size(frame.min + vec2(4.0, 4.0), text.size() + vec2(8.0, 2.0));
            painter.rect_filled(badge, 3, INSET);
            painter.galley(badge.min + vec2(4.0, 1.0), text, TEXT);
        }
        let (outline, caption_color) = if self.is_selected {
            (Stroke::new(2.0, ACCENT), ACCENT)
        } else if self.is_hovered {
            (Stroke::new(1.0, TEXT), TEXT)
        } else {
            (Stroke::new(1.0, LINE), SECONDARY_TEXT)
        };
        painter.rect_stroke(frame, 0, outline, StrokeKind::Inside);
        painter.text(
            area.center_bottom(),
            Align2::CENTER_BOTTOM,
            &self.listed.time,
            font,
            caption_color,
        );
    }
}

fn load_texture(ui: &Ui, thumbnail: &RgbImage) -> TextureHandle {
    let size = [thumbnail.width() as usize, thumbnail.height() as usize];
    let image = ColorImage::from_rgb(size, thumbnail.as_raw());
    ui.ctx().load_texture("version", image, TextureOptions::LINEAR)
}
