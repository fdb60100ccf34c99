import re
from pathlib import Path

from passlens.errors import InputError
from passlens.inputs import gather
from passlens.inputs.signatures import SIGNATURES
from passlens.inputs.text import decode
from passlens.pipeline.formats import FORMATS
from passlens.pipeline.indexing.scanning import scan
from uploading import EXAMPLES


def is_sent(data):
    patterns = [pattern for patterns in SIGNATURES.values() for pattern in patterns]
    if re.search(r"[\x00-\x06\x0e-\x1a]", decode(data[:1024])):
        return any(re.match(pattern, data, re.DOTALL) for pattern in patterns if isinstance(pattern, bytes))
    return any(re.search(pattern, decode(data), re.MULTILINE) for pattern in patterns if isinstance(pattern, str))


def test_the_browser_would_send_every_input_of_the_tests_and_examples():
    paths = [*Path(__file__).parents[1].rglob("*.*"), *EXAMPLES.glob("*.*")]
    formats, withheld = set(), []
    for file in (
        file
        for path in paths
        if path.is_file() and path.suffix not in (".py", ".pyc", ".sqlite3")
        for file in gather(str(path))
    ):
        try:
            formats |= {dump.format for dump in scan(file)}
        except InputError:
            continue
        withheld += [] if is_sent(file.data) else [file.name]
    assert (withheld, formats) == ([], set(FORMATS))
