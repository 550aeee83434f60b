"""Time GP that is written with `sexpr.search.extend` beside DEAP's, with the settings of peers.py.

    pip install '.[peers]'
    python -m benchmarks.extensions [--seeds N] [--generations G]

own loop      a strategy in Python with its own tournaments, which calls the native crossover
all Python    the same, with a crossover in Python too
own parts     the native `gp`, with that crossover and those tournaments

The ratio is of programs a second, by CPU time. On mux11, DEAP holds all the cases in one integer.
"""

import sexpr
from benchmarks import peers
from benchmarks.harness import command_line
from benchmarks.throughput import WORKLOADS, Tally, run_ours, run_peer, show
from sexpr import search
from sexpr.search import extend

TARGET = 5


def error(member):
    return member.score.error


def winner(toolbox, population):
    return min(toolbox.rng.choices(population, k=peers.TOURNAMENT), key=error)


def point(toolbox, program, replacing=None):
    """Koza's choice of a crossover point: a leaf one time in ten."""
    wants_leaf = program.size == 1 or toolbox.rng.random() < 0.1
    for _ in range(20):
        node = toolbox.node(program, replacing)
        if node is None or node.is_leaf == wants_leaf:
            break
    return node


def cross(toolbox, parent, mate):
    cut = point(toolbox, parent)
    graft = point(toolbox, mate, cut)
    return cut.replace(graft) if graft else parent


@extend.crossover
def own_crossover(toolbox, parent, mate):
    return cross(toolbox, parent, mate)


@extend.selection
def own_tournament(toolbox, population, count):
    return [winner(toolbox, population) for _ in range(count)]


@extend.strategy
def simple_gp(toolbox, scored, is_native=True):
    if not scored:
        return [toolbox.random() for _ in range(peers.POPULATION)]
    children = []
    for _ in range(peers.POPULATION):
        child = winner(toolbox, scored).program
        if toolbox.rng.random() < peers.CROSSOVER:
            mate = winner(toolbox, scored).program
            child = toolbox.vary("gp-xo", child, mate) if is_native else cross(toolbox, child, mate)
        children.append(child)
    return children


SHAPE = {"init": search.Ramped(1, 5), "height": peers.MAX_DEPTH}
KINDS = {
    "own loop": simple_gp(**SHAPE),
    "all Python": simple_gp(is_native=False, **SHAPE),
    "own parts": search.GP(peers.POPULATION, own_tournament, own_crossover, **SHAPE),
}


def main():
    parser = command_line(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--generations", type=int, default=50)
    args = parser.parse_args()
    seeds = range(1, args.seeds + 1)
    show(["workload", "GP", "programs/s", "mean size", "ratio", "target"])
    for name in ("mux11", "santa-fe"):
        problem, peer = sexpr.load(name), WORKLOADS[name].peer
        totals = {peer: Tally.total(run_peer(peer, name, s, args.generations)[0] for s in seeds)}
        for kind, strategy in KINDS.items():
            run_ours(problem, 0, 2 * peers.POPULATION, strategy)  # compiles
            budget = peers.POPULATION * (args.generations + 1)
            runs = (run_ours(problem, seed, budget, strategy)[0] for seed in seeds)
            totals[kind] = Tally.total(runs)
        rates = {kind: total.programs / total.seconds for kind, total in totals.items()}
        for kind, total in totals.items():
            ratio = rates[kind] / rates[peer]
            verdict = [f"{ratio:.1f}", f"{TARGET} {'met' if ratio >= TARGET else 'missed'}"]
            size = total.nodes / total.programs
            show([name, kind, f"{rates[kind]:,.0f}", f"{size:.0f}", *verdict * (kind != peer)])


if __name__ == "__main__":
    main()
