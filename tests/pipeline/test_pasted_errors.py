import re
import textwrap

import pytest

from dumps import after, before, function, module, names, opened, verdicts
from passlens.errors import InputError

GENERIC = """"func.func"() <{function_type = (f32) -> f32, sym_name = "f"}> ({
^bb0(%arg0: f32):
  %0 = "math.exp"(%arg0) {note = "error: } ("} : (f32) -> f32
  "func.return"(%0) : (f32) -> ()
}) : () -> ()
"""
OPS = ["func.func", "math.exp", "func.return"]
ERROR = "net.mlir:1:1: error: no luck\nfunc.func @f(%x: f32) -> f32 {\n^\n"
NOTE = "net.mlir:1:1: note: see current operation: "
EXP, SIN = (module(function("f", f"math.{name}")) for name in ("exp", "sin"))
BLAME = (
    "k.py:7:0: error: Failures have been detected while processing an MLIR pass pipeline\n"
    "k.py:7:0: note: Pipeline failed while executing [`ns::Lower` on 'builtin.module' operation]: see above\n"
)


def reproducer(pipeline):
    resources = f'  external_resources: {{\n    mlir_reproducer: {{\n      pipeline: "{pipeline}"\n    }}\n  }}\n'
    return f"{EXP}\n{{-#\n{resources}#-}}\n"


@pytest.mark.parametrize(
    "paste",
    [
        f"{ERROR}{NOTE}\n{GENERIC}net.mlir:2:1: note: and more\n",
        f"{ERROR}{NOTE}{GENERIC}",
        f"{ERROR}{NOTE.rstrip()}\n{function('f', 'math.exp')}",
        f"{ERROR}{NOTE}\n" + re.sub("(?m)^ +", "", GENERIC),
        f"{ERROR}{NOTE}\n{GENERIC}".partition("\n")[2],
        f"{ERROR}{NOTE}\n{GENERIC}" * 2,
        f"{ERROR}{NOTE}\n{GENERIC}ValueError: again\n\t{NOTE}\n{textwrap.indent(GENERIC, '  ')}",
        'Traceback (most recent call last):\n  File "m.py", line 4\n    f(x)\n    ^^^^\nMLIRError: Failure:\n'
        f'error: "-":1:1: no luck\n note: "-":1:1: see current operation: \n{textwrap.indent(GENERIC, "  ")}',
        textwrap.indent(f"{ERROR}{NOTE}\n{GENERIC}", "E       "),
        textwrap.indent(f"{ERROR}{NOTE}\n{GENERIC}", "2025-03-01T10:00:07.1Z "),
        "RuntimeError(" + repr(f"{ERROR}{NOTE}\n{GENERIC}") + ")",
    ],
    ids=[
        "plain",
        "same line",
        "custom",
        "unindented",
        "echo first",
        "twice",
        "re-raised",
        "python",
        "pytest",
        "ci",
        "repr",
    ],
)
def test_the_op_that_a_note_prints_opens_with_the_error(paste):
    document = opened(paste)
    [dump] = document.dumps
    assert (names(document.module(0).operations), document.module(0).error) == (OPS, None)
    assert "see current operation" in dump.diagnostics


def test_one_op_on_the_notes_line_keeps_its_place():
    paste = f'{ERROR}{NOTE}%3 = "a.b"(%2) : (f32) -> f32\n'
    found = opened(paste).module(0)
    line, column = found.position(found.operations[0])
    assert (names(found.operations), paste.splitlines()[line - 1][column - 1 :][:4]) == (["a.b"], '"a.b')


def test_of_several_notes_the_largest_op_opens_first():
    document = opened(f'{NOTE}"a.b"() : () -> ()\n{NOTE}\n{GENERIC}')
    assert (len(document.dumps), document.default_index) == (2, 1)


def test_an_op_that_the_paste_cuts_off_is_partial():
    document = opened(f"{NOTE}\n{GENERIC[:-20]}")
    assert "math.exp" in names(document.module(0).operations)
    assert document.warnings


def test_an_echoed_line_alone_is_no_ir():
    with pytest.raises(InputError, match="holds no IR"):
        opened(ERROR + "net.mlir:1:1: note: called from\nmodule {\n^\n" + "more\n" * 5)


@pytest.mark.parametrize(
    "output",
    [
        "kern.py:7:0: error: the pipeline stopped",
        'loc("kern.py":7:0): warning: slow',
        "error: no place",
        "Segmentation fault (core dumped)",
        'Traceback (most recent call last):\n  File "a.py", line 1\nRuntimeError: no',
        "ninja: build stopped: subcommand failed.",
        "E0000 00:00:1.5 7 a.cc:1] 100% {wrong}",
    ],
)
@pytest.mark.parametrize("ir", [EXP, reproducer("builtin.module(a, b)"), f"{EXP}// -----\n{EXP}"])
def test_output_below_a_module_is_shown_as_output(ir, output):
    document = opened(f"{ir}{output}\n")
    last = document.module(len(document.dumps) - 1)
    assert (names(last.operations)[1:], last.error, document.dumps[-1].diagnostics) == (OPS, None, output)


@pytest.mark.parametrize(
    "ir",
    [
        '"a.b"() {text = "x.py:1:1: error: no"} : () -> ()\n',
        "func.func private @f(%error: f32) // error: none\n",
        "func.func @f() {\nscf.execute_region {\nscf.yield\n}\nreturn\n}\n",
    ],
)
def test_ir_that_only_looks_like_output_stays_ir(ir):
    document = opened(ir)
    assert (document.dumps[0].diagnostics, document.module(0).error) == ("", None)
    assert document.module(0).source.text == ir


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (reproducer("builtin.module(a, b)") + BLAME, ("Lower", True)),
        (BLAME + reproducer("builtin.module(a, b)"), ("Lower", True)),
        (reproducer("builtin.module(func.func(lower{x=1}))") + "k.py:7:0: error: no\n", ("lower", True)),
        (after("A", EXP) + after("B", SIN) + BLAME, ("Lower", True)),
    ],
)
def test_the_failing_pass_is_named_by_the_error_or_the_reproducer(text, expected):
    document = opened(text)
    dump = document.dumps[document.default_index]
    assert (dump.title, dump.failed) == expected
    assert dump.when == "before"
    assert "error" in dump.diagnostics


def test_a_reproducer_alone_names_its_pass_but_no_failure():
    [dump] = opened(reproducer("builtin.module(lower)")).dumps
    assert (dump.pass_name, dump.failed) == ("lower", False)


def inner(name, ir):
    return f"// -----// Pipeliner internal IR Dump After: {name}\n{ir}\n"


def test_a_pass_is_judged_as_a_whole_though_it_prints_inner_dumps():
    document = opened(before("P", EXP) + inner("One", EXP) + inner("Two", SIN) + before("Q", SIN))
    assert [(dump.title, document.run(dump.index).depth) for dump in document.dumps] == [
        ("P", 0),
        ("One", 1),
        ("Two", 1),
        ("Q", 0),
    ]
    assert verdicts(document) == [True, False, True, None]
    assert verdicts(opened(after("O", EXP) + inner("One", SIN) + after("P", SIN))) == [None, True, True]


def test_a_crash_after_an_inner_dump_belongs_to_the_outer_pass():
    assert [dump.failed for dump in opened(before("P", EXP) + inner("One", SIN) + "Stack dump:\n").dumps] == [
        True,
        False,
    ]
