"""The public names of `sexpr.search`."""

from .engine.archive import Scored as Scored
from .engine.history import Census as Census
from .engine.history import History as History
from .engine.strategy import DEFAULT_STRATEGY as DEFAULT_STRATEGY
from .engine.strategy import Strategy as Strategy
from .folders.files import Unsaved as Unsaved
from .folders.saved import SavedRun as SavedRun
from .operators.crossover import Crossover as Crossover
from .operators.crossover import FairCrossover as FairCrossover
from .operators.crossover import HeadlessChicken as HeadlessChicken
from .operators.crossover import HeightFairCrossover as HeightFairCrossover
from .operators.crossover import StrongContextCrossover as StrongContextCrossover
from .operators.crossover import WeakContextCrossover as WeakContextCrossover
from .operators.editing import Operator as Operator
from .operators.hvl import HVL as HVL
from .operators.hvl import JuelsWattenberg as JuelsWattenberg
from .operators.initialisation import Full as Full
from .operators.initialisation import Grow as Grow
from .operators.initialisation import Initialisation as Initialisation
from .operators.initialisation import Ramped as Ramped
from .operators.mix import Mix as Mix
from .operators.mutation import Create as Create
from .operators.mutation import Hoist as Hoist
from .operators.mutation import Permute as Permute
from .operators.mutation import SubtreeMutation as SubtreeMutation
from .parallel.cluster import cluster as cluster
from .results.result import Interrupted as Interrupted
from .results.result import Population as Population
from .results.result import Progress as Progress
from .results.result import Result as Result
from .resuming.opening import open_folder as open_folder
from .resuming.resuming import resume as resume
from .runs.running import run as run
from .selection.lexicase import EpsilonLexicase as EpsilonLexicase
from .selection.lexicase import Lexicase as Lexicase
from .selection.schemes import Roulette as Roulette
from .selection.schemes import Selection as Selection
from .selection.schemes import Tournament as Tournament
from .simplification.simplify import simplify as simplify
from .stepping.breeder import Breeder as Breeder
from .stepping.listing import list_modules as list_modules
from .stepping.search import Search as Search
from .strategies.auto.strategy import Auto as Auto
from .strategies.deduce import Deduce as Deduce
from .strategies.formulas.strategy import Formulas as Formulas
from .strategies.modules.adaptive import AdaptiveRepresentation as AdaptiveRepresentation
from .strategies.modules.compression import BuildingBlocks as BuildingBlocks
from .strategies.modules.compression import Compression as Compression
from .strategies.thesis.gp import GP as GP
from .strategies.thesis.hybrid import CrossoverHybrid as CrossoverHybrid
from .strategies.thesis.hybrid import MutationHybrid as MutationHybrid
from .strategies.thesis.linear import LinearGP as LinearGP
from .strategies.thesis.modules import Modules as Modules
from .strategies.thesis.sampling import RandomSearch as RandomSearch
from .strategies.thesis.walk import Annealing as Annealing
from .strategies.thesis.walk import CrossoverClimbing as CrossoverClimbing
from .strategies.thesis.walk import HillClimbing as HillClimbing
from .strategies.thesis.walk import LangClimbing as LangClimbing
from .strategies.thesis.xosa import CrossoverAnnealing as CrossoverAnnealing
from .trees.pool import Overcrowded as Overcrowded

STRATEGIES = Strategy.members()


def parse_strategy(text: str) -> Strategy:
    """Read a SPEC: a bare name, or a form such as `(gp :selection (tournament 7))`."""
    return Strategy.parse(text)
