//! Decides which of the system's MIDI ports to open and to close after a scan.
//!
//! Only macOS and Windows use this. It knows nothing of midir, so that its tests run everywhere.

use std::collections::BTreeMap;

/// Identifies a port from one scan to the next.
///
/// Both fields are needed. On Windows, midir's id is that of the device, which all ports of the device share, and two
/// identical devices can have ports of the same name. midir itself finds the port to open by this pair. A port's
/// position in the list is of no use, because it changes when another device is unplugged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PortKey {
    pub id: String,
    pub name: String,
}

/// Brings `connections` up to date with the `ports` that a scan has found.
///
/// A connection whose port is gone is dropped, and the others stay open. `connect` is called for each port that has no
/// connection. If it returns `None`, the port is tried again after the next scan.
pub fn update<Port, Connection>(
    connections: &mut BTreeMap<PortKey, Connection>,
    ports: &BTreeMap<PortKey, Port>,
    mut connect: impl FnMut(&Port) -> Option<Connection>,
) {
    connections.retain(|key, _| ports.contains_key(key));
    for (key, port) in ports {
        if !connections.contains_key(key)
            && let Some(connection) = connect(port)
        {
            connections.insert(key.clone(), connection);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A port as Windows lists it, and a label by which the test recognises it.
    #[derive(Clone, Copy)]
    struct FakePort {
        device_id: &'static str,
        name: &'static str,
        label: &'static str,
    }

    const KEYS: FakePort = FakePort {
        device_id: "usb#1",
        name: "Launchkey",
        label: "keys",
    };
    const PADS: FakePort = FakePort {
        name: "MIDIIN2 (Launchkey)",
        label: "pads",
        ..KEYS
    };
    const TWIN_KEYS: FakePort = FakePort {
        device_id: "usb#2",
        label: "twin keys",
        ..KEYS
    };

    /// Runs one scan in which every port but `busy` can be opened, and returns the labels of those that it opened.
    fn scan(connections: &mut BTreeMap<PortKey, &'static str>, found: &[FakePort], busy: &str) -> Vec<&'static str> {
        let mut ports = BTreeMap::new();
        for port in found {
            let key = PortKey {
                id: port.device_id.into(),
                name: port.name.into(),
            };
            ports.insert(key, port.label);
        }
        let mut opened = Vec::new();
        update(connections, &ports, |&label| {
            if label == busy {
                return None;
            }
            opened.push(label);
            Some(label)
        });
        opened
    }

    #[test]
    fn every_port_of_a_device_opens_and_so_does_an_identical_device() {
        let opened = scan(&mut BTreeMap::new(), &[KEYS, PADS, TWIN_KEYS], "");
        assert_eq!(opened, ["keys", "pads", "twin keys"]);
    }

    #[test]
    fn a_rescan_keeps_open_ports_closes_unplugged_ones_and_retries_busy_ones() {
        let mut connections = BTreeMap::new();
        assert_eq!(
            scan(&mut connections, &[KEYS, PADS, TWIN_KEYS], "pads"),
            ["keys", "twin keys"]
        );
        assert_eq!(scan(&mut connections, &[TWIN_KEYS, KEYS, PADS], ""), ["pads"]);

        assert!(scan(&mut connections, &[TWIN_KEYS], "").is_empty());
        assert_eq!(connections.values().collect::<Vec<_>>(), [&"twin keys"]);
        assert_eq!(scan(&mut connections, &[TWIN_KEYS, KEYS, PADS], ""), ["keys", "pads"]);
    }
}
