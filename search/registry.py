"""The public names of `sexpr.search`.

A new strategy, operator or selection is one line here, which also lets a SPEC name it.
"""

from .auto.strategy import Auto as Auto
from .breeder import Breeder as Breeder
from .engine.archive import Scored as Scored
from .engine.results import Interrupted as Interrupted
from .engine.results import Population as Population
from .engine.results import Progress as Progress
from .engine.results import Result as Result
from .engine.running import run as run
from .engine.stepping import Search as Search
from .folders.files import Unsaved as Unsaved
from .folders.resuming import resume as resume
from .folders.saved import SavedRun as SavedRun
from .folders.saved import open_folder as open_folder
from .history import Census as Census
from .history import History as History
from .initialisation import Full as Full
from .initialisation import Grow as Grow
from .initialisation import Initialisation as Initialisation
from .initialisation import Ramped as Ramped
from .lexicase import EpsilonLexicase as EpsilonLexicase
from .lexicase import Lexicase as Lexicase
from .modules.adaptive import AdaptiveRepresentation as AdaptiveRepresentation
from .modules.base import Modules as Modules
from .modules.compression import BuildingBlocks as BuildingBlocks
from .modules.compression import Compression as Compression
from .modules.listing import list_modules as list_modules
from .operators.crossover import Crossover as Crossover
from .operators.crossover import FairCrossover as FairCrossover
from .operators.crossover import HeadlessChicken as HeadlessChicken
from .operators.crossover import HeightFairCrossover as HeightFairCrossover
from .operators.crossover import StrongContextCrossover as StrongContextCrossover
from .operators.crossover import WeakContextCrossover as WeakContextCrossover
from .operators.editing import Operator as Operator
from .operators.hvl import HVL as HVL
from .operators.hvl import JuelsWattenberg as JuelsWattenberg
from .operators.mix import Mix as Mix
from .operators.mutation import Create as Create
from .operators.mutation import Hoist as Hoist
from .operators.mutation import Permute as Permute
from .operators.mutation import SubtreeMutation as SubtreeMutation
from .parallel.cluster import cluster as cluster
from .selection import Roulette as Roulette
from .selection import Selection as Selection
from .selection import Tournament as Tournament
from .simplification.simplify import simplify as simplify
from .strategies.base import DEFAULT_STRATEGY as DEFAULT_STRATEGY
from .strategies.base import Strategy as Strategy
from .strategies.gp import GP as GP
from .strategies.hybrid import CrossoverHybrid as CrossoverHybrid
from .strategies.hybrid import MutationHybrid as MutationHybrid
from .strategies.linear import LinearGP as LinearGP
from .strategies.sampling import RandomSearch as RandomSearch
from .strategies.walk import Annealing as Annealing
from .strategies.walk import CrossoverClimbing as CrossoverClimbing
from .strategies.walk import HillClimbing as HillClimbing
from .strategies.walk import LangClimbing as LangClimbing
from .strategies.xosa import CrossoverAnnealing as CrossoverAnnealing
from .trees.pool import Overcrowded as Overcrowded

STRATEGIES = Strategy.members()


def parse_strategy(text: str) -> Strategy:
    """Read a SPEC: a bare name, or a form such as `(gp :selection (tournament 7))`."""
    return Strategy.parse(text)
