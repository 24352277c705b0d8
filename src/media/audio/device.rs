//! Opens the system's audio output and inputs. The audio library converts their sample rate and channels to ours.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::{Context, ContextBuilder, ContextOps};
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use maudio::device::device_id::DeviceId;
use maudio::device::device_type::DeviceType;
use maudio::device::{self, DeviceOps};

use super::Stereo;
use crate::diagnostic::{Error, Result};

/// The audio back ends to try. The null back end is left out, because it would pretend that there is a device.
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

/// An audio device that plays or captures until it is dropped.
pub struct Device(device::Device<f32>);

impl Device {
    /// Starts the default output device, or returns `None` if that fails. The device's thread calls `fill_buffer`
    /// whenever it needs more samples to play.
    pub fn open_output(mut fill_buffer: impl FnMut(&mut [Stereo]) + Send + 'static) -> Option<Self> {
        let mut builder = DeviceBuilder::playback().f32();
        builder
            .context(&create_context()?)
            .playback_channels(2)
            .sample_rate(SampleRate::Sr44100);
        let device = builder.with_callback(move |_, samples| fill_buffer(samples.as_chunks_mut().0));
        Self::start(device.ok()?)
    }

    /// Starts capturing from `input`, or from the default input if that is `None`. Returns `None` on failure. The
    /// device's thread calls `on_samples` with each buffer of mono samples.
    pub fn open_input(input: Option<&AudioInput>, mut on_samples: impl FnMut(&[f32]) + Send + 'static) -> Option<Self> {
        if let Some(input) = input
            && input.is_loopback
        {
            let mut builder = DeviceBuilder::loopback().f32();
            builder.context(&create_context()?).capture_device_id(&input.id);
            builder.capture_channels(1).sample_rate(SampleRate::Sr44100);
            return Self::start(builder.with_callback(move |_, samples| on_samples(samples)).ok()?);
        }
        let mut builder = DeviceBuilder::capture().f32();
        builder
            .context(&create_context()?)
            .capture_channels(1)
            .sample_rate(SampleRate::Sr44100);
        if let Some(input) = input {
            builder.capture_device_id(&input.id);
        }
        Self::start(builder.with_callback(move |_, samples| on_samples(samples)).ok()?)
    }

    fn start(mut device: device::Device<f32>) -> Option<Self> {
        device.device_start().ok()?;
        Some(Self(device))
    }

    /// Returns the system's name for this output device.
    pub fn output_name(&self) -> Option<String> {
        self.0.get_name(DeviceType::Playback).ok()
    }
}

/// A source of live audio that the user can choose by name.
pub struct AudioInput {
    pub name: String,
    id: DeviceId,
    /// Whether this is an output device, whose playback is captured.
    is_loopback: bool,
}

impl AudioInput {
    /// Lists the system's audio inputs. The list is empty if the audio system is unavailable.
    ///
    /// PulseAudio and PipeWire offer each output's playback as an input called "Monitor of ...". Windows offers it as
    /// loopback capture, so there the outputs are added under the same kind of name.
    pub fn all() -> Vec<Self> {
        let Some(context) = create_context() else {
            return Vec::new();
        };
        let Ok(devices) = context.get_devices() else {
            return Vec::new();
        };
        let mut inputs = Vec::new();
        for (device_type, device) in devices.capture().chain(devices.playback()) {
            let is_loopback = matches!(device_type, DeviceType::Playback);
            if is_loopback && !context.is_loopback_supported() {
                continue;
            }
            let prefix = if is_loopback { "Monitor of " } else { "" };
            inputs.push(Self {
                name: format!("{prefix}{}", device.device_name()),
                id: device.device_id(),
                is_loopback,
            });
        }
        inputs
    }

    /// Finds the audio input whose name contains `query`, ignoring case. The error lists all inputs.
    ///
    /// If several match, the shortest name wins, because a monitor's name contains the name of another device.
    pub fn find_by_name(query: &str) -> Result<Self> {
        let inputs = Self::all();
        let quoted_names: Vec<_> = inputs.iter().map(|input| format!("\"{}\"", input.name)).collect();
        let best_match = inputs
            .into_iter()
            .filter(|input| input.name.to_lowercase().contains(&query.to_lowercase()))
            .min_by_key(|input| input.name.len());
        if let Some(input) = best_match {
            return Ok(input);
        }

        let available = if quoted_names.is_empty() {
            "none".into()
        } else {
            quoted_names.join(", ")
        };
        Err(Error::new(format!(
            "no sound input is named like \"{query}\"; there are {available}"
        )))
    }
}

/// Connects to the first audio back end that works on this system.
fn create_context() -> Option<Context> {
    ContextBuilder::new().preferred_backends(BACKENDS).build().ok()
}
