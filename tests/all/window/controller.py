"""Plays a MIDI controller on a JACK server: each line of standard input is a message, in hex."""

import queue
import sys

import jack

client = jack.Client(sys.argv[1], no_start_server=True)
port = client.midi_outports.register("out")
messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()


def process(_frames: int) -> None:
    port.clear_buffer()
    while not messages.empty():
        port.write_midi_event(0, messages.get())


client.set_process_callback(process)
with client:
    for line in sys.stdin:
        messages.put(bytes.fromhex(line))
