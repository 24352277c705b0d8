//! Opens the system's default speaker and microphone. The system converts their rate and channels to ours.

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::{Context, ContextBuilder};
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};
use maudio::device::device_type::DeviceType;
use maudio::device::{self, DeviceOps};

use super::Stereo;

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
        builder.context(&context()?).playback_channels(2).sample_rate(SampleRate::Sr44100);
        Self::start(builder.with_callback(move |_, samples| fill(samples.as_chunks_mut().0)).ok()?)
    }

    /// Calls `take` on the device's thread with the mono samples that it has heard.
    pub fn microphone(mut take: impl FnMut(&[f32]) + Send + 'static) -> Option<Self> {
        let mut builder = DeviceBuilder::capture().f32();
        builder.context(&context()?).capture_channels(1).sample_rate(SampleRate::Sr44100);
        Self::start(builder.with_callback(move |_, samples| take(samples)).ok()?)
    }

    fn start(mut device: device::Device<f32>) -> Option<Self> {
        device.device_start().ok().map(|()| Self(device))
    }

    pub fn speaker_name(&self) -> Option<String> {
        self.0.get_name(DeviceType::Playback).ok()
    }
}

fn context() -> Option<Context> {
    ContextBuilder::new().preferred_backends(BACKENDS).build().ok()
}
