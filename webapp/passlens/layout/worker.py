"""The process that runs Graphviz. It reads a line of DOT and answers with a line of JSON, until its input ends.

It is started by path and imports nothing of passlens, so that it is ready before the first graph has been read.
"""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, whose exit ends the input.
    # Graphviz writes its complaints to the C streams; none of that may end up among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    import pygraphviz

    for line in sys.stdin.buffer:
        graph = pygraphviz.AGraph(string=line.decode("ascii"))
        answers.write(graph.draw(format="json0", prog="dot").replace(b"\n", b"").replace(b"\r", b"") + b"\n")
        answers.flush()
        graph.close()


if __name__ == "__main__":
    main()
