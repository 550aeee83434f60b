import pytest

from sexpr.search.jit import Steps, Struct, coroutine


class Walk(Struct):
    resume_at: int
    n: int
    halvings: int


@coroutine
def halve(walk: Walk) -> Steps[int]:
    walk.halvings = 0
    while walk.n % 2 == 0:
        walk.n //= 2
        walk.halvings += 1
        yield
    return walk.halvings


@coroutine
def collatz(walk: Walk) -> Steps[None]:
    while walk.n != 1:
        if walk.n % 2:
            walk.n = 3 * walk.n + 1
            yield
        else:
            halvings = yield from halve(walk)
            if halvings > 3:
                break
            continue
        walk.halvings = -1
    walk.n = 0


def test_a_coroutine_goes_on_from_a_copy_of_its_struct():
    walk, seen = Walk(n=6), []
    while walk.n:
        collatz(walk)
        seen.append(walk.n)
        walk = Walk(n=walk.n, halvings=walk.halvings, resume_at=walk.resume_at)
    assert seen == [3, 10, 5, 16, 8, 4, 2, 1, 0]
    assert (walk.resume_at, walk.halvings) == (0, 4)


def forgetful(walk: Walk) -> Steps[None]:
    walk.n += 1
    before = walk.n
    yield
    walk.n = before


def pauses_in_a_for(walk: Walk) -> Steps[None]:
    for _ in range(walk.n):
        yield


@pytest.mark.parametrize(
    ("function", "message"), [(forgetful, "`before` is lost"), (pauses_in_a_for, "cannot pause")]
)
def test_what_a_pause_would_lose_is_refused(function, message):
    with pytest.raises(TypeError, match=message):
        coroutine(function)
