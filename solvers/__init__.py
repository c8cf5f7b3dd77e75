"""The portfolio. A solver is made as `SOLVERS[name](task, **options)`; nothing compiles until it runs."""

from advisor.core.solver import Algorithm
from advisor.solvers.ansga3 import Ansga3
from advisor.solvers.ccmo import Ccmo, CcmoDe
from advisor.solvers.cmocso import Cmocso
from advisor.solvers.cmoea_ms import CmoeaMs
from advisor.solvers.cmoead import Cmoead
from advisor.solvers.cmoes import Cmoes
from advisor.solvers.ctaea import Ctaea
from advisor.solvers.dgea import Dgea
from advisor.solvers.epsilon import EpsilonMoead, EpsilonNsga2
from advisor.solvers.imtcmo import Imtcmo
from advisor.solvers.lmocso import Lmocso
from advisor.solvers.moead_dae import MoeadDae
from advisor.solvers.nsga2 import Nsga2
from advisor.solvers.nsga3 import Nsga3
from advisor.solvers.penalty import PenaltyMoead, PenaltyNsga2
from advisor.solvers.ppm import PpmNsga2
from advisor.solvers.pps import Pps
from advisor.solvers.stochastic import StochasticMoead, StochasticNsga2
from advisor.solvers.surrogate import Surrogate
from advisor.solvers.top import Top
from advisor.solvers.urcmo import Urcmo
from advisor.solvers.wof import Wof

SOLVERS: dict[str, type[Algorithm]] = {
    "nsga2": Nsga2,
    "nsga3": Nsga3,
    "ansga3": Ansga3,
    "cmoead": Cmoead,
    "ec-nsga2": EpsilonNsga2,
    "ec-moead": EpsilonMoead,
    "pec-nsga2": PenaltyNsga2,
    "pec-moead": PenaltyMoead,
    "sr-nsga2": StochasticNsga2,
    "sr-moead": StochasticMoead,
    "cmoea-ms": CmoeaMs,
    "ctaea": Ctaea,
    "ccmo": Ccmo,
    "ccmo-de": CcmoDe,
    "moead-dae": MoeadDae,
    "pps": Pps,
    "top": Top,
    "imtcmo": Imtcmo,
    "urcmo": Urcmo,
    "cmoes": Cmoes,
    "dgea": Dgea,
    "wof": Wof,
    "lmocso": Lmocso,
    "cmocso": Cmocso,
    "surrogate": Surrogate,
    "ppm-nsga2": PpmNsga2,
}
