"""How the page colours a GraphDef's text. Its details give types in MLIR's spelling."""

from passlens.panels.notation import Notation
from passlens.plugins.mlir.notation import TYPE

NOTATION = Notation(
    op=r'(?<=\bop: )"\w+"', type=rf"\bDT_\w+\b|{TYPE}", comment="#", value_use=r'(?:input|value): *("[^"]*")'
)
