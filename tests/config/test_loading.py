import pytest

from real_hpc.config.loading import PRESETS, differences, load_config, save_config
from real_hpc.errors import InputError
from real_hpc.workspace.records import write_record


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.yaml")))
def test_a_saved_preset_loads_as_it_was(preset, tmp_path):
    config = load_config(preset, ["train.learning_rate=1e-5"])
    save_config(config, tmp_path / "config.yaml")
    assert load_config(str(tmp_path / "config.yaml")) == config
    assert config.train.learning_rate == 1e-5


def test_files_are_relative_to_the_config_that_names_them(tmp_path):
    path = tmp_path / "mine.yaml"
    text = "\ufeffextends: sample\r\n\r\ndata:\r\n  train: a.jsonl\r\ndata.dev: b.jsonl\r\n"
    path.write_text(text, encoding="utf-8", newline="")
    config = load_config(str(path))
    assert (config.data.train, config.data.dev) == (tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    assert config.data.corpus is None
    assert config.scored_splits == ("dev",)


def test_a_model_older_than_a_setting_brings_its_default(tmp_path):
    write_record(tmp_path / "model.json", {"encoder": {}, "model": {"width": 8}})
    model = load_config("propara-paper", [f"train.start_from={tmp_path}"]).model
    assert (model.width, model.dropout_before_graph) == (8, False)


def test_a_paper_preset_can_switch_design():
    config = load_config(
        "propara-paper", ["model.design=joint", "model.heads=4", "model.initial_place=false"]
    )
    assert config.model.design == "joint"


def test_a_fold_never_scores_test():
    assert load_config("sample").scored_splits == ("dev", "test")
    assert load_config("sample", ["fold.index=0", "fold.count=5"]).scored_splits == ("dev",)


def test_a_revision_does_not_outlive_its_encoder():
    assert (
        load_config("sample", ["encoder.revision=abc", "encoder.name=x/y"]).encoder.revision is None
    )


def test_operational_keys_are_no_difference():
    changed = load_config("sample", ["score_test=false", "train.zero_stage=2", "train.seed=7"])
    assert differences(load_config("sample"), changed) == ["train.seed (was 1, now 7)"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.epoch=3", "unknown key train.epoch. Did you mean train.epochs?"),
        ("seed=3", "Did you mean train.seed?"),
        ("Train.Seed=3", "Did you mean train?"),
        ("train.epochs=0", "train.epochs: Input should be greater than 0, not 0"),
        ("train.learning_rate=.nan", "finite"),
        ("train.epochs", "Write KEY=VALUE"),
        ("train=3", "train: Input should be"),
        ("data=nowhere", "neither a file nor a shipped corpus"),
        ("data.train=a.jsonl", "both data.train and data.dev"),
        ("train.deepspeed.bf16.enabled=true", "remove bf16.enabled, and set train.precision"),
    ],
)
def test_a_bad_override_names_its_key(override, message):
    with pytest.raises(InputError) as refusal:
        load_config("sample", [override])
    assert message in str(refusal.value)


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data: sample\ntrain:\n\tseed: 1", "line 3"),
        (
            "train: {seed: 1}\ndata: sample\ntrain: {epochs: 1}",
            "line 3: the key train appears twice",
        ),
        ("- a", "key: value"),
        ("", "data: Field required"),
        ("extends: bad.yaml", "circle"),
        ("a: &a {b: *a}", "past the limit"),
        (BOMB, "past the limit"),
        ("a: " + "[" * 5000, "not YAML"),
        ("a: !!python/object/apply:os.getcwd []", "constructor"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"(?s)bad\.yaml.*{message}"):
        load_config(str(tmp_path / "bad.yaml"))
