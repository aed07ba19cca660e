"""The events file, taken apart without TensorBoard."""

import time
import unittest

from event_files import crc32c, fields, read_files, scalars_of
from runs import RunTest, resume


class Events(RunTest):
    def read(self, folder):
        *earlier, records = read_files(folder)
        self.assertFalse(any(earlier))
        events = list(map(fields, records))
        self.assertEqual(events[0][3], b"brain.Event:2")
        self.assertEqual((events[1][2], fields(events[1][7])), (0, {1: 1}))
        times = [event[1] for event in events]
        self.assertEqual(times, sorted(times))
        self.assertAlmostEqual(times[0], time.time(), delta=600)
        return scalars_of(records)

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
