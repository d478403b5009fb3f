from avp.results.tables import Table, with_legend


def test_settings_moved_in_two_steps_share_one_note_for_each_name():
    rows = [["a", "x", "a long value", "1"], ["b", "", "", "2"]]
    table = Table("", ["name", "short", "long", "UAR"], rows, 3, 2, notes=["Last."])
    moved = with_legend(with_legend(table, 5))
    assert (moved.headers, moved.notes) == (
        ["name", "UAR"],
        ["a: long=a long value; short=x.", "Last."],
    )
