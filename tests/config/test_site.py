import pytest
from hypothesis import given
from hypothesis import strategies as st

from real_hpc.cluster.options import as_arguments, stage_options
from real_hpc.cluster.partitions import in_minutes
from real_hpc.config.site import Resources, Site, load_site
from real_hpc.errors import InputError
from tests.support import CHECKOUT


@pytest.fixture
def site(tmp_path):
    def load(text):
        path = tmp_path / "site.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_site(str(path))

    return load


def line(site, stage):
    return " ".join(as_arguments(stage_options(site, stage)))


def test_a_partition_alone_trains_on_cpus(site):
    assert line(site("partition: main"), "train") == (
        "--partition=main --nodes=1 --ntasks-per-node=1 --cpus-per-task=4 --mem=8G --requeue"
    )


def test_the_shipped_profiles():
    assert line(load_site("gpu"), "train") == (
        "--partition=gpu --account=my-project --nodes=1 --ntasks-per-node=4 --gpus-per-node=4 "
        "--cpus-per-task=4 --mem=64G --time=4:00:00 --mail-user=me@example.org --mail-type=FAIL "
        "--requeue"
    )
    assert "--partition=cpu" in line(load_site("gpu"), "preprocess")
    assert "--mail-type=END,FAIL" in line(load_site("gpu"), "report")
    assert "--constraint=infiniband" in line(load_site("preemptible"), "train")
    assert load_site("cpu").partition == "main"


def test_nodes_and_gpus_at_the_top_are_for_training(site):
    profile = site("nodes: 2\ngpus_per_node: a100:4")
    asked = {
        stage: (each.nodes, each.gpus_per_node, each.memory)
        for stage in ("preprocess", "train", "predict")
        for each in [profile.resources(stage)]
    }
    assert asked == {
        "preprocess": (1, "0", "4G"),
        "train": (2, "a100:4", "24G"),
        "predict": (1, "a100:1", "8G"),
    }


def test_a_stage_adds_set_up_lines_and_overrides_the_rest(site):
    profile = site(
        "time: 30\nsetup: |\n  module purge\n  module load gcc\n"
        "sbatch: {exclusive: true, constraint: ib}\n"
        "train: {time: 2-00, setup: [module load cuda], sbatch: {exclusive: false}}"
    )
    train, report = profile.resources("train"), profile.resources("report")
    assert train.setup == ("module purge", "module load gcc", "module load cuda")
    assert (train.time, train.sbatch) == ("2-00", {"constraint": "ib"})
    assert (report.time, report.sbatch) == ("30", {"exclusive": True, "constraint": "ib"})


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("time: 12:00:00", "--time=12:00:00"),
        ("time: 04:00:00", "--time=04:00:00"),
        ("memory: 32 GB", "--mem=32G"),
        ("memory: 1.5g", "--mem=1536M"),
        ("account: 12345", "--account=12345"),
        ("account: 0123", "--account=0123"),
        ("sbatch: [--constraint=ib, --exclusive]", "--constraint=ib --exclusive"),
        ("sbatch: {nice: 1}", "--nice=1"),
        ("sbatch: {mem_per_cpu: 2G}", "--cpus-per-task=4 --requeue --mem-per-cpu=2G"),
        ("sbatch: {no-requeue: true}", "--mem=8G --no-requeue"),
        (b"\xef\xbb\xbfpartition: main\r\ntime: 5\r\n", "--time=5"),
        ("partition: main\ntrain:\n", "--partition=main"),
    ],
)
def test_values_as_people_write_them(site, text, option):
    assert option in line(site(text), "train")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("partiton: main", "Did you mean partition"),
        ("train: {gpus: 2}", "Did you mean train.gpus_per_node"),
        ("time: 12:00", "time: give minutes"),
        ("memory: 32", "memory: give a size with its unit"),
        ("nodes: 0", "nodes"),
        ('partition: "main\\n#SBATCH --wrap=x"', "partition: give a name"),
        ('sbatch: {comment: "a\\nrm x"}', "one line"),
        ("sbatch: {output: x.log}", "sets output itself"),
        ("sbatch: {mem: 4G}", "own key memory"),
        ("sbatch: [-C ib]", "no long option"),
        ("time: 5\ntime: 6", "line 2"),
    ],
)
def test_a_bad_profile_is_refused_by_its_key(site, text, message):
    with pytest.raises(InputError, match=f"site.yaml.*{message}"):
        site(text)


def test_an_unknown_profile_lists_the_shipped_ones():
    with pytest.raises(InputError, match="cpu, gpu, preemptible"):
        load_site("nowhere")


@given(st.integers(0, 30), st.integers(0, 23), st.integers(0, 59))
def test_every_way_to_write_a_time_means_the_same(days, hours, minutes):
    total = 1440 * days + 60 * hours + minutes
    ways = [total, f"{days}-{hours}:{minutes:02}", f"{24 * days + hours}:{minutes:02}:00"]
    assert {in_minutes(Site(time=way).time) for way in ways} == {total}
    assert in_minutes(f"{total}:00") == total  # as sinfo lists a limit


def test_the_docs_name_every_key():
    page = (CHECKOUT / "docs" / "cluster.md").read_text()
    assert not [key for key in Site.model_fields | Resources.model_fields if f"`{key}`" not in page]
