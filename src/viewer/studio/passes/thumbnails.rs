//! Keeps an egui texture for the thumbnail of each pass and channel.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{ColorImage, TextureHandle, TextureOptions};

use crate::Pixels;
use crate::viewer::render_thread::Readings;

#[derive(Default)]
pub struct Thumbnails {
    /// The newest readings that had thumbnails. Readings without any leave the last ones in place.
    readings: Arc<Readings>,
    /// The egui context that the textures belong to. A reopened window or a new GPU has another.
    egui_context: Option<egui::Context>,
    /// The texture of each subject, by its name.
    textures: HashMap<String, TextureHandle>,
}

impl Thumbnails {
    /// Makes textures if `readings` have new thumbnails, or if the old textures belong to another egui context.
    pub fn update(&mut self, egui_context: &egui::Context, readings: &Arc<Readings>) {
        let has_new_thumbnails = !readings.thumbnails.is_empty() && !Arc::ptr_eq(&self.readings, readings);
        if has_new_thumbnails {
            self.readings = Arc::clone(readings);
        }
        let has_new_context = self.egui_context.as_ref() != Some(egui_context);
        if has_new_context {
            self.egui_context = Some(egui_context.clone());
            self.textures.clear();
        }
        if has_new_thumbnails || has_new_context {
            self.load_textures(egui_context);
        }
    }

    pub fn get(&self, subject_name: &str) -> Option<&TextureHandle> {
        self.textures.get(subject_name)
    }

    fn load_textures(&mut self, egui_context: &egui::Context) {
        for (name, picture) in &self.readings.thumbnails {
            let Pixels::Bytes(bytes) = &picture.pixels else {
                continue;
            };
            let image = ColorImage::from_rgba_premultiplied(picture.size.map(|side| side as usize), bytes);
            let texture = egui_context.load_texture(name, image, TextureOptions::LINEAR);
            self.textures.insert(name.clone(), texture);
        }
    }
}
