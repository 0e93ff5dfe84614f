# One node with four GPUs. Copy this file, and change the names to your site's.
partition: cpu
account: my-project
mail: me@example.org
time: "1:00:00"
setup:
  - module load cuda
train:
  partition: gpu
  gpus_per_node: 4
  cpus_per_task: 4
  memory: 64G
  time: "4:00:00"
predict:
  partition: gpu
driver:
  time: 2-00
