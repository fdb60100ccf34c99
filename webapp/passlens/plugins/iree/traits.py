"""The traits of IREE's dialects."""

from passlens.ir.traits import Traits

UTIL = {"initializer": Traits(function=True, anonymous=True)}
