import unittest

import src


class Project(unittest.TestCase):
    def test_src_is_a_package(self):
        self.assertEqual(src.__package__, "src")
