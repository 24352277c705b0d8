//! Linux's MIDI devices, which are files that give the bytes of the cable.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Backend, Sink};

pub struct Devices {
    /// What the user has named, in case that is a path.
    named: PathBuf,
    /// Whether each is open. Its thread has the other clone, until the device is gone.
    readers: BTreeMap<PathBuf, Arc<AtomicBool>>,
    sink: Sink,
}

impl Devices {
    pub fn new(wanted: &str, sink: Sink) -> Self {
        Self {
            named: wanted.into(),
            readers: BTreeMap::new(),
            sink,
        }
    }

    fn read(path: PathBuf, sink: Sink) -> Arc<AtomicBool> {
        let is_open = Arc::new(AtomicBool::new(false));
        let own = Arc::clone(&is_open);
        std::thread::spawn(move || {
            // It waits here while another program has the device.
            let Ok(file) = File::open(path) else { return };
            own.store(true, Ordering::Relaxed);
            let mut framer = Framer::default();
            for byte in BufReader::new(file).bytes().map_while(Result::ok) {
                framer.add(byte, |message| sink.send(message));
            }
        });
        is_open
    }
}

impl Backend for Devices {
    fn scan(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        self.readers.retain(|_, is_open| Arc::strong_count(is_open) > 1);
        let paths = std::fs::read_dir("/dev/snd")
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut devices: BTreeMap<_, _> = paths
            .filter_map(|path| name_of(&path).filter(|name| is_wanted(name)).map(|name| (path, name)))
            .collect();
        if self
            .named
            .metadata()
            .is_ok_and(|about| about.file_type().is_char_device() || about.file_type().is_fifo())
        {
            devices.insert(self.named.clone(), self.named.display().to_string());
        }
        devices.retain(|path, _| {
            let is_open = self
                .readers
                .entry(path.clone())
                .or_insert_with(|| Self::read(path.clone(), self.sink.clone()));
            is_open.load(Ordering::Relaxed)
        });
        devices.into_values().collect()
    }
}

/// None unless the file is like `midiC1D0`.
fn name_of(path: &Path) -> Option<String> {
    let file = path.file_name()?.to_str()?;
    let (card, device) = file.strip_prefix("midiC")?.split_once('D')?;
    let about = std::fs::read_to_string(format!("/proc/asound/card{card}/midi{device}")).unwrap_or_default();
    Some(about.lines().next().unwrap_or(file).to_owned())
}

/// Cuts bytes into messages. On a cable, a repeated status is left out, and the clock's bytes come between any others.
#[derive(Default)]
struct Framer(Vec<u8>);

impl Framer {
    fn add(&mut self, byte: u8, mut send: impl FnMut(&[u8])) {
        match byte {
            0xf8.. => send(&[byte]),
            0x80.. => self.0 = vec![byte],
            // Only messages of three bytes mean anything here.
            _ if matches!(self.0.first(), Some(0x80..=0xbf | 0xf2)) => self.0.push(byte),
            _ => {}
        }
        if self.0.len() == 3 {
            send(&self.0);
            self.0.truncate(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_status_the_clock_and_system_exclusive_are_told_apart() {
        let (mut framer, mut messages) = (Framer::default(), Vec::new());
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
