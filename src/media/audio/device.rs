//! Opens the system's default speaker, and a sound input. The system converts their rate and channels to ours.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::{Context, ContextBuilder, ContextOps};
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use maudio::device::device_id::DeviceId;
use maudio::device::device_type::DeviceType;
use maudio::device::{self, DeviceOps};

use super::Stereo;
use crate::diagnostic::{Error, Result};

/// All but the null back end, which would pretend that there is a device.
const BACKENDS: [Backend; 10] = [
    Backend::Wasapi,
    Backend::DSound,
    Backend::WinMm,
    Backend::CoreAudio,
    Backend::Sndio,
    Backend::Audio4,
    Backend::Oss,
    Backend::PulseAudio,
    Backend::Alsa,
    Backend::Jack,
];

/// It runs until it is dropped.
pub struct Device(device::Device<f32>);

impl Device {
    /// Calls `fill` on the device's thread for the samples to play next.
    pub fn speaker(mut fill: impl FnMut(&mut [Stereo]) + Send + 'static) -> Option<Self> {
        let mut builder = DeviceBuilder::playback().f32();
        builder
            .context(&context()?)
            .playback_channels(2)
            .sample_rate(SampleRate::Sr44100);
        Self::start(
            builder
                .with_callback(move |_, samples| fill(samples.as_chunks_mut().0))
                .ok()?,
        )
    }

    /// Calls `take` on the device's thread with the mono samples that it has heard. With no `input`, it is the default.
    pub fn microphone(input: Option<&AudioInput>, mut take: impl FnMut(&[f32]) + Send + 'static) -> Option<Self> {
        if let Some(output) = input.filter(|input| input.is_output) {
            let mut builder = DeviceBuilder::loopback().f32();
            builder.context(&context()?).capture_device_id(&output.id);
            builder.capture_channels(1).sample_rate(SampleRate::Sr44100);
            return Self::start(builder.with_callback(move |_, samples| take(samples)).ok()?);
        }
        let mut builder = DeviceBuilder::capture().f32();
        builder
            .context(&context()?)
            .capture_channels(1)
            .sample_rate(SampleRate::Sr44100);
        if let Some(input) = input {
            builder.capture_device_id(&input.id);
        }
        Self::start(builder.with_callback(move |_, samples| take(samples)).ok()?)
    }

    fn start(mut device: device::Device<f32>) -> Option<Self> {
        device.device_start().ok().map(|()| Self(device))
    }

    pub fn speaker_name(&self) -> Option<String> {
        self.0.get_name(DeviceType::Playback).ok()
    }
}

pub struct AudioInput {
    pub name: String,
    id: DeviceId,
    is_output: bool,
}

impl AudioInput {
    /// PulseAudio and PipeWire list what an output plays as an input, "Monitor of ...". Windows lets it be heard too.
    pub fn all() -> Vec<Self> {
        let Some(context) = context() else { return Vec::new() };
        let Ok(devices) = context.get_devices() else {
            return Vec::new();
        };
        let outputs = devices.playback().filter(|_| context.is_loopback_supported());
        let inputs = devices.capture().chain(outputs).map(|(kind, device)| {
            let is_output = matches!(kind, DeviceType::Playback);
            let name = format!("{}{}", if is_output { "Monitor of " } else { "" }, device.device_name());
            Self {
                name,
                id: device.device_id(),
                is_output,
            }
        });
        inputs.collect()
    }

    /// The one with the shortest name that contains `part`, since a monitor's name contains another's.
    pub fn find_by_name(part: &str) -> Result<Self> {
        let inputs = Self::all();
        let names: Vec<_> = inputs.iter().map(|input| format!("\"{}\"", input.name)).collect();
        let fitting = inputs
            .into_iter()
            .filter(|input| input.name.to_lowercase().contains(&part.to_lowercase()));
        fitting.min_by_key(|input| input.name.len()).ok_or_else(|| {
            let others = if names.is_empty() {
                "none".into()
            } else {
                names.join(", ")
            };
            Error::new(format!("no sound input is named like \"{part}\"; there are {others}"))
        })
    }
}

fn context() -> Option<Context> {
    ContextBuilder::new().preferred_backends(BACKENDS).build().ok()
}
