"""The events, through TensorBoard's own reader."""

import sys
import unittest

from runs import RunTest, resume

try:
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
except ImportError:
    print("skipped: pip install tensorboard")
    sys.exit(77)


def scalars_of(reader):
    reader.Reload()
    return {tag: [(event.step, event.value) for event in reader.Scalars(tag)] for tag in reader.Tags()["scalars"]}


class TensorBoard(RunTest):
    def test_steps_that_a_kill_undid_are_forgotten(self):
        folder = self.overtaken()
        watching = EventAccumulator(str(folder))
        self.assert_scalars_are_the_log(scalars_of(watching), folder)
        self.assertEqual(watching.Scalars("validation/bleu")[-1].step, 200)
        resume(folder, 160)
        for reader in (watching, EventAccumulator(str(folder))):
            self.assert_scalars_are_the_log(scalars_of(reader), folder)
            self.assertEqual([event.step for event in reader.Scalars("validation/bleu")], list(range(20, 161, 20)))


if __name__ == "__main__":
    unittest.main()
