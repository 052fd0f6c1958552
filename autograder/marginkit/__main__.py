from marginkit.cli import main

main()
