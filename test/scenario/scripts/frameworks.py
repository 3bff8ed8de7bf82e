import io, math, sys, unittest, warnings
from unittest import mock
import pytest

def show(probe):
    try:
        print(repr(probe()))
    except Exception as error:
        print(type(error).__name__, error)

def setUpModule():
    print("module")

class Sample(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.addClassCleanup(print, "class cleanup")
    def setUp(self):
        self.addCleanup(print, "cleanup of", self.id())
    def test_passes(self):
        self.assertAlmostEqual(0.1 + 0.2, 0.3)
        self.assertCountEqual("ab", "ba")
        self.assertRaises(KeyError, {}.pop, 1)
        with self.assertRaisesRegex(ValueError, "inv.lid") as caught, self.assertWarns(UserWarning):
            int("x")
        print(caught.exception)
    def test_fails_twice(self):
        for number in range(3):
            with self.subTest(number=number):
                self.assertEqual(number, 1, "why")
    def test_errs(self):
        1 / 0
    @unittest.skipIf(True, "no")
    def test_skipped(self):
        print("never")
    @unittest.expectedFailure
    def test_doomed(self):
        self.fail()

result = unittest.TextTestRunner(stream=io.StringIO()).run(unittest.defaultTestLoader.loadTestsFromTestCase(Sample))
show(lambda: (result, result.wasSuccessful(), [(str(test), text.splitlines()[-1]) for test, text in result.failures + result.errors], result.skipped, len(result.expectedFailures)))
case = unittest.TestCase()
show(lambda: case.assertIn(1, [2]))
show(lambda: case.assertAlmostEqual(1.0, 1.5, delta=0.1))
show(lambda: case.assertRaises(KeyError, int))
show(lambda: case.assertRaisesRegex(ValueError, "zzz", int, "x"))
show(lambda: case.assertIsInstance(1, str))
show(lambda: case.assertWarns(UserWarning, int))
show(lambda: case.assertWarnsRegex(UserWarning, "a", warnings.warn, "cat"))
callback = mock.Mock(side_effect=[1, KeyError("k")])
show(lambda: (callback(1, key=2), callback.call_args, callback.call_args.kwargs, callback.call_count, callback.assert_called_once_with(1, key=mock.ANY)))
show(lambda: callback())
show(lambda: (callback.call_args_list == [mock.call(1, key=2), mock.call()], callback.child.method(3) is callback.child.method.return_value))
show(lambda: len(callback))
magic = mock.MagicMock(**{"size.return_value": 4})
magic.__len__.return_value = 2
magic.__iter__.return_value = [1, 2]
magic.__getitem__ = lambda self, key: key * 2
show(lambda: (len(magic), list(magic), magic[4], int(magic), magic.size(), bool(mock.MagicMock()), isinstance(mock.Mock(spec=int), int)))
show(lambda: mock.Mock(spec=["a"]).b)

@mock.patch("math.pi", 3)
@mock.patch.object(math, "floor", return_value=9)
def patched(floor):
    return math.pi, math.floor(1.5), floor.called

show(lambda: (patched(), math.pi, math.floor(1.5)))
with pytest.raises(ValueError, match="inv.lid") as info:
    int("x")
show(lambda: (info.type, info.value, pytest.raises(KeyError, {}.pop, 1).typename))
try:
    with pytest.raises(KeyError):
        pass
except pytest.fail.Exception as failure:
    print("DID NOT RAISE" in str(failure))
with pytest.warns(UserWarning, match="a") as record:
    warnings.warn("cat")
show(lambda: (len(record), 0.1 + 0.2 == pytest.approx(0.3), [1.0, 2.1] == pytest.approx([1, 2]), 1.05 == pytest.approx(1, abs=0.1), {"a": 1e-13} == pytest.approx({"a": 0})))
show(lambda: (callback.mock_calls, callback.method_calls == [mock.call.child.method(3)], info.exconly()))
