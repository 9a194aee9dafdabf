"""Lies beside the script of each test."""


def same(got, wanted):
    assert repr(got) == repr(wanted), f"{got!r}, wanted {wanted!r}"


def raises(kind, words, function, /, *args, **more):
    try:
        function(*args, **more)
    except kind as error:
        assert words in str(error), f"{error!r} lacks {words!r}"
        return error
    raise AssertionError(f"no {kind.__name__}")
