from real_hpc.cli import main

main()
