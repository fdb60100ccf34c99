"""The lines of Google's logging libraries, which TensorFlow, XLA and the tools built on them write."""

from passlens.pipeline.indexing.diagnostics import NOTABLE, TOOL_OUTPUT

LOG_LINE = r"(?:[IWEF]\d{4} \d\d:\d\d:[\d.]+ +\d+|\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+: [IWEF]) \S+:\d+\] "
"""How one starts, today and in older releases."""

_WORTH_READING = "|".join([NOTABLE.pattern, *(one for patterns in TOOL_OUTPUT.every("fatal") for one in patterns)])
ROUTINE = (
    # An info message, which may go on for many lines.
    rf"^(?=I\d|\S+ \S+ I ){LOG_LINE}.*\n?(?:(?!{LOG_LINE}|Traceback|.*(?:{_WORTH_READING})).*\n)*+",
    r"^WARNING: All log messages before.*\n?",
)
