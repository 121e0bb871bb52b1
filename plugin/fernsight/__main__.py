from fernsight.cli import main

main()
