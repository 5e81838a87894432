"""Edits over a real websocket."""

from kit import by_id, gathered, line, owned, ring

MOVE = [1, 0, 0, 1, 500, 0]


def board(join):
    page = join(ink=True).pages[0]
    return by_id(page["shapes"]), page["strokes"]


def draw_three(pen):
    for number, id in enumerate("abc"):
        pen.draw(id, ring(100, 1000 * number))


def test_undo_puts_erased_ink_back_in_its_place(join):
    pen = join(ink=True)
    draw_three(pen)
    before = board(join)
    erased = pen.ask("erase", strokes=["a", "a", "never drawn"], ref="e")
    assert (erased["rev"], erased["ref"], erased["erased"], len(erased["removed"])) == (4, "e", ["a"], 1)
    assert pen.ask("undo")["strokes"] == [{"id": "a", **ring(100, 0)}]
    assert board(join) == before
    assert pen.ask("redo")["erased"] == ["a"]


def test_clear_is_one_edit(join):
    pen = join()
    draw_three(pen)
    before = board(join)
    assert pen.ask("clear")["erased"] == ["a", "b", "c"]
    assert board(join) == ({}, [])
    assert "strokes" not in pen.ask("undo")
    assert board(join) == before


def test_a_repeated_ref_or_an_idle_edit_is_answered_only_to_its_sender(join):
    pen, listener = join(), join()
    draw_three(pen)
    pen.ask("undo", ref="once")
    listener.drain()
    idle = [
        {"type": "undo", "ref": "once"},
        {"type": "erase", "strokes": ["c"]},
        {"type": "transform", "strokes": ["a"], "matrix": [1, 0, 0, 1, 0, 0]},
        {"type": "configure"},
    ]
    for edit in idle:
        answer = pen.ask(**edit)
        assert (answer["rev"], answer["shapes"], answer["removed"], answer["erased"]) == (4, [], [], [])
    assert listener.drain() == []


def test_undo_is_each_clients_own_and_skips_what_others_removed(join):
    mine, other = join(), join()
    draw_three(mine)
    other.drain()
    other.draw("theirs", line(900, 0, 1100, 0))
    other.ask("erase", strokes=["c"])
    mine.drain()
    assert mine.ask("undo")["erased"] == ["b"]
    assert [stroke["id"] for stroke in board(join)[1]] == ["a", "theirs"]


def test_a_new_edit_ends_redo(join):
    pen = join()
    pen.draw("a", ring())
    pen.ask("undo")
    pen.draw("b", line())
    assert pen.ask("redo")["rev"] == 3


def test_a_named_client_keeps_its_history_across_connections(join):
    first = join(client="me")
    first.draw("a", ring())
    first.socket.close()
    assert join().ask("undo")["erased"] == []
    assert join(client="me").ask("undo")["erased"] == ["a"]


def test_transform_gives_what_drawing_there_gives(join):
    pen, direct = join(ink=True), join("direct")
    pen.draw("a", line(0, 0, 190, 0), meta="red")
    before = board(join)
    turned = line(0, 0, 190, 0)
    turned = {"x": [7 - y for y in turned["y"]], "y": [2 * x + 9 for x in turned["x"]]}
    moved = pen.ask("transform", strokes=["a"], matrix=[0, 2, -1, 0, 7, 9])
    assert moved["strokes"] == [{"id": "a", **turned, "meta": "red"}]
    assert board(join)[0] == by_id(direct.draw("a", turned)["shapes"])
    pen.ask("undo")
    assert board(join) == before


def test_a_correction_follows_its_strokes_until_it_is_undone(join):
    pen = join()
    draw_three(pen)
    before = board(join)
    assert pen.ask("correct", strokes=["b", "a"], label="text")["rev"] == 4
    assert pen.ask("correct", strokes=["a", "b"], label="text")["rev"] == 4
    pen.ask("transform", strokes=["a", "b"], matrix=MOVE)
    a, b, c = board(join)[1]
    assert a["correction"] == b["correction"]
    assert a["correction"]["label"] == "text"
    assert "correction" not in c
    pen.ask("undo")
    pen.ask("undo")
    assert board(join) == before


def test_undoing_a_move_keeps_anothers_later_correction(join):
    mover, corrector = join(), join()
    mover.draw("a", ring())
    mover.ask("transform", strokes=["a"], matrix=MOVE)
    corrector.drain()
    corrector.ask("correct", strokes=["a"], label="text")
    mover.drain()
    mover.ask("undo")
    [stroke] = board(join)[1]
    assert (stroke["x"], stroke["correction"]["label"]) == (ring()["x"], "text")


def test_configure_limits_the_labels_for_everyone(join):
    pen, listener = join(), join()
    pen.draw("a", ring())
    before = board(join)
    assert pen.ask("configure", labels=["line"])["config"] == {"labels": ["line"]}
    assert listener.drain()[-1]["rev"] == 2
    page = join().pages[0]
    assert page["config"] == {"labels": ["line"]}
    assert {each["label"] for each in page["shapes"][0]["interpretations"]} <= {"line", "unknown"}
    assert pen.ask("undo")["config"] == {}
    assert board(join) == before
    pen.ask("redo")
    assert pen.ask("configure", labels=None)["config"] == {}


def test_put_restores_moves_and_adds_in_one_edit(join):
    pen = join()
    draw_three(pen)
    pen.ask("erase", strokes=["a"])
    strokes = [{"id": "a", **ring(100, 0)}, {"id": "b", **ring(900, 900)}, {"id": "d", **ring(100, 3000)}]
    assert pen.ask("put", strokes=strokes)["rev"] == 5
    shapes, stored = board(join)
    assert stored == [*strokes[:2], {"id": "c", **ring(100, 2000)}, strokes[2]]
    assert owned(shapes.values()) == ["a", "b", "c", "d"]


def test_a_correction_makes_one_shape_with_its_label(join):
    pen = join()
    draw_three(pen)
    [shape] = pen.ask("correct", strokes=["a", "b"], label="text")["shapes"]
    assert (shape["strokes"], shape["interpretations"][0]["label"]) == (["a", "b"], "text")


def test_a_scribble_erases_only_for_a_client_that_asked(join):
    passes = [
        line(30, 60 + 8 * i, 170, 64 + 8 * i) if i % 2 else line(170, 60 + 8 * i, 30, 64 + 8 * i) for i in range(10)
    ]
    scribble = {channel: gathered(passes, channel) for channel in "xy"}
    plain, pen = join("plain"), join(scratch=True)
    for each in (plain, pen):
        each.draw("a", ring(radius=35))
    before = board(join)
    assert plain.draw("scribble", scribble)["erased"] == []
    assert pen.draw("scribble", scribble)["erased"] == ["a", "scribble"]
    assert board(join) == ({}, [])
    pen.ask("undo")
    assert board(join) == before


def test_tidying_is_on_until_it_is_switched_off(join):
    wire = join()
    shape = wire.draw("a", {"x": [0, 150, 300], "y": [0, 5, 10]})["shapes"][0]
    assert [y for _, y in shape["tidy"]["geometry"]["points"]] == [5, 5]
    update = wire.ask("configure", tidy=False)
    assert (update["config"], "tidy" in update["shapes"][0]) == ({"tidy": False}, False)
    assert wire.ask("configure", labels=["line"])["config"] == {"labels": ["line"], "tidy": False}


def test_a_resent_tail_must_match_the_stroke(join):
    wire = join()
    wire.draw("a", {"x": [0, 50, 100], "y": [0, 0, 0]})
    assert wire.ask("ink", stroke="a", at=1, x=[50, 100], y=[0, 0], end=True)["type"] == "update"
    assert wire.ask("ink", stroke="a", at=1, x=[50, 999], y=[0, 0], end=True)["type"] == "error"
