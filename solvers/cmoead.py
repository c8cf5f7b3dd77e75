"""C-MOEA/D (Jain and Deb 2014), with Tchebycheff's function as in Alsouly, Kirley and Muñoz."""

from dataclasses import dataclass

from advisor.solvers.blocks.decomposition import Decomposition


@dataclass
class Cmoead(Decomposition):
    """A child replaces a member of larger violation, or of equal violation and no better scalar value."""
