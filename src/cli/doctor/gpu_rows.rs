//! Describes the machine's GPUs, as rows of a report.

use serde::{Deserialize, Serialize};
use wgpu::Features;

use crate::Gpu;

/// The label of a row that quotes the error of an adapter which could not draw.
pub const SKIPPED_ADAPTER: &str = "skipped adapter";

/// One row of a report.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub label: String,
    pub value: String,
}

impl Row {
    pub fn new(label: &str, value: impl Into<String>) -> Self {
        Self {
            label: label.to_owned(),
            value: value.into(),
        }
    }
}

/// A GPU feature that halfshade uses if it is available.
struct OptionalFeature {
    flag: Features,
    name: &'static str,
    /// What the user loses on a GPU without the feature.
    if_missing: &'static str,
}

const OPTIONAL_FEATURES: [OptionalFeature; 4] = [
    OptionalFeature {
        flag: Features::FLOAT32_FILTERABLE,
        name: "float filtering",
        if_missing: "buffers can be read only with the Nearest filters",
    },
    OptionalFeature {
        flag: Features::SUBGROUP,
        name: "quad operations",
        if_missing: "passes with derivatives cannot take the compute path",
    },
    OptionalFeature {
        flag: Features::TIMESTAMP_QUERY,
        name: "timestamps",
        if_missing: "the studio cannot time individual passes",
    },
    OptionalFeature {
        flag: Features::PIPELINE_CACHE,
        name: "pipeline cache",
        if_missing: "only the driver's own cache is used",
    },
];

/// Returns the name, type, graphics API and driver of every GPU adapter.
pub fn describe_adapters() -> Vec<Row> {
    let instance = Gpu::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapters = Gpu::adapters(&instance);
    let describe = |adapter: &wgpu::Adapter| Row::new("adapter", describe_adapter(&adapter.get_info()));
    adapters.iter().map(describe).collect()
}

fn describe_adapter(info: &wgpu::AdapterInfo) -> String {
    let kind = format!("{:?}, {:?}", info.device_type, info.backend);
    format!("{} ({kind}, {} {})", info.name, info.driver, info.driver_info)
}

/// Returns the name, the graphics API, the optional features and the size limit of `gpu`, after the adapters that were
/// skipped for it.
pub fn describe_gpu(gpu: &Gpu) -> Vec<Row> {
    let mut rows = Vec::new();
    for cause in gpu.rejected_adapters.iter() {
        rows.push(Row::new(SKIPPED_ADAPTER, cause));
    }
    let mut in_use = gpu.name();
    if gpu.is_software() {
        in_use += "; this is a slow software renderer, so install your GPU's own driver";
    }
    rows.push(Row::new("in use", in_use));
    rows.push(Row::new("graphics API", format!("{:?}", gpu.caps.adapter.backend)));

    for feature in OPTIONAL_FEATURES {
        if gpu.has(feature.flag) {
            rows.push(Row::new(feature.name, "yes"));
        } else {
            rows.push(Row::new(feature.name, format!("no; {}", feature.if_missing)));
        }
    }
    let largest_side = gpu.caps.limits.max_texture_dimension_2d;
    rows.push(Row::new("largest canvas", format!("{largest_side} pixels a side")));
    rows
}
