from real_hpc.config.loading import load_config
from real_hpc.sweep.machine import Machine, this_machine

GB = 2**30


def test_trials_share_cores_as_far_as_memory_goes():
    tuned, frozen = load_config("sample"), load_config("sample", ["encoder.frozen=true"])
    laptop = Machine(cores=8, memory=16 * GB, gpus=())
    assert (laptop.slots([tuned, frozen]), laptop.slots([frozen])) == (3, 8)
    assert (laptop.threads_each(3), laptop.threads_each(1)) == (2, 8)
    assert Machine(cores=8, memory=GB, gpus=()).slots([tuned]) == 1
    assert Machine(cores=8, memory=64 * GB, gpus=(), threads=4).slots([tuned]) == 2


def test_each_visible_gpu_takes_one_trial(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2, 5,7")
    configs = [load_config("sample")]
    machine = this_machine(configs)
    assert (machine.gpus, machine.slots(configs)) == (("2", "5", "7"), 3)
    assert this_machine([load_config("sample", ["train.device=cpu"])]).gpus == ()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert this_machine(configs).gpus == ()
