import unittest

from redactor import redact


class RedactTest(unittest.TestCase):
    def test_keeps_the_last_four_digits(self):
        self.assertEqual(redact("paid with 0000 1111 2222 3333"), "paid with ****-3333")

    def test_leaves_short_numbers(self):
        self.assertEqual(redact("order 123456"), "order 123456")
