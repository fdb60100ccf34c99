"""Values on their way from a file to a drawing: by command, link and Python."""

import io
import os
from xml.etree import ElementTree

import pytest

import passlens
from processes import get, run

MODEL = """func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = math.sin %x : tensor<4xf32> loc("wave")
  %b = arith.addf %a, %a : tensor<4xf32> loc("twice")
  return %b : tensor<4xf32>
}
"""
TABLE = "name;time;where\nwave;12,5;<b>GPU\ntwice;3,25;CPU\nlost;1;CPU\n"
MATCHED = "t.csv: 2 of 3 rows matched; not lost"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "m.mlir").write_text(MODEL)
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "m.mlir", tmp_path / "t.csv"


def texts(svg):
    return "\n".join("".join(one.itertext()) for one in ElementTree.fromstring(svg).iter() if one.tag.endswith("}text"))


def test_render_shows_values_and_says_how_many_rows_matched(files, tmp_path):
    done = run("render", files[0], "--data", files[1], "-o", tmp_path / "v.svg")
    assert (done.returncode, MATCHED in done.stderr) == (0, True)
    shown = texts((tmp_path / "v.svg").read_text())
    assert "12.5" in shown
    assert MATCHED in shown


def test_python_takes_a_dict_or_a_path(files):
    function = passlens.load(files[0])[0].entry
    assert "77" in texts(function.svg(data={"wave": 77}))
    assert "<b>GPU" in texts(function.svg(data=files[1], color="data:where"))


def test_shared_values_show_in_the_plain_link_and_its_exports(files, server):
    environment = {**os.environ, "PASSLENS_TOKEN": server.token}
    done = run("share", files[0], "--data", files[1], "--server", server.url, env=environment)
    assert MATCHED in done.stderr
    assert "12.5" in texts(get(done.stdout.strip() + ".svg")[1])
    assert "<b>GPU" in texts(get(done.stdout.strip() + ".svg?color=data:where")[1])


def test_values_for_a_stored_file_leave_its_earlier_link_alone(files, app):
    earlier, later = (run("share", files[0], *more).stdout.strip() for more in ([], ["--data", files[1]]))
    shown = [texts(app.test_client().get(f"/v/{link.rpartition('/')[2]}.svg").text) for link in (earlier, later)]
    assert ["12.5" in one for one in shown] == [False, True]


def test_a_file_that_is_shared_without_values_shows_none_of_an_earlier_time(files, app):
    run("share", files[0], "--data", files[1])
    link = run("share", files[0]).stdout.strip()
    assert "12.5" not in texts(app.test_client().get(f"/v/{link.rpartition('/')[2]}.svg").text)
    assert run("share", files[0]).stdout.strip() == link


def test_added_values_take_the_token_and_show_only_in_their_own_link(files, app, client, upload):
    link, stranger = upload(files[0]), app.test_client()

    def add(sender, content):
        return sender.post(f"/api/uploads/{link[3:]}/data", data={"file": (io.BytesIO(content), "t.csv")})

    assert add(stranger, TABLE.encode()).status_code == 401
    assert "holds no values" in add(client, b"name\n").json["error"]["message"]
    data = add(client, TABLE.encode()).json["data"]
    assert "12.5" not in texts(stranger.get(f"{link}.svg").text)
    assert "12.5" in texts(stranger.get(f"{link}.svg?data={data}").text)
    assert stranger.get(f"{upload(files[0])}.svg?data={data}").status_code == 404
    table = stranger.get(f"{link}/table?data={data}&table=data").json
    assert [row["cells"] for row in table["groups"][0]["rows"]] == [[12.5, "<b>GPU"], [3.25, "CPU"]]


def test_a_pipeline_opens_where_the_names_are(tmp_path):
    states = [MODEL, MODEL.replace("sin", "cos"), MODEL.replace("sin", "cos").replace("wave", "fusion.1")]
    log = "".join(f"// -----// IR Dump After P{at} //----- //\n{text}\n" for at, text in enumerate(states))
    (tmp_path / "log").write_text(log)
    (tmp_path / "t.json").write_text('{"fusion.1": 5}')
    assert "1 of 1 row matched" in run("render", "log", "--data", "t.json", "-o", "v.svg", cwd=tmp_path).stderr
