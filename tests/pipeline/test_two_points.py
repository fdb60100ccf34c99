from dumps import after, before, function, module, names, opened
from passlens.ir.keys import Keys

F, G = function("f", "a.x"), function("g", "b.x")
F2, G2 = function("f", "a.x", "a.y"), function("g", "b.x", "b.y")


def changes(document, base, index):
    diff = document.comparison(index, base)
    return names(diff.removed), names(diff.added)


def test_dumps_of_different_functions_compare_the_whole_program():
    document = opened(after("M", module(F, G)) + after("A", F) + after("B", F2) + after("A", G) + after("B", G2))
    assert changes(document, 1, 4) == ([], ["a.y", "b.y"])
    assert changes(document, 4, 1) == (["a.y", "b.y"], [])
    assert changes(document, 2, 3) == ([], [])
    assert list(document.comparison(4, 1).after.functions) == ["f", "g"]


def test_a_function_that_is_all_that_differs_keeps_its_lines():
    log = after("M", module(F, G)) + after("A", G) + after("B", G2)
    diff = opened(log).comparison(2, 0)
    assert "b.y" in log.splitlines()[diff.after.position(diff.added[0])[0] - 1]


def test_a_function_that_has_not_been_printed_yet_is_not_taken_for_a_new_one():
    document = opened(after("A", F) + after("B", F2) + after("A", G) + after("M", module(F2, G2)))
    for later in (2, 3):
        assert changes(document, 0, later) == ([], ["a.y"])
        assert "do not tell the state of @g" in document.comparison(later, 0).before.warnings[0].message


def test_a_later_before_dump_tells_what_a_function_was_like():
    document = opened(before("A", F) + after("A", F2) + before("A", G) + after("A", G2))
    assert changes(document, 0, 3) == ([], ["a.y", "b.y"])
    assert document.comparison(3, 0).before.warnings == []


def test_a_function_in_a_nested_module_goes_to_its_own_place():
    other = function("f", "c.x", "c.y", "c.z")
    log = after("M", module(module(F, name="one"), module(other, G, name="two")))
    document = opened(log + after("A", other.replace("c.z", "c.w")) + after("A", G2))
    assert changes(document, 0, 2) == (["c.z"], ["c.w", "b.y"])


def test_the_ops_of_a_whole_program_keep_their_places_in_the_log_and_their_keys():
    document = opened(after("M", module(F, G)) + after("A", F2) + after("A", G2))
    diff = document.comparison(2, 0)
    own = [(one := document.module(index), one.operations[2]) for index in (1, 2)]
    assert [diff.after.place(op) for op in diff.added] == [one.place(op) for one, op in own]
    assert [diff.after.derived(Keys).of(op) for op in diff.added] == [one.derived(Keys).of(op) for one, op in own]


def test_no_source_is_stated_over_many_passes():
    def lowering(idle):
        log = after("A", function("f", "hi.exp", "t.end")) * idle + after("B", function("f", "lo.exp", "t.end"))
        diff = opened(log).comparison(idle, 0)
        return [names(olds) for olds in diff.derived.values()], [names(olds) for olds in diff.candidates.values()]

    assert (lowering(2), lowering(40)) == (([["hi.exp"]], []), ([], [["hi.exp"]]))
