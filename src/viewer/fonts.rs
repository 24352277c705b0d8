//! The fonts of the overlay and the studio. A built-in font covers Latin-1, and the system's fonts are the fallback for
//! other characters, such as those of a Chinese comment.

use std::sync::{Arc, LazyLock};

use egui::{FallbackRequest, FontData, FontDefinitions, FontInsert};
use skrifa::{FontRef, MetadataProvider};

/// The Latin-1 subset of Noto Mono. The placeholder for Shadertoy's font texture is drawn from the same file.
const BUILT_IN_FONT: &[u8] = include_bytes!("../../assets/font/atlas.ttf");
const BUILT_IN_FONT_NAME: &str = "built-in";

/// The installed fonts. They are listed only when a character first needs a fallback, which most runs never do.
static SYSTEM_FONTS: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts
});

/// Makes `context` use the built-in font for all text, with the system's fonts as the fallback.
pub fn install(context: &egui::Context) {
    let mut fonts = FontDefinitions::empty();
    let font_data = Arc::new(FontData::from_static(BUILT_IN_FONT));
    fonts.font_data.insert(BUILT_IN_FONT_NAME.into(), font_data);
    for family in fonts.families.values_mut() {
        family.push(BUILT_IN_FONT_NAME.into());
    }
    context.set_fonts(fonts);
    context.add_font_provider(Arc::new(find_fallback_font));
}

/// Finds an installed font that has the requested character. It prefers upright faces, then those nearest to the normal
/// weight, and then monospaced ones.
fn find_fallback_font(request: &FallbackRequest) -> Option<FontInsert> {
    let character = request.cluster.chars().next()?;
    let mut faces: Vec<_> = SYSTEM_FONTS.faces().collect();
    faces.sort_by_key(|face| {
        let is_slanted = face.style != fontdb::Style::Normal;
        let weight_difference = face.weight.0.abs_diff(fontdb::Weight::NORMAL.0);
        let is_proportional = !face.monospaced;
        (is_slanted, weight_difference, is_proportional)
    });
    for face in faces {
        let loaded = SYSTEM_FONTS.with_face_data(face.id, |file, index| load_if_it_has(character, file, index));
        if let Some(font_data) = loaded.flatten() {
            return Some(FontInsert::new(&face.post_script_name, font_data, Vec::new()));
        }
    }
    None
}

/// Returns a copy of face number `index` of a font file, if that face has a glyph for `character`.
fn load_if_it_has(character: char, file: &[u8], index: u32) -> Option<FontData> {
    let font = FontRef::from_index(file, index).ok()?;
    let has_glyph = font.charmap().map(character).is_some();
    has_glyph.then(|| FontData {
        index,
        ..FontData::from_owned(file.to_vec())
    })
}
