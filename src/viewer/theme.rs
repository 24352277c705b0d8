//! How all that stands over or beside the picture looks. It is dark and quiet, so that the picture is the point.

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

pub const PANEL: Color32 = Color32::from_rgb(22, 24, 29);
/// Behind plots and thumbnails.
pub const WELL: Color32 = Color32::from_rgb(13, 14, 18);
pub const CONTROL: Color32 = Color32::from_rgb(38, 41, 50);
pub const LINE: Color32 = Color32::from_rgb(54, 58, 70);
pub const TEXT: Color32 = Color32::from_rgb(232, 232, 236);
pub const FAINT: Color32 = Color32::from_rgb(158, 162, 174);
pub const ACCENT: Color32 = Color32::from_rgb(255, 184, 92);
/// Behind what is selected.
pub const CHOSEN: Color32 = Color32::from_rgb(92, 68, 36);
pub const DIRECTIVE: Color32 = Color32::from_rgb(140, 180, 235);
pub const KEYWORD: Color32 = Color32::from_rgb(200, 150, 240);
pub const TYPE: Color32 = Color32::from_rgb(110, 200, 190);
pub const FUNCTION: Color32 = Color32::from_rgb(235, 220, 160);
pub const NUMBER: Color32 = Color32::from_rgb(170, 215, 140);
pub const COMMENT: Color32 = Color32::from_rgb(124, 130, 144);
pub const HEAT: Color32 = Color32::from_rgb(225, 85, 60);
pub const ERROR: Color32 = Color32::from_rgb(255, 122, 112);

pub fn install(context: &egui::Context) {
    super::fonts::install(context);
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        for (kind, font) in &mut style.text_styles {
            *font = FontId::monospace(if *kind == TextStyle::Small { 11.0 } else { 12.0 });
        }
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 4.0), vec2(6.0, 2.0));
        (spacing.interact_size, spacing.slider_rail_height, spacing.tooltip_width) = (vec2(44.0, 20.0), 4.0, 280.0);

        spacing.scroll = egui::style::ScrollStyle {
            bar_width: 5.0,
            ..egui::style::ScrollStyle::solid()
        };

        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.extreme_bg_color, visuals.window_stroke) = (PANEL, WELL, Stroke::new(1.0, LINE));
        (visuals.selection.bg_fill, visuals.selection.stroke) = (CHOSEN, Stroke::new(1.0, ACCENT));
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };
        let widgets = &mut visuals.widgets;
        (
            widgets.noninteractive.fg_stroke.color,
            widgets.noninteractive.bg_stroke.color,
        ) = (TEXT, CONTROL);
        for (state, fill) in [
            (&mut widgets.inactive, CONTROL),
            (&mut widgets.hovered, LINE),
            (&mut widgets.active, LINE),
            (&mut widgets.open, LINE),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.bg_stroke, state.expansion) = (LINE, fill, Stroke::NONE, 0.0);
            (state.fg_stroke, state.corner_radius) = (Stroke::new(1.0, TEXT), CornerRadius::same(3));
        }
    });
}

pub fn panel(margin: i8) -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(margin)
}
