//! Reads Linux's raw MIDI devices, which are files that deliver the bytes as they come over the cable.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use super::backend::{Backend, Sink};

/// The back end for the devices `/dev/snd/midi*`, and for a device or a pipe that the user names by its path.
pub struct RawDevices {
    /// The user's port name, taken as a path. It is used only if a character device or a FIFO is there.
    custom_path: PathBuf,
    readers: BTreeMap<PathBuf, DeviceReader>,
    sink: Sink,
}

impl RawDevices {
    pub fn new(port_name: &str, sink: Sink) -> Self {
        Self {
            custom_path: port_name.into(),
            readers: BTreeMap::new(),
            sink,
        }
    }

    /// Returns the paths of the devices to listen to, each with its name for the user.
    fn wanted_devices(&self, is_wanted: &dyn Fn(&str) -> bool) -> BTreeMap<PathBuf, String> {
        let mut devices = BTreeMap::new();
        if let Ok(entries) = fs::read_dir("/dev/snd") {
            for entry in entries.flatten() {
                let path = entry.path();
                if let Some(name) = device_name(&path)
                    && is_wanted(&name)
                {
                    devices.insert(path, name);
                }
            }
        }
        if let Ok(metadata) = self.custom_path.metadata()
            && (metadata.file_type().is_char_device() || metadata.file_type().is_fifo())
        {
            devices.insert(self.custom_path.clone(), self.custom_path.display().to_string());
        }
        devices
    }
}

impl Backend for RawDevices {
    fn scan(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        self.readers.retain(|_, reader| !reader.thread.is_finished());
        let mut connected = Vec::new();
        for (path, name) in self.wanted_devices(is_wanted) {
            let reader = self
                .readers
                .entry(path.clone())
                .or_insert_with(|| DeviceReader::start(path, self.sink.clone()));
            if reader.is_open.load(Ordering::Relaxed) {
                connected.push(name);
            }
        }
        connected
    }
}

/// A thread that reads one device. It ends if the device cannot be opened, or when the device is unplugged.
struct DeviceReader {
    thread: JoinHandle<()>,
    /// The thread sets this once it has opened the device.
    is_open: Arc<AtomicBool>,
}

impl DeviceReader {
    fn start(path: PathBuf, sink: Sink) -> Self {
        let is_open = Arc::new(AtomicBool::new(false));
        let thread_is_open = Arc::clone(&is_open);
        let read_device = move || {
            // Opening blocks for as long as another program has the device.
            let Ok(file) = File::open(path) else {
                return;
            };
            thread_is_open.store(true, Ordering::Relaxed);
            let mut framer = Framer::default();
            for byte in BufReader::new(file).bytes().map_while(Result::ok) {
                framer.add(byte, |message| sink.send(message));
            }
        };
        let thread = thread::Builder::new()
            .name("midi device".into())
            .spawn(read_device)
            .expect("failed to spawn thread");
        Self { thread, is_open }
    }
}

/// Returns ALSA's name for the device at `path`, or `None` if the file is not a MIDI device such as `midiC1D0`.
fn device_name(path: &Path) -> Option<String> {
    let file_name = path.file_name()?.to_str()?;
    let (card, device) = file_name.strip_prefix("midiC")?.split_once('D')?;
    let description = fs::read_to_string(format!("/proc/asound/card{card}/midi{device}")).unwrap_or_default();
    let name = description.lines().next().unwrap_or(file_name);
    Some(name.to_owned())
}

/// Splits a MIDI byte stream into messages.
///
/// It handles running status, where a repeated status byte is left out, and real-time messages, which may arrive in the
/// middle of another message. Apart from those, it passes on only the three-byte messages that the viewer uses.
#[derive(Default)]
struct Framer {
    /// The last status byte, and the data bytes of the unfinished message.
    message: Vec<u8>,
}

impl Framer {
    /// Takes the next byte of the stream, and calls `send` if the byte completes a message.
    fn add(&mut self, byte: u8, mut send: impl FnMut(&[u8])) {
        let is_real_time = byte >= 0xf8;
        if is_real_time {
            send(&[byte]);
            return;
        }
        let is_status = byte >= 0x80;
        if is_status {
            self.message.clear();
            self.message.push(byte);
            return;
        }
        // These are Note Off, Note On, Key Pressure and Control Change on any channel, and Song Position.
        let has_two_data_bytes = matches!(self.message.first(), Some(0x80..=0xbf | 0xf2));
        if !has_two_data_bytes {
            return;
        }
        self.message.push(byte);
        if self.message.len() == 3 {
            send(&self.message);
            // The status byte stays, because the next message may leave it out.
            self.message.truncate(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_status_the_clock_and_system_exclusive_are_told_apart() {
        let mut framer = Framer::default();
        let mut messages = Vec::new();
        for byte in [
            5, 6, 0xb0, 1, 0xf8, 2, 3, 4, 0xf0, 7, 8, 9, 0xf7, 0xc0, 1, 2, 0x91, 60, 0,
        ] {
            framer.add(byte, |message| messages.push(message.to_vec()));
        }
        assert_eq!(
            messages,
            [vec![0xf8], vec![0xb0, 1, 2], vec![0xb0, 3, 4], vec![0x91, 60, 0]]
        );
    }
}
