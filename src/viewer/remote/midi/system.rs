//! Reads the MIDI ports of macOS and Windows, through midir.

use std::collections::BTreeMap;

use midir::{Ignore, MidiInput, MidiInputConnection, MidiInputPort};

use super::backend::{Backend, Sink};
use super::connections::{self, PortKey};

/// The name under which the system lists this program as a MIDI client.
const CLIENT_NAME: &str = "halfshade";

/// The back end for CoreMIDI on macOS and WinMM on Windows.
pub struct SystemPorts {
    /// The client that lists the ports. It is kept, because macOS updates the list only while a client exists.
    lister: Option<MidiInput>,
    connections: BTreeMap<PortKey, MidiInputConnection<()>>,
    sink: Sink,
}

impl SystemPorts {
    pub fn new(sink: Sink) -> Self {
        Self {
            lister: MidiInput::new(CLIENT_NAME).ok(),
            connections: BTreeMap::new(),
            sink,
        }
    }
}

impl Backend for SystemPorts {
    fn scan(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let Some(lister) = &self.lister else {
            return Vec::new();
        };
        let mut wanted_ports = BTreeMap::new();
        for port in lister.ports() {
            if let Ok(name) = lister.port_name(&port)
                && is_wanted(&name)
            {
                wanted_ports.insert(PortKey { id: port.id(), name }, port);
            }
        }
        connections::update(&mut self.connections, &wanted_ports, |port| {
            connect(port, self.sink.clone())
        });
        self.connections.keys().map(|key| key.name.clone()).collect()
    }
}

/// Opens `port`, and passes its messages to `sink`. Returns `None` if it cannot be opened, for example because another
/// program has it.
fn connect(port: &MidiInputPort, sink: Sink) -> Option<MidiInputConnection<()>> {
    let mut input = MidiInput::new(CLIENT_NAME).ok()?;
    input.ignore(Ignore::SysexAndActiveSense);
    let on_message = move |_timestamp: u64, bytes: &[u8], _: &mut ()| sink.send(bytes);
    input.connect(port, "in", on_message, ()).ok()
}
