"""From what users hand over (files, directories, archives, standard input) to named bytes."""

from passlens.inputs.files import Buffer, InputFile
from passlens.inputs.gathering import MAX_FILES, MAX_UNPACKED_BYTES, gather, title_of, unpack, unpack_sides

__all__ = ["MAX_FILES", "MAX_UNPACKED_BYTES", "Buffer", "InputFile", "gather", "title_of", "unpack", "unpack_sides"]
