# Two nodes in a queue that preempts, at a site that limits arrays and queued jobs.
partition: scavenger
qos: preemptible
nodes: 2
gpus_per_node: a100:2
time: "2:00:00"
warning_seconds: 300
max_array_size: 500
max_parallel_tasks: 20
max_queued_jobs: 200
train:
  memory: 32G
  sbatch:
    constraint: infiniband
