//! The Passes tab, which shows every pass, channel and storage buffer, and chooses what the picture shows and how.
//!
//! This file has the panel. `thumbnails` keeps the passes' textures, and `storage` shows the buffers as tables.

mod storage;
mod thumbnails;

use egui::{Color32, Label, Rect, RichText, Role, ScrollArea, Sense, Slider, Stroke, StrokeKind, Ui, pos2, vec2};

use self::thumbnails::Thumbnails;
use super::tool::{PanelContext, Tool};
use super::widgets::{self, Segment, faint, named, row};
use crate::diagnostic::printable;
use crate::project::inspection::{Inspected, Inspection, Subject, View};
use crate::viewer::active_shader::StudioNeeds;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::render_thread::Query;
use crate::viewer::theme::{ACCENT, INSET, LINE, SECONDARY_TEXT, TEXT};

const VIEWS: [Segment<View>; 4] = [
    Segment::new(View::Plain, "colour", "Show the pass's own colours"),
    Segment::new(View::Nan, "NaN", "Mark the pixels that have a NaN or an infinity"),
    Segment::new(View::Work(None), "work", "Show how many operations each pixel takes"),
    Segment::new(View::Cost, "loops", "Show how many loop iterations each pixel runs"),
];
const CHANNELS: [Segment<Option<u8>>; 5] = [
    Segment::new(None, "RGB", "Show red, green and blue together"),
    Segment::new(Some(0), "R", "Show only red, as grey"),
    Segment::new(Some(1), "G", "Show only green, as grey"),
    Segment::new(Some(2), "B", "Show only blue, as grey"),
    Segment::new(Some(3), "A", "Show only alpha, as grey"),
];
/// How far the exposure's slider goes in each direction, in stops.
const MAX_EXPOSURE: f32 = 12.0;
const CARDS_PER_ROW: usize = 2;

#[derive(Default)]
pub struct PassesTool {
    thumbnails: Thumbnails,
    /// The element that the tables of the storage buffers start at.
    first_row: u64,
}

impl Tool for PassesTool {
    fn needs(&self, _shader: &OpenShader, _hovered: Option<[u32; 2]>) -> StudioNeeds {
        let query = Query {
            wants_thumbnails: true,
            first_row: self.first_row,
            ..Query::default()
        };
        StudioNeeds {
            query: Some(query),
            ..StudioNeeds::default()
        }
    }

    fn show(&mut self, ui: &mut Ui, context: &mut PanelContext<'_>) {
        self.thumbnails.update(ui.ctx(), context.data.readings());
        let scene = context.scene;
        let scroll_area = ScrollArea::vertical().id_salt("passes").auto_shrink(false);
        scroll_area.show(ui, |ui| {
            let Some(inspected) = &scene.project.inspected else {
                return;
            };
            widgets::segments(ui, &mut context.inspection.view, &VIEWS);
            widgets::segments(ui, &mut context.display.channel, &CHANNELS);
            exposure_slider(ui, &mut context.display.exposure);
            self.show_subjects(ui, context, inspected);
            storage::show(ui, &context.readings().tables, &mut self.first_row);
        });
    }
}

impl PassesTool {
    /// Shows a card for each pass and channel that has a picture, and names the compute passes.
    fn show_subjects(&self, ui: &mut Ui, context: &mut PanelContext<'_>, inspected: &Inspected) {
        let mut pictured = Vec::new();
        let mut compute_names = Vec::new();
        for subject in &inspected.subjects {
            if context.scene.project.is_compute(subject) {
                compute_names.push(printable(&subject.name));
            } else {
                pictured.push(subject);
            }
        }
        for subjects in pictured.chunks(CARDS_PER_ROW) {
            ui.columns(CARDS_PER_ROW, |columns| {
                for (ui, subject) in columns.iter_mut().zip(subjects) {
                    if self.show_card(ui, subject, subject.name == inspected.shown_subject) {
                        select_subject(context.inspection, subject, inspected);
                    }
                }
            });
        }
        widgets::note(ui, "Passes are listed in the order that they are drawn.");
        if !compute_names.is_empty() {
            widgets::note(ui, &format!("Compute passes: {}.", compute_names.join(", ")));
        }
    }

    /// Shows a subject's thumbnail above its name. Returns whether the thumbnail was clicked.
    fn show_card(&self, ui: &mut Ui, subject: &Subject, is_selected: bool) -> bool {
        let width = ui.available_width();
        let (area, response) = ui.allocate_exact_size(vec2(width, width * 9.0 / 16.0), Sense::click());
        ui.painter().rect_filled(area, 0, INSET);
        if let Some(texture) = self.thumbnails.get(&subject.name) {
            let whole_texture = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture.id(), area, whole_texture, Color32::WHITE);
        }
        let border = if is_selected {
            Stroke::new(2.0, ACCENT)
        } else if response.hovered() {
            Stroke::new(1.0, SECONDARY_TEXT)
        } else {
            Stroke::new(1.0, LINE)
        };
        ui.painter().rect_stroke(area, 0, border, StrokeKind::Inside);
        let name_color = if is_selected { TEXT } else { SECONDARY_TEXT };
        let name = RichText::new(printable(&subject.name)).small().color(name_color);
        ui.add(Label::new(name).wrap());
        let response = named(response, Role::Button, &format!("pass {}", subject.name));
        response
            .on_hover_text(printable(&format!("Show {} in the picture", subject.name)))
            .clicked()
    }
}

fn exposure_slider(ui: &mut Ui, exposure: &mut f32) {
    let label = faint(format!("exposure {:+.1}", *exposure));
    let label = row(ui, label, |ui| {
        ui.spacing_mut().slider_width = 128.0;
        let slider = Slider::new(&mut *exposure, -MAX_EXPOSURE..=MAX_EXPOSURE);
        let response = ui.add(slider.step_by(0.5).show_value(false));
        named(response, Role::Slider, "exposure slider").on_hover_text("Brighten or darken the picture, in stops");
    });
    let label = label.on_hover_text("In stops. Double-click to go back to 0.");
    if label.double_clicked() {
        *exposure = 0.0;
    }
}

/// Makes the picture show a subject alone. The debug view stays only if it applies to that subject too.
fn select_subject(inspection: &mut Inspection, subject: &Subject, inspected: &Inspected) {
    if subject.name == inspected.image_subject {
        inspection.subject = None;
    } else {
        inspection.subject = Some(subject.name.clone());
    }
    let keeps_view = match inspection.view {
        View::Plain | View::Nan => true,
        View::Cost | View::Work(None) => subject.pass.is_some(),
        View::Work(Some(_)) | View::Probe(_) => false,
    };
    if !keeps_view {
        inspection.view = View::Plain;
    }
}
