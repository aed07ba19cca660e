"""The events file, taken apart without TensorBoard."""

import struct
import time
import unittest

from runs import RunTest, resume


def crc32c(content):
    crc = 0xFFFFFFFF
    for byte in content:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    return crc ^ 0xFFFFFFFF


def varint(content, at):
    value = shift = 0
    while content[at] & 0x80:
        value |= (content[at] & 0x7F) << shift
        shift, at = shift + 7, at + 1
    return value | content[at] << shift, at + 1


def fields(message):
    """A protocol buffer, by field number."""
    found, at = {}, 0
    while at < len(message):
        number, kind = divmod(message[at], 8)
        if kind in (1, 5):
            layout = "<d" if kind == 1 else "<f"
            found[number], at = struct.unpack_from(layout, message, at + 1)[0], at + 1 + struct.calcsize(layout)
            continue
        found[number], at = varint(message, at + 1)
        if kind == 2:
            found[number], at = message[at : at + found[number]], at + found[number]
    return found


class Events(RunTest):
    def take_checked(self, file, size):
        content = file.read(size)
        crc = crc32c(content)
        self.assertEqual(file.read(4), struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32))
        return content

    def read(self, folder):
        *earlier, path = sorted(folder.glob("events.out.tfevents.*.clseq"))
        self.assertFalse(any(file.stat().st_size for file in earlier))
        events, scalars = [], {}
        with path.open("rb") as file:
            while file.peek(1):
                events.append(fields(self.take_checked(file, *struct.unpack("<Q", self.take_checked(file, 8)))))
        self.assertEqual(events[0][3], b"brain.Event:2")
        self.assertEqual((events[1][2], fields(events[1][7])), (0, {1: 1}))
        times = [event[1] for event in events]
        self.assertEqual(times, sorted(times))
        self.assertAlmostEqual(times[0], time.time(), delta=600)
        for event in events[2:]:
            value = fields(fields(event[5])[1])
            scalars.setdefault(value[1].decode(), []).append((event[2], value[2]))
        return scalars

    def test_the_checksum_of_this_test(self):
        self.assertEqual(crc32c(b"123456789"), 0xE3069283)

    def test_a_new_run(self):
        folder = self.start(140)
        self.assert_scalars_are_the_log(self.read(folder), folder)

    def test_a_resumed_run_replaces_its_own_events_alone(self):
        folder = self.overtaken()
        foreign = folder / "events.out.tfevents.1.notebook"
        foreign.write_text("kept")
        resume(folder, 160)
        self.assert_scalars_are_the_log(self.read(folder), folder)
        self.assertEqual((len(list(folder.glob("events.*.clseq"))), foreign.read_text()), (3, "kept"))


if __name__ == "__main__":
    unittest.main()
