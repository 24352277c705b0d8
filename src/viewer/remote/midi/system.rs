//! The MIDI ports of macOS and Windows.

use std::collections::BTreeMap;

use midir::{Ignore, MidiInput, MidiInputConnection, MidiInputPort};

use super::{Backend, Sink};

const CLIENT: &str = "halfshade";

pub struct System {
    /// It lists the ports. On a Mac, the list follows what is plugged in only while a client lives.
    lister: Option<MidiInput>,
    /// By the port's id.
    connections: BTreeMap<String, MidiInputConnection<()>>,
    sink: Sink,
}

impl System {
    pub fn new(sink: Sink) -> Self {
        Self {
            lister: MidiInput::new(CLIENT).ok(),
            connections: BTreeMap::new(),
            sink,
        }
    }

    fn connect(&self, port: &MidiInputPort) -> Option<MidiInputConnection<()>> {
        let (mut input, sink) = (MidiInput::new(CLIENT).ok()?, self.sink.clone());
        input.ignore(Ignore::SysexAndActiveSense);
        input.connect(port, "in", move |_, bytes, ()| sink.send(bytes), ()).ok()
    }
}

impl Backend for System {
    fn scan(&mut self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let Some(lister) = &self.lister else { return Vec::new() };
        let named = lister
            .ports()
            .into_iter()
            .filter_map(|port| Some((lister.port_name(&port).ok()?, port)));
        let ports: Vec<_> = named.filter(|(name, _)| is_wanted(name)).collect();
        self.connections
            .retain(|id, _| ports.iter().any(|(_, port)| port.id() == *id));
        for (_, port) in &ports {
            if !self.connections.contains_key(&port.id())
                && let Some(connection) = self.connect(port)
            {
                self.connections.insert(port.id(), connection);
            }
        }
        ports
            .into_iter()
            .filter(|(_, port)| self.connections.contains_key(&port.id()))
            .map(|(name, _)| name)
            .collect()
    }
}
