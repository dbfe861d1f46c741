"""The clients and the commands that use them, against a real server."""

import asyncio
import json
import subprocess

import pytest

from mind2matter import AsyncClient
from mind2matter.errors import InputError, Mind2MatterError, NotFoundError
from mind2matter_cli.main import main
from tests.lsl import confined_lsl
from tests.processes import COMMAND, environment, mind2matter, running


def probabilities(reply):
    return {one.label: one.probability for one in reply.decoding.labels}


@pytest.fixture
def command(server, capsys):
    def run(*words):
        main([*map(str, words), "--url", server.url])
        return capsys.readouterr().out

    return run


def test_an_array_in_binary_decodes_as_its_json_does(client):
    example = client.example()
    described = example.model_dump(include={"channels", "sfreq", "unit", "tmin"})
    options = {"model": "demo", "caption": False}
    as_json = client.decode(example.model_copy(update={"epochs": example.epochs[:1]}), **options)
    as_array = client.decode(example.epochs[0], **described, **options)
    assert probabilities(as_array) == pytest.approx(probabilities(as_json), abs=1e-4)
    with pytest.raises(InputError, match="fit unit 'uV'"):
        client.decode(example.epochs, **described | {"unit": "V"}, **options)


@pytest.mark.parametrize("label", ["house", "face"])
def test_an_evoked_response_leans_the_way_of_its_epochs(client, sixth_epochs, label):
    evoked = sixth_epochs[label].drop_bad({"eeg": 100e-6}, verbose=False).average()
    reply = client.decode(evoked, model="subject1", caption=False)
    assert (reply.decoding.labels[0].label, reply.decoding.epochs_used) == (label, 1)


def test_the_async_client_submits_once_for_each_key_then_cancels_and_deletes(server, sixth_epochs):
    async def use(client):
        async with client:
            options = {"model": "subject1", "idempotency_key": "trial-1"}
            first, again = await asyncio.gather(
                *(client.reconstruct(sixth_epochs["face"], **options) for _ in range(2))
            )
            assert first.id == again.id == (await client.jobs(1))[0].id
            await first.cancel()
            with pytest.raises(Mind2MatterError, match="canceled"):
                await again.wait(300)
            await first.delete()
            with pytest.raises(NotFoundError):
                await again.refresh()

    asyncio.run(use(AsyncClient(server.url)))


def test_a_job_is_made_listed_saved_and_deleted_from_the_command_line(command, tmp_path):
    box = {"prompt": "house", "center": [2, 0.5, 0], "size": [1, 1, 1]}
    earlier = tmp_path / "job.json"
    earlier.write_text(json.dumps({"layout": {"objects": [box]}}), "utf-16")  # as PowerShell does
    options = "--layout", earlier, "--quality", "draft", "--out", tmp_path / "first"
    job = json.loads(command("generate", "A house.\x1b[2J", *options, "--json"))
    assert job["layout"]["objects"][0]["center"][0] == pytest.approx(2, abs=0.2)

    assert json.loads(command("jobs", "--limit", 1, "--json"))[0]["id"] == job["id"]
    for text in command("jobs"), command("jobs", "show", job["id"]):
        assert "succeeded" in text and "A house.?[2J" in text
    assert "retrieval" in command("jobs", "save", job["id"], "--out", tmp_path / "second")
    first, second = ((tmp_path / name / "scene.ply").read_bytes() for name in ("first", "second"))
    assert first == second

    command("jobs", "delete", job["id"])
    with pytest.raises(SystemExit, match=job["id"]):
        command("jobs", "show", job["id"])


def test_a_failed_job_is_printed_as_json_and_exits_with_its_message(command, capsys, tmp_path):
    with pytest.raises(SystemExit, match="library add"):
        command("generate", "A zorblax.", "--json", "--out", tmp_path)
    assert json.loads(capsys.readouterr().out)["error"]["code"] == "no_exemplar"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--event", 2, "--max-epochs", 1], "gave up after epoch 1: the verdict is"),
        (["--event", 7, "--timeout", 5], r"no marker 7 came .*seen: 1 \(×\d+\), 2 \(×"),
    ],
)
def test_live_gives_up_saying_why(command, sixth_run, tmp_path, options, message):
    confined_lsl()
    replay = [*COMMAND, "replay", sixth_run, "--name", tmp_path.name, "--speed", "2"]
    streams = "--stream", tmp_path.name, "--markers", f"{tmp_path.name}-markers"
    with running(replay, env=environment(tmp_path), stderr=subprocess.PIPE, text=True) as player:
        assert "wait for a listener" in player.stderr.readline()
        with pytest.raises(SystemExit, match=message):
            command("live", "--model", "subject1", "--out", tmp_path, *streams, *options)


@pytest.mark.slow
def test_a_model_folder_needs_no_server(server, sixth_run, tmp_path):
    options = "--model", server.folder / "subject1", "--quality", "draft", "--out", tmp_path
    done = mind2matter(tmp_path, "reconstruct", sixth_run, "--event", "face", "--json", *options)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["decoding"]["labels"][0]["label"] == "face"
    assert (tmp_path / "scene.ply").exists()
    assert not (tmp_path / "data").exists()
