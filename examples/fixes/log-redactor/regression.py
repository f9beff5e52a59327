import unittest

from redactor import redact


class EveryNumberTest(unittest.TestCase):
    def test_masks_every_number_on_a_line(self):
        line = "0000-0000-0000-0001,0000000000000002,0000 0000 0000 0003"
        self.assertEqual(redact(line), "****-0001,****-0002,****-0003")


unittest.main()
