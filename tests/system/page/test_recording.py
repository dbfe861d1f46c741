"""Getting EEG in through the page."""

import mne
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def raw(example):
    """The example's epochs, end to end, each with an event."""
    epochs = np.array(example["epochs"]) * 1e-6
    info = mne.create_info(example["channels"], example["sfreq"], "eeg")
    raw = mne.io.RawArray(np.hstack([*epochs] * 3), info, verbose=False)
    onsets = (len(epochs) + np.arange(len(epochs))) * epochs.shape[-1] / example["sfreq"]
    return raw.set_annotations(mne.Annotations(onsets - example["tmin"], 0, "Stimulus/S 11"))


def test_a_refused_file_shows_the_servers_reason_and_keeps_the_choices(visitor, page, sixth_run):
    visitor.may_be_refused = True
    page.locator("#file").set_input_files(sixth_run)
    choices = {"Event": "2", "Model": "demo", "Quality": "fine"}  # demo needs other channels
    for name, value in choices.items():
        page.get_by_label(name).select_option(value)
    with page.expect_response(lambda reply: reply.status == 422) as refused:
        visitor.press("Decode and build")
    expect(page.locator("#recording-problem")).to_have_text(
        refused.value.json()["error"]["message"]
    )
    expect(page.locator("#file-names")).to_have_text(sixth_run.name)

    page.locator("#file").set_input_files(
        {"name": "notes.docx", "mimeType": "text/plain", "buffer": b"no EEG"}
    )
    expect(page.locator("#recording-problem")).to_contain_text("notes.docx")
    assert {name: page.get_by_label(name).input_value() for name in choices} == choices
    assert not visitor.accessibility_faults()


def test_a_dropped_header_asks_for_its_companions_and_takes_them(visitor, page, raw, tmp_path):
    visitor.may_be_refused = True
    raw.export(tmp_path / "run.vhdr", verbose="error")
    page.evaluate(
        """(header) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([header], "run.vhdr"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        (tmp_path / "run.vhdr").read_text(),
    )
    expect(page.locator("#recording-problem")).to_contain_text("run.eeg")
    page.locator("#file").set_input_files(sorted(tmp_path.iterdir()))
    expect(page.locator("#file-summary")).to_contain_text("16 channels")
    expect(page.locator("#recording-problem")).to_be_empty()


def test_a_file_without_unit_or_rate_is_read_once_they_are_given(visitor, page, raw, tmp_path):
    visitor.may_be_refused = True
    pd.DataFrame(raw.get_data().T * 1e6, columns=raw.ch_names).to_csv(
        tmp_path / "bare.csv", index=False
    )
    page.locator("#file").set_input_files(tmp_path / "bare.csv")
    page.get_by_label("Unit", exact=True).select_option("uV")  # the refusal has unfolded it
    page.get_by_label("Rate").fill("128")
    page.keyboard.press("Tab")
    expect(page.locator("#file-summary")).to_contain_text("16 channels · 128 Hz")


def test_eeg_without_a_response_is_shown_and_makes_no_job(visitor, page, sixth_run, tmp_path):
    table = pd.read_csv(sixth_run)
    table.iloc[:, -1] = np.random.default_rng(0).permutation(table.iloc[:, -1])
    table.to_csv(tmp_path / "shuffled.csv", index=False)
    page.locator("#file").set_input_files(tmp_path / "shuffled.csv")
    page.get_by_label("Event").select_option("2")
    visitor.press("Decode and build")
    expect(page.locator("#verdict")).to_have_text("No response")
    expect(page.locator("#evoked")).to_be_visible()
    expect(page.locator("#warnings")).to_contain_text("markers")
    assert not [url for url in visitor.requests if "/reconstruct" in url]


def test_markup_in_names_labels_and_captions_stays_text(visitor, page, raw, tmp_path):
    def relabel(route):
        """As a model would answer whose trainer wrote markup for a label, and which is unsure."""
        reply = route.fetch().json()
        reply["decoding"]["labels"][0]["label"] = MARKUP
        reply["decoding"]["verdict"] = "uncertain"
        route.fulfill(json=reply)

    raw.annotations.rename({"Stimulus/S 11": MARKUP})
    raw.save(tmp_path / f"{MARKUP}_raw.fif", verbose=False)
    page.locator("#file").set_input_files(tmp_path / f"{MARKUP}_raw.fif")
    expect(page.locator("#event")).to_contain_text(MARKUP)
    page.route("**/decode?*", relabel, times=1)
    with page.expect_response("**/decode?*"):
        visitor.press("Try a simulated example")
    for place in "#file-names", "#best-label", "#labels":
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#badges")).to_contain_text("Best guess")
    visitor.press("Cancel")

    visitor.build(f"A cat. {MARKUP}")
    expect(page.locator("#jobs [aria-current=true]")).to_contain_text(MARKUP)
    expect(page.locator("#outcome")).to_be_visible()
    expect(page.locator("img[src=x]")).to_have_count(0)
