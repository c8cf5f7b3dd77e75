"""Instance-space analysis (Smith-Miles and Muñoz): a plane that shows where each algorithm does well."""

from advisor.selection.instance_space.analysis import InstanceSpace, analyse
from advisor.selection.instance_space.footprints import Footprint
from advisor.selection.instance_space.prelim import Goal

__all__ = ["Footprint", "Goal", "InstanceSpace", "analyse"]
