from kcdash.cli import main

main()
