# A site with CPUs only. Nothing but the partition is needed.
partition: main
