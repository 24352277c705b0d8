//! The colours and the egui style of the overlay and the studio. The theme is dark and muted, so that it does not
//! compete with the shader.

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

/// The background of panels and pop-ups.
pub const PANEL: Color32 = Color32::from_rgb(22, 24, 29);
/// The background of the editor while it lies over the picture.
pub const VEIL: Color32 = Color32::from_black_alpha(50);
/// The background of plots, thumbnails and text fields.
pub const INSET: Color32 = Color32::from_rgb(13, 14, 18);
/// The background of a button at rest, and the colour of separators.
pub const CONTROL: Color32 = Color32::from_rgb(38, 41, 50);
/// The colour of outlines and slider rails, and the background of a hovered button.
pub const LINE: Color32 = Color32::from_rgb(54, 58, 70);
/// The colour of ordinary text.
pub const TEXT: Color32 = Color32::from_rgb(232, 232, 236);
/// The colour of secondary text.
pub const SECONDARY_TEXT: Color32 = Color32::from_rgb(158, 162, 174);
/// The colour of highlights, and of the text and the outline of a selection.
pub const ACCENT: Color32 = Color32::from_rgb(255, 184, 92);
/// The background of a selection.
pub const SELECTION: Color32 = Color32::from_rgb(92, 68, 36);
/// The colour that marks expensive code.
pub const HEAT: Color32 = Color32::from_rgb(225, 85, 60);
/// The colour of error messages.
pub const ERROR: Color32 = Color32::from_rgb(255, 122, 112);

// The colours of syntax highlighting.
pub const DIRECTIVE: Color32 = Color32::from_rgb(140, 180, 235);
pub const KEYWORD: Color32 = Color32::from_rgb(200, 150, 240);
pub const TYPE: Color32 = Color32::from_rgb(110, 200, 190);
pub const FUNCTION: Color32 = Color32::from_rgb(235, 220, 160);
pub const NUMBER: Color32 = Color32::from_rgb(170, 215, 140);
pub const COMMENT: Color32 = Color32::from_rgb(124, 130, 144);

/// Applies the theme and its fonts to `context`.
pub fn install(context: &egui::Context) {
    super::fonts::install(context);
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        for (text_style, font) in &mut style.text_styles {
            let size = if *text_style == TextStyle::Small { 11.0 } else { 12.0 };
            *font = FontId::monospace(size);
        }
        set_spacing(&mut style.spacing);
        set_visuals(&mut style.visuals);
    });
}

fn set_spacing(spacing: &mut egui::Spacing) {
    spacing.item_spacing = vec2(6.0, 4.0);
    spacing.button_padding = vec2(6.0, 2.0);
    spacing.interact_size = vec2(44.0, 20.0);
    spacing.slider_rail_height = 4.0;
    spacing.tooltip_width = 280.0;
    spacing.scroll = egui::style::ScrollStyle {
        bar_width: 5.0,
        ..egui::style::ScrollStyle::solid()
    };
}

fn set_visuals(visuals: &mut egui::Visuals) {
    visuals.window_fill = PANEL;
    visuals.window_stroke = Stroke::new(1.0, LINE);
    visuals.extreme_bg_color = INSET;
    visuals.selection.bg_fill = SELECTION;
    visuals.selection.stroke = Stroke::new(1.0, ACCENT);
    visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.5 };

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = CONTROL;
    set_widget_visuals(&mut widgets.inactive, CONTROL);
    set_widget_visuals(&mut widgets.hovered, LINE);
    set_widget_visuals(&mut widgets.active, LINE);
    set_widget_visuals(&mut widgets.open, LINE);
}

/// Styles one state of the interactive widgets. The states differ only in the background of buttons.
fn set_widget_visuals(widget: &mut egui::style::WidgetVisuals, button_fill: Color32) {
    widget.bg_fill = LINE;
    widget.weak_bg_fill = button_fill;
    widget.bg_stroke = Stroke::NONE;
    widget.fg_stroke = Stroke::new(1.0, TEXT);
    widget.corner_radius = CornerRadius::same(3);
    widget.expansion = 0.0;
}

/// Returns the frame of a panel, with an inner margin of `margin` points.
pub fn panel(margin: i8) -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(margin)
}
