"""A run writes the events that TensorBoard is known to read. fixtures/peers.py recorded the files and its readings."""

import json
import unittest
from pathlib import Path

from event_files import read_files, scalars_of
from runs import RunTest, resume

FIXTURES = Path(__file__).parents[1] / "fixtures" / "peers" / "tensorboard"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


def lasting_bytes(folder):
    """Each file's records, less what differs between runs: the time in bytes 1 to 8, and a scalar's last 4 bytes."""
    return [
        [record[:1] + record[9 : None if index < 2 else -4] for index, record in enumerate(records)]
        for records in read_files(folder)
    ]


class TensorBoard(RunTest):
    def assert_read_as_recorded(self, folder, stage, last_step):
        recorded = scalars_of(read_files(FIXTURES / stage)[-1])
        self.assertEqual([step for step, _ in recorded["validation/bleu"]], list(range(20, last_step + 1, 20)))
        for reader, theirs in EXPECTED[stage].items():
            self.assertEqual({tag: list(map(tuple, points)) for tag, points in theirs.items()}, recorded, reader)
        self.assertEqual(lasting_bytes(folder), lasting_bytes(FIXTURES / stage))
        self.assert_scalars_are_the_log(scalars_of(read_files(folder)[-1]), folder)

    def test_steps_that_a_kill_undid_are_forgotten(self):
        self.assertEqual(set(EXPECTED["resumed"]), {"opened now", "left open"})
        folder = self.overtaken()
        self.assert_read_as_recorded(folder, "killed", 200)
        resume(folder, 160)
        self.assert_read_as_recorded(folder, "resumed", 160)


if __name__ == "__main__":
    unittest.main()
