//! The tools beside the picture. The panels only change the state here; the window then brings the scene, the frames
//! and the readings into line with it.

mod inspector;
mod parameters;
mod passes;
mod source;
mod timeline;
mod timing;
mod widgets;

use std::collections::HashMap;

use egui::{Panel, Rect, ScrollArea, Ui};

use self::timeline::Timeline;
use self::timing::Timing;
use super::painter::{Painted, Query, Readings};
use super::player::Player;
use super::tuning::Tuning;
use super::{Options, theme};
use crate::diagnostic::{Error, Result};
use crate::project::inspection::{Inspection, View};
use crate::render::Viewing;
use crate::{Pixels, Scene};

const WIDTH: f32 = 272.0;
/// The source needs more room than the other panels.
const SOURCE_WIDTH: f32 = 520.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tab {
    Parameters,
    Passes,
    Pixel,
    Source,
    Timing,
}

const TABS: [(Tab, &str); 5] = [
    (Tab::Parameters, "Tweak"),
    (Tab::Passes, "Passes"),
    (Tab::Pixel, "Pixel"),
    (Tab::Source, "Source"),
    (Tab::Timing, "GPU"),
];

pub struct Studio {
    pub is_shown: bool,
    pub viewing: Viewing,
    /// The canvas's pixel that the cursor is on, or was on last.
    pub hovered: Option<[u32; 2]>,
    /// Why the inspection that was asked for is not shown.
    pub trouble: Option<Error>,
    /// For the window to say.
    pub notice: Option<Result<String>>,
    tab: Tab,
    inspection: Inspection,
    readings: Readings,
    thumbnails: HashMap<String, egui::TextureHandle>,
    /// The name of the text in the source view.
    source: Option<String>,
    timeline: Timeline,
    timing: Timing,
}

impl Studio {
    pub fn new(options: &Options) -> Self {
        let is_probing = matches!(options.inspection.view, View::Probe(_));
        Self {
            is_shown: options.studio || is_probing,
            viewing: options.viewing,
            hovered: None,
            trouble: None,
            notice: None,
            tab: if is_probing { Tab::Pixel } else { Tab::Parameters },
            inspection: options.inspection.clone(),
            readings: Readings::default(),
            thumbnails: HashMap::new(),
            source: None,
            timeline: Timeline::default(),
            timing: Timing::default(),
        }
    }

    pub fn probe(&mut self, line: crate::project::inspection::Line) {
        self.inspection = Inspection { subject: None, view: View::Probe(line) };
        self.is_shown = true;
        self.tab = Tab::Pixel;
    }

    pub fn forget_shader(&mut self) {
        self.inspection = Inspection::default();
        self.viewing = Viewing::default();
        self.source = None;
        self.trouble = None;
        self.thumbnails.clear();
    }

    /// What the picture shows, if that is not the shader's own.
    pub fn caption(&self, scene: &Scene) -> Option<String> {
        let inspected = scene.project.inspected.as_ref().filter(|_| self.is_inspecting())?;
        Some(match &inspected.inspection.view {
            View::Plain => inspected.shown.clone(),
            View::Nan => format!("{}: faulty pixels", inspected.shown),
            View::Cost => format!("{}: loop rounds a pixel", inspected.shown),
            View::Probe(line) => format!("probe of {line}"),
        })
    }

    fn is_inspecting(&self) -> bool {
        self.inspection != Inspection::default() || self.viewing.exposure != 0.0 || self.viewing.channel.is_some()
    }

    /// None while the shader's own picture will do.
    pub fn inspection(&self) -> Option<Inspection> {
        (self.is_shown || self.is_inspecting()).then(|| self.inspection.clone())
    }

    /// What the open panel needs of each frame.
    pub fn query(&self) -> Option<Query> {
        let is_probing = matches!(self.inspection.view, View::Probe(_));
        let pixel = self.viewing.pinned.or(self.hovered);
        match self.tab {
            _ if !self.is_shown => None,
            Tab::Pixel | Tab::Source => Some(Query { pixel, wants_trace: is_probing, wants_thumbnails: false }),
            Tab::Passes => Some(Query { wants_thumbnails: true, ..Query::default() }),
            Tab::Parameters | Tab::Timing => None,
        }
    }

    /// Pins the pixel under the cursor or, if that is the pinned one, lets it go.
    pub fn pin(&mut self) {
        self.viewing.pinned = self.hovered.filter(|_| self.hovered != self.viewing.pinned);
        self.tab = if self.tab == Tab::Source { Tab::Source } else { Tab::Pixel };
    }

    pub fn take_readings(&mut self, context: &egui::Context, mut readings: Readings) {
        for (name, picture) in readings.thumbnails.drain(..) {
            let Pixels::Bytes(bytes) = &picture.pixels else { continue };
            let image = egui::ColorImage::from_rgba_premultiplied(picture.size.map(|side| side as usize), bytes);
            let texture = context.load_texture(&name, image, egui::TextureOptions::LINEAR);
            self.thumbnails.insert(name, texture);
        }
        self.readings = readings;
    }

    pub fn take_note_of(&mut self, painted: &Painted) {
        if self.is_shown {
            self.timing.add(painted);
        }
    }

    /// Returns the room that is left for the picture.
    pub fn show(&mut self, ui: &mut Ui, player: &mut Player) -> Rect {
        if !self.is_shown {
            return ui.max_rect();
        }
        Panel::bottom("timeline").resizable(false).frame(theme::panel(6)).show(ui, |ui| self.timeline.show(ui, player));
        let width =
            if self.tab == Tab::Source { SOURCE_WIDTH.min(ui.available_width() * 0.55).max(WIDTH) } else { WIDTH };
        Panel::right("tools").resizable(false).exact_size(width).frame(theme::panel(10)).show(ui, |ui| {
            // The tabs stay under the cursor when the panel widens.
            ui.horizontal(|ui| {
                ui.add_space(width - WIDTH);
                widgets::segments(ui, &mut self.tab, &TABS);
            });
            ui.add_space(4.0);
            if let Some(trouble) = &self.trouble {
                widgets::fault(ui, trouble);
            }
            match &player.scene {
                Some(scene) => self.show_tab(ui, scene, &mut player.tuning),
                None => widgets::note(ui, "There is no shader to show yet."),
            }
        });
        ui.available_rect_before_wrap()
    }

    fn show_tab(&mut self, ui: &mut Ui, scene: &Scene, tuning: &mut Tuning) {
        let scrolling = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        match self.tab {
            Tab::Parameters => self.parameters(ui, scene, tuning),
            Tab::Passes => drop(scrolling.show(ui, |ui| self.passes(ui, scene))),
            Tab::Pixel => self.inspector(ui, scene),
            Tab::Source => self.source(ui, scene),
            Tab::Timing => drop(scrolling.show(ui, |ui| self.timing.show(ui, scene))),
        }
    }
}
