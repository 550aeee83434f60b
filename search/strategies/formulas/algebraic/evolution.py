"""Evolution of formulas in normal form, guided by banks of terms.

    repeat:
        parent ← the winner of a tournament among the records, or in the present climb
        either: choose a site in the parent, and scan a bank for the terms that best fit there
        or: edit the parent at random
        tune each child's coefficients, and often its exponents; then snap them to round numbers
        keep it if it has the shortest description of its size

The records are the best formulas of all. A long formula can fit well and hide a short one that is
exact, so most of the time goes to brief climbs from a power law, in which length counts for more.
"""

from __future__ import annotations

import math

from ....jit import Struct, kernel
from ....jit.intrinsics import bits_of
from ....numeric.random import Random, below, uniform
from ....trees.fingerprints import Fingerprint, FingerprintTable, insert
from .bank import Bank
from .breeding import Breeder, choose_error, develop, mutate, open_and_scan, use_term
from .elites import Elites, cost_to_beat, empty, offer, select, take
from .forms import LEAF, NONE, SITE, TERM, add_node, arrange, begin, marked
from .judging import judge
from .lengths import IMPOSSIBLE, misfit_of, mixed
from .loosening import ALL_EXPONENTS, AS_THEY_ARE, NEAR_THE_EDIT, NO_EXPONENTS
from .tuning import MOST_PARAMETERS, Tuner

_SCANS, _DENSE_CHILDREN = 0.6, 0.6
"""The share of parents that are scanned, and of children whose exponents are tuned."""
_BANK_SHARES = (0.6, 0.92)
"""The share of scans that take the small bank, and that take it or the medium one."""
_PICKS_TRIED, _CONTESTANTS = 2, 4
_SLACK = 1.5
"""A child is given up if its error cannot come within this factor of its parent's."""
_RECORDS_SHARE, _PATIENCE = 0.25, 200
"""The share of the work that goes to the records, and the idle children that end a climb."""
_GREATEST_PARSIMONY, _USUAL_ROWS = 30.0, 500
_CONSTANT, _POWER_LAW, _LINE = 1, 2, 3
"""The first three climbs only make these."""
_CHILD_WORK = 3_000


class Evolution(Struct):
    breeder: Breeder
    records: Elites
    climb: Elites
    largest: int
    small: Bank
    medium: Bank
    large: Bank
    banks: int
    """How many of the banks are in use."""
    bank: int
    """Which of them was scanned last."""
    tried: FingerprintTable
    next_pick: int
    picks_left: int
    is_given: bool
    """Whether the breeder's child has come from outside, and is to be the next."""
    is_climbing: bool
    wants_refining: bool
    climbs: int
    idle_children: int
    work: int
    work_on_records: int

    def __init__(self, tuner: Tuner, largest: int) -> None:
        super().__init__(
            breeder=Breeder(tuner),
            records=Elites(),
            climb=Elites(),
            largest=largest,
            tried=FingerprintTable(1 << 15),
        )


@kernel
def breed(evolution: Evolution, rng: Random) -> bool:
    """Make one child, and tell whether it has been judged and is worth offering."""
    tuner = evolution.breeder.tuner
    tuner.passes, tuner.evaluator.work = 1, _CHILD_WORK
    is_worthy = _make_child(evolution, rng)
    evolution.is_given = False
    evolution.idle_children += evolution.is_climbing
    evolution.work += tuner.evaluator.work
    evolution.work_on_records += 0 if evolution.is_climbing else tuner.evaluator.work
    return is_worthy


@kernel
def keep_child(evolution: Evolution) -> float:
    """Offer the judged child, and give how many nats shorter it is than the best record."""
    child, climb = evolution.breeder.child, evolution.climb
    gain = offer(evolution.records, child)
    evolution.wants_refining |= gain > 1.0
    if evolution.is_climbing and offer(climb, child) > 2.0 * climb.parsimony:
        evolution.idle_children = 0
    return gain


@kernel
def forget(evolution: Evolution) -> None:
    """Begin again, as on other rows."""
    empty(evolution.records, 1.0)
    empty(evolution.climb, 1.0)
    evolution.climbs = evolution.picks_left = evolution.banks = 0
    evolution.wants_refining = False


@kernel
def _make_child(evolution: Evolution, rng: Random) -> bool:
    breeder, goal, reach = evolution.breeder, math.inf, NO_EXPONENTS
    if evolution.is_given or (evolution.wants_refining and evolution.picks_left == 0):
        if not evolution.is_given:
            take(breeder.child, evolution.records, evolution.records.best)
        reach = AS_THEY_ARE if evolution.is_given else NO_EXPONENTS
        evolution.picks_left, evolution.wants_refining = 0, False
        breeder.by_ratio, breeder.parsimony = False, 1.0
    elif evolution.picks_left == 0 and _plan(evolution, rng):
        reach = _start(evolution, rng)
    else:
        if evolution.picks_left == 0:
            _choose_parent(evolution, rng)
        if evolution.picks_left == 0:
            mutate(breeder, rng)
        elif not _use_pick(evolution):
            return False
        goal = _SLACK * breeder.parent.error + breeder.tuner.rows.floor
        if uniform(rng) < _DENSE_CHILDREN:
            reach = NEAR_THE_EDIT if below(rng, 4) else ALL_EXPONENTS
    if not (develop(breeder, reach, goal, rng) and _may_win(evolution)):
        return False
    judge(breeder.tuner, breeder.child)
    return breeder.child.misfit < math.inf


@kernel
def _may_win(evolution: Evolution) -> bool:
    """Whether the child can be written, and would be kept if its constants took no length."""
    child, rows, climb = evolution.breeder.child, evolution.breeder.tuner.rows, evolution.climb
    misfit, length = misfit_of(child.error + rows.floor, rows.count, 0), child.nodes[0].length
    if child.size > evolution.largest or length >= IMPOSSIBLE:
        return False
    if evolution.is_given or misfit + length < cost_to_beat(evolution.records, child.size):
        return True
    cost = misfit + climb.parsimony * length
    return evolution.is_climbing and cost < cost_to_beat(climb, child.size)


@kernel
def _plan(evolution: Evolution, rng: Random) -> bool:
    """Choose between the records and the climb. True if a climb is to begin."""
    climb, is_opening = evolution.climb, evolution.climbs < _LINE or evolution.records.best == NONE
    is_due = evolution.work_on_records > _RECORDS_SHARE * evolution.work
    is_spent = is_opening or climb.best == NONE or evolution.idle_children > _PATIENCE
    evolution.is_climbing = is_opening or is_due
    if evolution.is_climbing and is_spent:
        evolution.climbs, evolution.idle_children = evolution.climbs + 1, 0
        rows = evolution.breeder.tuner.rows.count / _USUAL_ROWS
        empty(climb, max(1.0, rows * _GREATEST_PARSIMONY ** uniform(rng)))
    evolution.breeder.parsimony = climb.parsimony if evolution.is_climbing else 1.0
    return evolution.is_climbing and is_spent


@kernel
def _start(evolution: Evolution, rng: Random) -> int:
    """Make the child a constant, a power law or a line, and give the exponents to loosen."""
    breeder, child = evolution.breeder, evolution.breeder.child
    unit, leaves = breeder.tuner.rows.unit, breeder.tuner.operators.leaf_count
    way = evolution.climbs if evolution.climbs <= _LINE else 1 + below(rng, 8)
    begin(child)
    add_node(child, TERM, 0, unit)
    for leaf in range(min(leaves, MOST_PARAMETERS - 2) if way == _LINE else 0):
        child.nodes[add_node(child, LEAF, add_node(child, TERM, 0, 1e-3 * unit), 1.0)].symbol = leaf
    arrange(child)
    choose_error(breeder, child, 0.0 if way == _CONSTANT else 0.8, rng)
    return NO_EXPONENTS if way in (_CONSTANT, _LINE) else ALL_EXPONENTS


@kernel
def _bank(evolution: Evolution) -> Bank:
    if evolution.bank == 0:
        return evolution.small
    return evolution.medium if evolution.bank == 1 else evolution.large


@kernel
def _choose_parent(evolution: Evolution, rng: Random) -> None:
    breeder, elites = evolution.breeder, evolution.records
    take(breeder.mate, elites, select(elites, 2, rng))
    elites = evolution.climb if evolution.is_climbing else elites
    take(breeder.parent, elites, select(elites, _CONTESTANTS, rng))
    if breeder.parent.count == 1:  # 0 has no term to edit
        add_node(breeder.parent, TERM, 0, 1e-3 * breeder.tuner.rows.unit)
        arrange(breeder.parent)
    if evolution.banks and uniform(rng) < _SCANS:
        spin = uniform(rng)
        wanted = int(spin > _BANK_SHARES[0]) + int(spin > _BANK_SHARES[1])
        evolution.bank = min(wanted, evolution.banks - 1)
        open_and_scan(breeder, _bank(evolution), rng)
        evolution.next_pick, evolution.picks_left = 0, _PICKS_TRIED + evolution.bank


@kernel
def _use_pick(evolution: Evolution) -> bool:
    """Make the child from the scan's next pick that this parent has not had lately."""
    breeder, parent = evolution.breeder, evolution.breeder.parent
    site = mixed(bits_of(parent.length) ^ marked(parent, SITE))
    site ^= parent.count << 40 ^ evolution.climbs * evolution.is_climbing
    while evolution.next_pick < breeder.picks.count:
        term = breeder.picks.picks[evolution.next_pick].term
        evolution.next_pick += 1
        key = mixed(site ^ term << 20)
        if insert(evolution.tried, Fingerprint(key, key)).is_new:
            evolution.picks_left -= 1
            use_term(breeder, _bank(evolution), term)
            return True
    evolution.picks_left = 0
    return False
