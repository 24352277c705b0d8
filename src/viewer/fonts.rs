//! The overlay's fonts: one that is built in, and the system's for what that lacks, such as a Chinese comment.

use std::sync::{Arc, LazyLock};

use egui::{FallbackRequest, FontData, FontDefinitions, FontInsert};
use skrifa::{FontRef, MetadataProvider};

/// Noto Mono's Latin-1, which the stock font texture is drawn from too.
const BUILT_IN: &[u8] = include_bytes!("../../assets/font/atlas.ttf");

/// Listed when the first other character is shown, which most runs never come to.
static SYSTEM: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts
});

pub fn install(context: &egui::Context) {
    let mut fonts = FontDefinitions::empty();
    fonts
        .font_data
        .insert("built-in".into(), Arc::new(FontData::from_static(BUILT_IN)));
    fonts
        .families
        .values_mut()
        .for_each(|family| family.push("built-in".into()));
    context.set_fonts(fonts);
    context.add_font_provider(Arc::new(system_font));
}

fn system_font(request: &FallbackRequest) -> Option<FontInsert> {
    let character = request.cluster.chars().next()?;
    let mut faces: Vec<_> = SYSTEM.faces().collect();
    faces.sort_by_key(|face| {
        (
            face.style != fontdb::Style::Normal,
            face.weight.0.abs_diff(fontdb::Weight::NORMAL.0),
            !face.monospaced,
        )
    });
    faces.into_iter().find_map(|face| {
        let read_if_it_has_the_character = |bytes: &[u8], index| {
            FontRef::from_index(bytes, index).ok()?.charmap().map(character)?;
            Some(FontData {
                index,
                ..FontData::from_owned(bytes.to_vec())
            })
        };
        let data = SYSTEM.with_face_data(face.id, read_if_it_has_the_character)??;
        Some(FontInsert::new(&face.post_script_name, data, Vec::new()))
    })
}
